// The words that let a kernel compile as OpenCL C 1.2 and as CUDA. Launches have one or two axes.
#ifndef SCLPP_KERNEL_H
#define SCLPP_KERNEL_H

#include "math/portable.h"

#if defined(__OPENCL_VERSION__)

#define KERNEL __kernel void
#define RESTRICT restrict
#define ITEM_IN_GROUP ((u32)get_local_id(0))
#define GROUP_SIZE ((u32)get_local_size(0))
#define GROUP_X ((u32)get_group_id(0))
#define GROUP_Y ((u32)get_group_id(1))
#define GROUPS_X ((u32)get_num_groups(0))
// LOCAL qualifies a pointer to a group's memory; GROUP_SHARED declares a variable in it.
#define LOCAL __local
#define GROUP_SHARED __local
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
#define BARRIER_WITH_GLOBAL() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
// Grid::local_bytes, as `u32 scratch[]`: the parameter ends the list, and the statement starts the body.
// NVIDIA aligns the memory only as far as the parameter's type asks.
#define SCRATCH_PARAMETER , __local uint4* scratch_vectors
#define DECLARE_SCRATCH __local u32* scratch = (__local u32*)scratch_vectors

#else

#define KERNEL __global__ void
#define RESTRICT __restrict__
#define ITEM_IN_GROUP threadIdx.x
#define GROUP_SIZE blockDim.x
#define GROUP_X blockIdx.x
#define GROUP_Y blockIdx.y
#define GROUPS_X gridDim.x
#define LOCAL
#define GROUP_SHARED __shared__
#define BARRIER() __syncthreads()
#define BARRIER_WITH_GLOBAL() __syncthreads()
#define SCRATCH_PARAMETER
#define DECLARE_SCRATCH extern __shared__ __align__(16) u32 scratch[]
#define atomic_add atomicAdd
#define atomic_min atomicMin
#define atomic_max atomicMax
#define atomic_or atomicOr
#define atomic_cmpxchg atomicCAS

#endif

#define ITEM_X (GROUP_X * GROUP_SIZE + ITEM_IN_GROUP)

#endif
