#include "kernel.h"
#include "math/ray_cast.h"

KERNEL mark_mixed_bricks(GLOBAL const u8* RESTRICT labels, GLOBAL u8* RESTRICT mixed_bricks, RayCamera camera,
                         u32 bricks) {
  if (ITEM_X < bricks) mixed_bricks[ITEM_X] = brick_is_mixed(labels, &camera, ITEM_X);
}

/// Items run down strips eight pixels wide, so that neighbouring items follow neighbouring rays.
KERNEL cast_rays(GLOBAL const u8* RESTRICT labels, GLOBAL const u8* RESTRICT mixed_bricks,
                 GLOBAL const Material* RESTRICT materials, GLOBAL u32* RESTRICT pixels, RayCamera camera) {
  const u32 column = GROUP_Y * 8 + ITEM_X % 8;
  const u32 line = ITEM_X / 8;
  if (column >= camera.width || line >= camera.height) return;
  pixels[line * camera.width + column] = cast_ray(labels, mixed_bricks, materials, &camera, column, line);
}
