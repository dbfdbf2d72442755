#include "volume/geometry.hpp"

#include <cmath>

#include "sclpp/error.hpp"

namespace sclpp::io {

double dot(const Vector& left, const Vector& right) {
  return left[0] * right[0] + left[1] * right[1] + left[2] * right[2];
}

Vector scaled(const Vector& vector, double factor) {
  return {vector[0] * factor, vector[1] * factor, vector[2] * factor};
}

Vector difference(const Vector& to, const Vector& from) {
  return {to[0] - from[0], to[1] - from[1], to[2] - from[2]};
}

double length(const Vector& vector) {
  return std::sqrt(dot(vector, vector));
}

Vector unit_normal(const Vector& first, const Vector& second) {
  const Vector cross{first[1] * second[2] - first[2] * second[1], first[2] * second[0] - first[0] * second[2],
                     first[0] * second[1] - first[1] * second[0]};
  return scaled(cross, 1 / length(cross));
}

double spacing_or_one(double spacing) {
  return std::isnormal(spacing) ? std::abs(spacing) : 1;
}

Geometry unoriented_geometry(const Vector& spacing) {
  Geometry geometry;
  for (int axis = 0; axis < 3; ++axis) geometry.affine[axis][axis] = spacing_or_one(spacing[axis]);
  return geometry;
}

Geometry oriented_geometry(std::span<const Vector> steps, const Vector& origin, const Vector& to_ras) {
  const auto in_ras = [&](const Vector& vector) {
    return Vector{vector[0] * to_ras[0], vector[1] * to_ras[1], vector[2] * to_ras[2]};
  };
  std::array columns{in_ras(steps[0]), in_ras(steps[1]), Vector{}, in_ras(origin)};
  columns[2] = steps.size() > 2 ? in_ras(steps[2]) : unit_normal(columns[0], columns[1]);

  Geometry geometry;
  geometry.oriented = true;
  for (int row = 0; row < 3; ++row) {
    // Adding 0 turns -0 into 0.
    for (int column = 0; column < 4; ++column) geometry.affine[row][column] = columns[column][row] + 0.0;
  }
  if (!spans_space(geometry)) fail("the header's axes are parallel, of zero length or not finite");
  return geometry;
}

bool spans_space(const Geometry& geometry) {
  const auto& affine = geometry.affine;
  return std::isnormal(geometry.voxel_millilitres()) &&
         std::isfinite(affine[0][3] + affine[1][3] + affine[2][3]);
}

}  // namespace sclpp::io
