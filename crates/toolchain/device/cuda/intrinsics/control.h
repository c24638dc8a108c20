// Barriers, fences and traps. __syncthreads() is built into clang.
#pragma once

__WL_DEVICE int __syncthreads_count(int __predicate) { return __nvvm_bar0_popc(__predicate); }
__WL_DEVICE int __syncthreads_and(int __predicate) { return __nvvm_bar0_and(__predicate); }
__WL_DEVICE int __syncthreads_or(int __predicate) { return __nvvm_bar0_or(__predicate); }

__WL_DEVICE void __threadfence_block() { __nvvm_membar_cta(); }
__WL_DEVICE void __threadfence() { __nvvm_membar_gl(); }
__WL_DEVICE void __threadfence_system() { __nvvm_membar_sys(); }

__WL_DEVICE __attribute__((noreturn)) void __trap() { __builtin_trap(); }
__WL_DEVICE void __brkpt() { __builtin_debugtrap(); }
__WL_DEVICE void __nanosleep(unsigned __nanoseconds) { asm volatile("nanosleep.u32 %0;" ::"r"(__nanoseconds)); }

// A kernel starts only after the one before it has ended.
__WL_DEVICE void cudaGridDependencySynchronize() {}
__WL_DEVICE void cudaTriggerProgrammaticLaunchCompletion() {}

// The handle is the address of a word that the host reads.
__WL_DEVICE void cudaGraphSetConditional(cudaGraphConditionalHandle __handle, unsigned __value) {
  *(volatile unsigned *)__handle = __value;
}

__WL_DEVICE void __assume(bool __fact) { __builtin_assume(__fact); }
