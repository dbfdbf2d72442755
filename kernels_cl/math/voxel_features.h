// A voxel's eight features. Each is a whole number below VOXEL_LEVELS, so that a table lookup can stand in
// for a search among thresholds. Only exactly rounded operations are used, and no sum depends on the order of
// the axes: every device gets the same levels, however the scan is stored.
#ifndef SCLPP_MATH_VOXEL_FEATURES_H
#define SCLPP_MATH_VOXEL_FEATURES_H

#include "math/portable.h"

MATH_BEGIN

enum {
  VOXEL_LEVELS = 4096,
  VOXEL_HALF_RANGE = 2047,
  // Position and gradient have a feature for each axis.
  VOXEL_POSITION = 0,
  VOXEL_GRADIENT = 3,
  VOXEL_MAGNITUDE = 6,
  VOXEL_VALUE = 7,
  VOXEL_FEATURES = 8
};

/// Takes one scan's stored values to levels.
typedef struct {
  float low, high;  // the model's window, in stored values
  float centre, value_scale;
  float gradient_scale[3];  // by stored axis; negative where the axis runs against the anatomical one
} VoxelScale;

/// Levels, with the gradient by stored axis.
typedef struct {
  u32 gradient[3];
  u32 magnitude;
  u32 value;
} VoxelLevels;

/// Adding this rounds to a whole number and leaves that number plus 2048 in the low twelve bits.
#define VOXEL_ROUNDER 12584960.0f

MATH_FUNCTION float voxel_in_window(float stored, VoxelScale scale) {
  return clamp_between(stored, scale.low, scale.high);
}

MATH_FUNCTION float voxel_rounded(float difference, float scale) {
  return clamp_between(difference * scale, -(float)VOXEL_HALF_RANGE, (float)VOXEL_HALF_RANGE) + VOXEL_ROUNDER;
}

/// `value` and the central differences along the three stored axes come from values in the window.
MATH_FUNCTION VoxelLevels voxel_levels(float value, float across, float down, float through,
                                       VoxelScale scale) {
  const float rounded[3] = {voxel_rounded(across, scale.gradient_scale[0]),
                            voxel_rounded(down, scale.gradient_scale[1]),
                            voxel_rounded(through, scale.gradient_scale[2])};
  VoxelLevels levels;
  float square = 1.0f;  // stays below 2^24, so it is exact
  UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    levels.gradient[axis] = bits_of(rounded[axis]) % VOXEL_LEVELS;
    square += (rounded[axis] - VOXEL_ROUNDER) * (rounded[axis] - VOXEL_ROUNDER);
  }
  // A float's leading bits grow with its logarithm. Thresholds need the order alone, so no root is taken.
  levels.magnitude = (bits_of(square) >> 16) - (127 << 7);
  levels.value = bits_of(voxel_rounded(value - scale.centre, scale.value_scale)) % VOXEL_LEVELS;
  return levels;
}

/// The level of voxel `index` among `count` along an anatomical axis.
MATH_FUNCTION u32 voxel_position_level(u64 index, u64 count) {
  return (u32)((2 * index + 1) * (VOXEL_LEVELS / 2) / count);
}

MATH_END

#endif
