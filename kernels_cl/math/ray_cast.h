// Draws the surfaces of labelled regions. Positions are in voxels, with voxel centres at whole numbers.
//
// A surface lies where the label with the greatest trilinear weight changes, and is shaded by the gradient of
// the region smoothed with a cubic B-spline. Only changes count, so rays leap over bricks of one label.
#ifndef SCLPP_MATH_RAY_CAST_H
#define SCLPP_MATH_RAY_CAST_H

#include "math/portable.h"

MATH_BEGIN

/// On either side of a ray's origin. They are counted in floats, which adding 1 must still advance.
enum { MOST_RAY_SAMPLES = 1 << 23 };

enum { BRICK_SIDE = 8, NO_LABEL = 255 };

typedef struct {
  float red, green, blue;
  float opacity;     // of one surface; 0 hides the label
  float prominence;  // a surface dims what is in front of it by the ratio of their prominences
} Material;

/// An orthographic camera.
typedef struct {
  i32 size[3];
  u32 width, height;
  float corner[3];  // a point on the ray of pixel (0, 0)
  float across[3];  // from one pixel to the next
  float down[3];
  float step[3];        // from one sample to the next
  float to_view[3][3];  // takes a gradient to the picture's right, down and depth
  float top_prominence;
} RayCamera;

/// Bricks tile the cells between voxel centres, from the cell that starts at -1.
MATH_FUNCTION i32 bricks_along(i32 voxels) {
  return voxels / BRICK_SIDE + 1;
}

MATH_FUNCTION u32 label_at(GLOBAL const u8* labels, const RayCamera* camera, i32 x, i32 y, i32 z) {
  const bool inside =
      (u32)x < (u32)camera->size[0] && (u32)y < (u32)camera->size[1] && (u32)z < (u32)camera->size[2];
  return inside ? labels[((u64)z * camera->size[1] + y) * camera->size[0] + x] : (u32)NO_LABEL;
}

/// Whether any two of the voxels that a brick's cells touch differ.
MATH_FUNCTION bool brick_is_mixed(GLOBAL const u8* labels, const RayCamera* camera, u32 brick) {
  const i32 across = bricks_along(camera->size[0]);
  const i32 down = bricks_along(camera->size[1]);
  const i32 x = (i32)(brick % across) * BRICK_SIDE - 1;
  const i32 y = (i32)(brick / across % down) * BRICK_SIDE - 1;
  const i32 z = (i32)(brick / across / down) * BRICK_SIDE - 1;
  if (x < 0 || y < 0 || z < 0 || x + BRICK_SIDE >= camera->size[0] || y + BRICK_SIDE >= camera->size[1] ||
      z + BRICK_SIDE >= camera->size[2]) {
    return true;
  }
  const u32 first = label_at(labels, camera, x, y, z);
  u32 differences = 0;
  for (i32 k = 0; k <= BRICK_SIDE && differences == 0; ++k) {
    for (i32 j = 0; j <= BRICK_SIDE; ++j) {
      GLOBAL const u8* row = labels + ((u64)(z + k) * camera->size[1] + y + j) * camera->size[0] + x;
      for (i32 i = 0; i <= BRICK_SIDE; ++i) differences |= row[i] ^ first;
    }
  }
  return differences != 0;
}

typedef struct {
  i32 cell[3];
  float fraction[3];
} RayPoint;

MATH_FUNCTION RayPoint ray_point(const RayCamera* camera, const float* origin, float time) {
  RayPoint point;
  UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    const float position = origin[axis] + time * camera->step[axis];
    const float whole = clamp_between(floorf(position), -1.0f, (float)(camera->size[axis] - 1));
    point.cell[axis] = (i32)whole;
    point.fraction[axis] = clamp_between(position - whole, 0.0f, 1.0f);
  }
  return point;
}

MATH_FUNCTION u32 strongest_label(GLOBAL const u8* labels, const RayCamera* camera, RayPoint point) {
  u32 corners[8];
  u32 differences = 0;
  UNROLL
  for (int corner = 0; corner < 8; ++corner) {
    corners[corner] = label_at(labels, camera, point.cell[0] + (corner & 1),
                               point.cell[1] + (corner >> 1 & 1), point.cell[2] + (corner >> 2));
    differences |= corners[corner] ^ corners[0];
  }
  if (differences == 0) return corners[0];

  float weights[8];
  UNROLL
  for (int corner = 0; corner < 8; ++corner) {
    weights[corner] = ((corner & 1) != 0 ? point.fraction[0] : 1.0f - point.fraction[0]) *
                      ((corner & 2) != 0 ? point.fraction[1] : 1.0f - point.fraction[1]) *
                      ((corner & 4) != 0 ? point.fraction[2] : 1.0f - point.fraction[2]);
  }
  u32 strongest = 0;
  float most = 0.0f;
  UNROLL
  for (int corner = 0; corner < 8; ++corner) {
    float weight = 0.0f;
    UNROLL
    for (int other = corner; other < 8; ++other)
      weight += corners[other] == corners[corner] ? weights[other] : 0.0f;
    if (weight > most) {
      most = weight;
      strongest = corners[corner];
    }
  }
  return strongest;
}

/// The cubic B-spline at `distance`, which is within 2, and its derivative.
MATH_FUNCTION float spline_weight(float distance) {
  const float outer = 2.0f - fabsf(distance);
  const float inner = at_least(outer - 1.0f, 0.0f);
  return outer * outer * outer - 4.0f * inner * inner * inner;
}

MATH_FUNCTION float spline_slope(float distance) {
  const float outer = 2.0f - fabsf(distance);
  const float inner = at_least(outer - 1.0f, 0.0f);
  return (distance > 0.0f ? -3.0f : 3.0f) * (outer * outer - 4.0f * inner * inner);
}

typedef struct {
  float diffuse, highlight;
} Shade;

/// Lights the surface of region `label` from above the viewer's left shoulder.
MATH_FUNCTION Shade shade_surface(GLOBAL const u8* labels, const RayCamera* camera, RayPoint point,
                                  u32 label) {
  float gradient[3] = {0.0f, 0.0f, 0.0f};
  for (i32 k = -1; k <= 2; ++k) {
    const float z = point.fraction[2] - (float)k;
    for (i32 j = -1; j <= 2; ++j) {
      const float y = point.fraction[1] - (float)j;
      float weight = 0.0f;
      float slope = 0.0f;
      UNROLL
      for (i32 i = -1; i <= 2; ++i) {
        const bool in =
            label_at(labels, camera, point.cell[0] + i, point.cell[1] + j, point.cell[2] + k) == label;
        weight += in ? spline_weight(point.fraction[0] - (float)i) : 0.0f;
        slope += in ? spline_slope(point.fraction[0] - (float)i) : 0.0f;
      }
      gradient[0] += slope * spline_weight(y) * spline_weight(z);
      gradient[1] += weight * spline_slope(y) * spline_weight(z);
      gradient[2] += weight * spline_weight(y) * spline_slope(z);
    }
  }
  float inward[3];
  UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    inward[axis] = camera->to_view[axis][0] * gradient[0] + camera->to_view[axis][1] * gradient[1] +
                   camera->to_view[axis][2] * gradient[2];
  }
  const float unit =
      1.0f / sqrtf(inward[0] * inward[0] + inward[1] * inward[1] + inward[2] * inward[2] + 1e-12f);
  const float to_light = at_least((0.36f * inward[0] + 0.48f * inward[1] + 0.8f * inward[2]) * unit, 0.0f);
  float gloss = at_least((0.19f * inward[0] + 0.253f * inward[1] + 0.9486f * inward[2]) * unit, 0.0f);
  for (int squaring = 0; squaring < 5; ++squaring) gloss *= gloss;
  const Shade shade = {0.22f + 0.78f * to_light, 0.22f * gloss};
  return shade;
}

/// How many samples after this one are sure to lie in the same brick.
MATH_FUNCTION float samples_left_in_brick(const RayCamera* camera, RayPoint point) {
  float samples = 1e9f;
  UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    const float within = (float)((point.cell[axis] + 1) % BRICK_SIDE) + point.fraction[axis];
    const float room = camera->step[axis] > 0.0f ? (float)BRICK_SIDE - within : within;
    samples = at_most(samples, (room + 1e-6f) / (fabsf(camera->step[axis]) + 1e-15f));
  }
  return floorf(samples);
}

MATH_FUNCTION u32 channel_byte(float value) {
  // NOLINTNEXTLINE(bugprone-incorrect-roundings): never negative
  return (u32)(clamp_between(value, 0.0f, 1.0f) * 255.0f + 0.5f);
}

/// One pixel over a black background, as RGBA bytes in a little-endian word.
MATH_FUNCTION u32 cast_ray(GLOBAL const u8* labels, GLOBAL const u8* mixed_bricks,
                           GLOBAL const Material* materials, const RayCamera* camera, u32 column, u32 line) {
  float origin[3];
  float enter = -(float)MOST_RAY_SAMPLES;
  float leave = (float)MOST_RAY_SAMPLES;
  UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    origin[axis] =
        camera->corner[axis] + (float)column * camera->across[axis] + (float)line * camera->down[axis];
    const float step = fabsf(camera->step[axis]) > 1e-12f ? camera->step[axis] : 1e-12f;
    const float low = (-1.0f - origin[axis]) / step;
    const float high = ((float)camera->size[axis] - origin[axis]) / step;
    enter = at_least(at_most(low, high), enter);
    leave = at_most(at_least(low, high), leave);
  }

  float red = 0.0f, green = 0.0f, blue = 0.0f, cover = 0.0f, prominence = 0.0f;
  u32 current = NO_LABEL;
  float time = floorf(enter);
  while (time < leave && (cover < 0.995f || prominence < camera->top_prominence)) {
    // Items of a group leave this search together, so that they also shade together.
    u32 label = current;
    while (label == current && time < leave) {
      time += 1.0f;
      const RayPoint point = ray_point(camera, origin, time);
      label = strongest_label(labels, camera, point);
      const u32 brick = ((point.cell[2] + 1) / BRICK_SIDE * bricks_along(camera->size[1]) +
                         (point.cell[1] + 1) / BRICK_SIDE) *
                            bricks_along(camera->size[0]) +
                        (point.cell[0] + 1) / BRICK_SIDE;
      if (label == current && mixed_bricks[brick] == 0) time += samples_left_in_brick(camera, point);
    }
    if (label == current) break;
    current = label;
    const Material material = materials[label];
    if (material.opacity <= 0.0f) continue;

    float hit = time - 0.5f;
    float reach = 0.25f;
    for (int halving = 0; halving < 3; ++halving, reach *= 0.5f) {
      hit += strongest_label(labels, camera, ray_point(camera, origin, hit)) == label ? -reach : reach;
    }
    const Shade shade = shade_surface(labels, camera, ray_point(camera, origin, hit), label);
    const float kept = material.prominence > prominence ? prominence / material.prominence : 1.0f;
    prominence = at_least(material.prominence, prominence);
    const float share = (1.0f - cover * kept) * material.opacity;
    red = red * kept + share * (material.red * shade.diffuse + shade.highlight);
    green = green * kept + share * (material.green * shade.diffuse + shade.highlight);
    blue = blue * kept + share * (material.blue * shade.diffuse + shade.highlight);
    cover = cover * kept + share;
  }
  return channel_byte(red) | channel_byte(green) << 8 | channel_byte(blue) << 16 | 0xFF000000U;
}

MATH_END

#endif
