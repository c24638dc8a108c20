constant int base = 21;
int twice(int x) { return 2 * x; }
