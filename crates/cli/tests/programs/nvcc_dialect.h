// Headers are repaired too.
__device__ int lane() {
  int id;
  asm("mov.u32 %0, %laneid;" : "=r"(id));
  return id;
}
