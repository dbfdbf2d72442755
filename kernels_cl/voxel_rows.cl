#include "kernel.h"
#include "math/voxel_row.h"

/// The features of `count` voxels from voxel `begin`; `voxels` starts at voxel `first`.
GENERIC(Voxel)
KERNEL voxel_rows(GLOBAL const Voxel* RESTRICT voxels, GLOBAL float* RESTRICT rows, u64 first, u64 begin,
                  VoxelAxes axes, u32 count) {
  if (ITEM_X < count) write_voxel_row(voxels, first, begin + ITEM_X, &axes, rows + ITEM_X * VOXEL_FEATURES);
}
