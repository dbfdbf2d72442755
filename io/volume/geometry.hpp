#pragma once

#include <array>
#include <span>

#include "sclpp/volume.hpp"

namespace sclpp::io {

using Vector = std::array<double, 3>;

/// Multiplies coordinates to turn DICOM's and ITK's left, back and head (LPS) into RAS, and the reverse.
inline constexpr Vector lps_signs{-1, -1, 1};

double dot(const Vector& left, const Vector& right);
Vector scaled(const Vector& vector, double factor);
Vector difference(const Vector& to, const Vector& from);
double length(const Vector& vector);
/// The unit vector at right angles to both, by the right-hand rule.
Vector unit_normal(const Vector& first, const Vector& second);

/// `spacing` without its sign, or 1 if it is 0 or not finite, as headers say "unknown".
double spacing_or_one(double spacing);

Geometry unoriented_geometry(const Vector& spacing);

/// From the step along each of two or three axes and the first voxel's centre, in coordinates that `to_ras`
/// multiplies into RAS millimetres. A missing third axis is 1 mm long. Throws unless spans_space().
Geometry oriented_geometry(std::span<const Vector> steps, const Vector& origin, const Vector& to_ras);

/// Whether the affine is finite and gives a voxel some volume.
bool spans_space(const Geometry& geometry);

}  // namespace sclpp::io
