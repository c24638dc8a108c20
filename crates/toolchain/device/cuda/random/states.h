/* The states of the generators. Programs copy and store them, so they have the sizes of NVIDIA's. */
#pragma once

/* Normal numbers come in pairs, of which the second is kept for the next call. */
#define __WL_SPARE_NORMALS int boxmuller_flag, boxmuller_flag_double; float boxmuller_extra; double boxmuller_extra_double;

typedef struct curandStateXORWOW {
  unsigned d, v[5];
  __WL_SPARE_NORMALS
} curandStateXORWOW_t, curandState_t, curandState;

typedef struct curandStateMRG32k3a {
  unsigned s1[3], s2[3];
  __WL_SPARE_NORMALS
} curandStateMRG32k3a_t;

typedef struct curandStatePhilox4_32_10 {
  uint4 ctr, output;
  uint2 key;
  unsigned STATE;
  __WL_SPARE_NORMALS
} curandStatePhilox4_32_10_t;

#undef __WL_SPARE_NORMALS

typedef struct curandStateSobol32 {
  unsigned i, x, c, direction_vectors[32];
} curandStateSobol32_t;

typedef struct curandStateSobol64 {
  unsigned long long i, x, c, direction_vectors[64];
} curandStateSobol64_t;
