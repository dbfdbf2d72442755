// Labels a slab of voxels of type Voxel. An item walks `run` slices along one column, which keeps its
// neighbours along that axis in registers and makes each voxel's class the next one's guess.
#include "kernel.h"
#include "math/ecoc_voxel.h"
#include "math/voxel_slab.h"

#ifdef __OPENCL_VERSION__
typedef EcocVoxel Point;
#endif
#include "math/ecoc_decode.h"

// CUDA brings its own, which needs every item of a warp to take part.
#ifndef DECODE
#define DECODE ecoc_decode
#endif

GENERIC(Voxel)
KERNEL ecoc_volume(GLOBAL const Voxel* RESTRICT voxels, GLOBAL u8* RESTRICT labels,
                   GLOBAL const u16* RESTRICT row_of, GLOBAL const u32x4* RESTRICT rows,
                   GLOBAL const u32* RESTRICT losses, GLOBAL const u8* RESTRICT label_of_class,
                   VoxelSlab slab, VoxelScale scale, EcocLayout layout, u32 run) {
  const u32 plane = slab.width * slab.height;
  const u32 column = smaller(ITEM_X, plane - 1);
  const u32 x = column % slab.width;
  const u32 y = column / slab.width;
  const u32 begin = slab.begin + GROUP_Y * run;
  const u32 end = smaller(begin + run, slab.end);

  const i32 left = (i32)(index_before(x) - x);
  const i32 right = (i32)(index_after(x, slab.width) - x);
  const i32 above = (i32)((index_before(y) - y) * slab.width);
  const i32 below = (i32)((index_after(y, slab.height) - y) * slab.width);
  GLOBAL const u16* position_rows = row_of + ecoc_level_table(VOXEL_FEATURES);
  const u32 x_row = position_rows[x];
  const u32 y_row = position_rows[slab.width + y];

  GLOBAL const Voxel* here = voxels + (u64)(begin - slab.first_voxel_slice) * plane + column;
  GLOBAL u8* label = labels + (u64)(begin - slab.first_label_slice) * plane + column;
  float behind = voxel_in_window(*(begin > 0 ? here - plane : here), scale);
  float value = voxel_in_window(*here, scale);
  u32 winner = 0;
  for (u32 z = begin; z < end; ++z, here += plane, label += plane) {
    const float ahead = voxel_in_window(here[z + 1 < slab.depth ? plane : 0], scale);
    const VoxelLevels levels = voxel_levels(
        value, voxel_in_window(here[right], scale) - voxel_in_window(here[left], scale),
        voxel_in_window(here[below], scale) - voxel_in_window(here[above], scale), ahead - behind, scale);
    const EcocVoxel voxel =
        ecoc_voxel(row_of, x_row, y_row, position_rows[slab.width + slab.height + z], levels);
    winner = DECODE(rows, losses, layout, voxel, winner);
    if (ITEM_X < plane) *label = label_of_class[winner];
    behind = value;
    value = ahead;
  }
}
