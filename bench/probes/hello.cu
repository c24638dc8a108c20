/* The program that the `edit` figure rewrites and runs again. */
#include <cstdio>

__global__ void hello() { printf("Hello, edit EDIT_NUMBER\n"); }

int main() {
    hello<<<1, 1>>>();
    return cudaDeviceSynchronize();
}
