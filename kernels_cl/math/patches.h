// The patches of an image from which its stain's levels come.
#ifndef SCLPP_MATH_PATCHES_H
#define SCLPP_MATH_PATCHES_H

#include "math/portable.h"

MATH_BEGIN

typedef struct {  // NOLINT(modernize-use-using)
  u32 left, top, width, height;
} Patch;

/// An image of patches from top to bottom, each in a slot of this size and `border` pixels from its corner.
typedef struct {  // NOLINT(modernize-use-using)
  u32 width, slot_height, border;
} Sheet;

/// Of every second pixel across and down, each density; then, of every third, each level of red, of green and
/// of blue.
typedef struct {   // NOLINT(modernize-use-using)
  u32 bins[1024];  // NOLINT(modernize-avoid-c-arrays)
} PatchCounts;

MATH_END

#endif
