// Kernels whose items need no group. They compile as C++ too, where backends/passes/items.hpp loops over
// them.
//
//   ITEM_KERNEL name(PARAMETER, ... ITEM_PARAMETERS) { TAKE_ITEM; ... x ... y ... }
#ifndef SCLPP_ITEMS_H
#define SCLPP_ITEMS_H

#include "math/portable.h"

#if defined(__OPENCL_VERSION__) || defined(__CUDACC__)

#include "kernel.h"

#define ITEM_KERNEL KERNEL
#define ITEM_PARAMETERS , u32 item_columns, u32 item_count
#define TAKE_ITEM                      \
  if (ITEM_X >= item_count) return;    \
  const u32 y = ITEM_X / item_columns; \
  const u32 x = ITEM_X - y * item_columns
#define ADD(sum, amount) atomic_add(&(sum), amount)
// For a word that other groups are changing. OpenCL 1.2 promises them only atomic functions, while NVIDIA's
// PTX gives a volatile access the order of a relaxed atomic one.
#if defined(__CUDACC__) || defined(__NV_CL_C_VERSION)
#define load_shared(word) (*(volatile GLOBAL const u32*)(word))
#define store_shared(word, value) (*(volatile GLOBAL u32*)(word) = (value))
#else
#define load_shared(word) atomic_or((GLOBAL u32*)(word), 0)
#define store_shared(word, value) atomic_xchg(word, value)
#endif

#else

#define RESTRICT __restrict__
#define ITEM_KERNEL MATH_FUNCTION void
#define ITEM_PARAMETERS , u32 x, [[maybe_unused]] u32 y
#define TAKE_ITEM
// Each thread has sums of its own; see backends/passes/sum_items.hpp.
#define ADD(sum, amount) ((sum) += (amount))

MATH_BEGIN

MATH_FUNCTION u32 load_shared(const u32* word) {
  return __atomic_load_n(word, __ATOMIC_RELAXED);
}
MATH_FUNCTION void store_shared(u32* word, u32 value) {
  __atomic_store_n(word, value, __ATOMIC_RELAXED);
}
MATH_FUNCTION u32 atomic_cmpxchg(u32* word, u32 expected, u32 value) {
  return __sync_val_compare_and_swap(word, expected, value);
}
MATH_FUNCTION void atomic_add(u32* word, u32 value) {
  __atomic_fetch_add(word, value, __ATOMIC_RELAXED);
}
MATH_FUNCTION void atomic_or(u32* word, u32 value) {
  __atomic_fetch_or(word, value, __ATOMIC_RELAXED);
}
MATH_FUNCTION void atomic_min(u32* word, u32 value) {
  for (u32 seen = load_shared(word); value < seen; seen = load_shared(word))
    atomic_cmpxchg(word, seen, value);
}
MATH_FUNCTION void atomic_max(u32* word, u32 value) {
  for (u32 seen = load_shared(word); value > seen; seen = load_shared(word))
    atomic_cmpxchg(word, seen, value);
}

MATH_END

#endif

#endif
