// Atomic functions, each for the device, the block (`_block`) and the system (`_system`).
//
// The device's come from builtins, whose address space clang can infer. clang's builtins for the
// other scopes compare unsigned numbers as signed, so those are assembly.
#pragma once

// `reg` is the assembly constraint for a T.
#define __WL_SCOPED(name, T, reg, instruction)                                                       \
  __WL_DEVICE T name(T *__p, T __value) {                                                            \
    asm volatile("atom" instruction " %0, [%1], %0;" : "+" reg(__value) : "l"(__p) : "memory");      \
    return __value;                                                                                  \
  }
// `Operand` is the type that the builtin takes.
#define __WL_UNSCOPED(name, T, builtin, Operand)                                                          \
  __WL_DEVICE T name(T *__p, T __value) {                                                                 \
    return __builtin_bit_cast(T, __nvvm_atom_##builtin((Operand *)__p, __builtin_bit_cast(Operand, __value))); \
  }
#define __WL_ATOMIC(name, T, reg, instruction, builtin, Operand) \
  __WL_UNSCOPED(name, T, builtin, Operand)                       \
  __WL_SCOPED(name##_block, T, reg, ".cta." instruction)         \
  __WL_SCOPED(name##_system, T, reg, ".sys." instruction)

#define __WL_ON_BITS(name, operation, instruction)                          \
  __WL_ATOMIC(name, int, "r", instruction "32", operation##_gen_i, int)      \
  __WL_ATOMIC(name, unsigned, "r", instruction "32", operation##_gen_i, int) \
  __WL_ATOMIC(name, unsigned long long, "l", instruction "64", operation##_gen_ll, long long)
#define __WL_BITWISE(name, operation)            \
  __WL_ON_BITS(name, operation, #operation ".b") \
  __WL_ATOMIC(name, long long, "l", #operation ".b64", operation##_gen_ll, long long)
#define __WL_ORDERED(name, operation)                                                 \
  __WL_ATOMIC(name, int, "r", #operation ".s32", operation##_gen_i, int)              \
  __WL_ATOMIC(name, unsigned, "r", #operation ".u32", operation##_gen_ui, unsigned)   \
  __WL_ATOMIC(name, long long, "l", #operation ".s64", operation##_gen_ll, long long) \
  __WL_ATOMIC(name, unsigned long long, "l", #operation ".u64", operation##_gen_ull, unsigned long long)

__WL_ON_BITS(atomicAdd, add, "add.u")
__WL_ATOMIC(atomicAdd, float, "f", "add.f32", add_gen_f, float)
// A template, so that it gives way to the one that programs for older GPUs define.
template <class = void> __WL_ATOMIC(atomicAdd, double, "d", "add.f64", add_gen_d, double)
__WL_ON_BITS(atomicExch, xchg, "exch.b")
__WL_ATOMIC(atomicExch, float, "f", "exch.b32", xchg_gen_i, int)
__WL_ORDERED(atomicMin, min)
__WL_ORDERED(atomicMax, max)
__WL_ATOMIC(atomicInc, unsigned, "r", "inc.u32", inc_gen_ui, unsigned)
__WL_ATOMIC(atomicDec, unsigned, "r", "dec.u32", dec_gen_ui, unsigned)
__WL_BITWISE(atomicAnd, and)
__WL_BITWISE(atomicOr, or)
__WL_BITWISE(atomicXor, xor)

#define __WL_SUBTRACT(scope, T) \
  __WL_DEVICE T atomicSub##scope(T *__p, T __value) { return atomicAdd##scope(__p, T(-unsigned(__value))); }
__WL_SUBTRACT(, int) __WL_SUBTRACT(_block, int) __WL_SUBTRACT(_system, int)
__WL_SUBTRACT(, unsigned) __WL_SUBTRACT(_block, unsigned) __WL_SUBTRACT(_system, unsigned)

#define __WL_SCOPED_CAS(name, T, reg, instruction)                                                                   \
  __WL_DEVICE T name(T *__p, T __expected, T __value) {                                                              \
    asm volatile("atom" instruction " %0, [%1], %0, %2;" : "+" reg(__expected) : "l"(__p), reg(__value) : "memory"); \
    return __expected;                                                                                               \
  }
// clang's own builtin adds fences that CUDA does not have. Locks rely on the compiler, at least, to keep order.
#define __WL_CAS(T, reg, type)                                                                         \
  __WL_DEVICE T atomicCAS(T *__p, T __expected, T __value) {                                           \
    asm volatile("" ::: "memory");                                                                     \
    __atomic_compare_exchange_n(__p, &__expected, __value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED); \
    asm volatile("" ::: "memory");                                                                     \
    return __expected;                                                                                 \
  }                                                                                                    \
  __WL_SCOPED_CAS(atomicCAS_block, T, reg, ".cta.cas" type)                                            \
  __WL_SCOPED_CAS(atomicCAS_system, T, reg, ".sys.cas" type)
__WL_CAS(int, "r", ".b32")
__WL_CAS(unsigned, "r", ".b32")
__WL_CAS(unsigned long long, "l", ".b64")
__WL_SCOPED_CAS(atomicCAS, unsigned short, "h", ".cas.b16")

#undef __WL_CAS
#undef __WL_SCOPED_CAS
#undef __WL_SUBTRACT
#undef __WL_ORDERED
#undef __WL_BITWISE
#undef __WL_ON_BITS
#undef __WL_ATOMIC
#undef __WL_UNSCOPED
#undef __WL_SCOPED
