// The portable kernel, except that a warp works together on each voxel that needs the full decoding. Few
// voxels do, but most warps hold one, and alone it would keep 31 lanes waiting while it scored every class.
#include "cuda/kernel_table.hpp"
#include "math/ecoc_voxel.h"

#include "math/ecoc_decode.h"

using namespace sclpp::math;

namespace {

constexpr u32 whole_warp = 0xFFFFFFFF;

__device__ __forceinline__ u32 warp_minimum(u32 value) {
#if __CUDA_ARCH__ >= 800
  return __reduce_min_sync(whole_warp, value);
#else
  for (int distance = 16; distance > 0; distance /= 2)
    value = min(value, __shfl_xor_sync(whole_warp, value, distance));
  return value;
#endif
}

__device__ __forceinline__ u32 decode_in_warp(const u32x4* rows, const u32* losses, EcocLayout layout,
                                              EcocVoxel voxel, u32 guess) {
  const u32 lane = threadIdx.x % 32;
  u32 winner = ecoc_undefeated(rows, layout, voxel, guess);
  for (u32 waiting = __ballot_sync(whole_warp, winner == ECOC_UNDECIDED); waiting != 0;
       waiting &= waiting - 1) {
    const u32 owner = lowest_bit(waiting);
    EcocVoxel shared;
#pragma unroll
    for (int feature = 0; feature < VOXEL_FEATURES; ++feature) {
      shared.row[feature] = __shfl_sync(whole_warp, voxel.row[feature], owner);
    }
    u32 best = ECOC_UNDECIDED;
    u32 least = 0xFFFFFFFF;
    for (u32 own = lane; own < layout.classes; own += 32) {
      const u32 loss = ecoc_loss(rows, losses, layout, shared, own, least);
      if (loss < least) {
        least = loss;
        best = own;
      }
    }
    best = warp_minimum(least == warp_minimum(least) ? best : u32{ECOC_UNDECIDED});
    if (lane == owner) winner = best;
  }
  return winner;
}

}  // namespace

#define DECODE decode_in_warp
#include "ecoc_volume.cl"

sclpp::cuda::KernelTable sclpp::cuda::ecoc_volume_kernels() {
  return {{"ecoc_volume", "-DVoxel=u8", ecoc_volume<u8>},
          {"ecoc_volume", "-DVoxel=i8", ecoc_volume<i8>},
          {"ecoc_volume", "-DVoxel=u16", ecoc_volume<u16>},
          {"ecoc_volume", "-DVoxel=i16", ecoc_volume<i16>},
          {"ecoc_volume", "-DVoxel=f32", ecoc_volume<f32>}};
}
