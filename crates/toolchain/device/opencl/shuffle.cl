// shuffle and shuffle2, from vectors of M components to vectors of N.
#include "builtin.h"

#define SHUFFLES(T, M, N)                                                                        \
  BUILTIN T##N shuffle(T##M x, JOIN(UNSIGNED(T), N) mask) COMPONENTS(T, N, x[mask[i] & (M - 1)]) \
  BUILTIN T##N shuffle2(T##M x, T##M y, JOIN(UNSIGNED(T), N) mask)                               \
      COMPONENTS(T, N, mask[i] & M ? y[mask[i] & (M - 1)] : x[mask[i] & (M - 1)])

#define FROM_WIDTH(T, M) SHUFFLES(T, M, 2) SHUFFLES(T, M, 4) SHUFFLES(T, M, 8) SHUFFLES(T, M, 16)
#define OF_TYPE(T, ...) FROM_WIDTH(T, 2) FROM_WIDTH(T, 4) FROM_WIDTH(T, 8) FROM_WIDTH(T, 16)
EACH_TYPE(OF_TYPE)
