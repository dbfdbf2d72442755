#ifndef SCLPP_MATH_VOXEL_SLAB_H
#define SCLPP_MATH_VOXEL_SLAB_H

#include "math/portable.h"

MATH_BEGIN

/// The slices of a volume that one pass labels, and the part of the volume that its arrays hold.
typedef struct {
  u32 width, height, depth;  // of the whole volume
  u32 begin, end;            // the slices to label
  u32 first_voxel_slice;     // the voxel array starts here, and holds the neighbours of [begin, end) too
  u32 first_label_slice;
} VoxelSlab;

/// Neighbours along an axis; the border is repeated.
MATH_FUNCTION u32 index_before(u32 index) {
  return larger(index, 1) - 1;
}

MATH_FUNCTION u32 index_after(u32 index, u32 count) {
  return smaller(index + 1, count - 1);
}

MATH_END

#endif
