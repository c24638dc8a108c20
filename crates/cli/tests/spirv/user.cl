extern constant int base;
int twice(int x);

kernel void use(global int *out) { *out = twice(base); }
