// A voxel as a point for ecoc_decode.h.
#ifndef SCLPP_MATH_ECOC_VOXEL_H
#define SCLPP_MATH_ECOC_VOXEL_H

#include "math/ecoc.h"
#include "math/voxel_features.h"

MATH_BEGIN

/// The voxel's row for each feature.
typedef struct {
  u32 row[VOXEL_FEATURES];
} EcocVoxel;

/// Where the table of rows by level starts for a feature that depends on the voxels. The rows of the three
/// positions, by index along each stored axis, follow from ecoc_level_table(VOXEL_FEATURES).
MATH_FUNCTION u32 ecoc_level_table(u32 feature) {
  return (feature - VOXEL_GRADIENT) * VOXEL_LEVELS;
}

MATH_FUNCTION EcocVoxel ecoc_voxel(GLOBAL const u16* row_of, u32 x_row, u32 y_row, u32 z_row,
                                   VoxelLevels levels) {
  const EcocVoxel voxel = {{x_row, y_row, z_row,
                            row_of[ecoc_level_table(VOXEL_GRADIENT) + levels.gradient[0]],
                            row_of[ecoc_level_table(VOXEL_GRADIENT + 1) + levels.gradient[1]],
                            row_of[ecoc_level_table(VOXEL_GRADIENT + 2) + levels.gradient[2]],
                            row_of[ecoc_level_table(VOXEL_MAGNITUDE) + levels.magnitude],
                            row_of[ecoc_level_table(VOXEL_VALUE) + levels.value]}};
  return voxel;
}

MATH_FUNCTION u32x4 ecoc_tally(GLOBAL const u32x4* chunk, EcocVoxel voxel) {
  u32x4 tally = chunk[voxel.row[0]];
  UNROLL
  for (int feature = 1; feature < VOXEL_FEATURES; ++feature) tally = tally + chunk[voxel.row[feature]];
  return tally;
}

MATH_END

#endif
