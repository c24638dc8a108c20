#include <cstdio>

// Prints a call with the name of its result.
#define SHOW(...) printf("%s: %s\n", #__VA_ARGS__, cudaGetErrorName(__VA_ARGS__))
