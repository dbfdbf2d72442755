#include "volume/voxel_frame.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace sclpp {
namespace {

float narrowed(double value) {
  constexpr double largest = std::numeric_limits<float>::max();
  return static_cast<float>(std::clamp(value, -largest, largest));
}

}  // namespace

VoxelFrame::VoxelFrame(const Volume& scan, const LinearMap& to_model, const FeatureScale& scale)
    : shape_(scan.shape) {
  const auto& affine = scan.geometry.affine;
  const std::array<double, 3> spacing = scan.geometry.spacing();
  std::array<std::size_t, 3> order{0, 1, 2};
  double best = -1;
  do {
    double alignment = 0;
    for (std::size_t axis = 0; axis < 3; ++axis)
      alignment += std::abs(affine[order[axis]][axis]) / spacing[axis];
    if (alignment > best) {
      best = alignment;
      anatomical_ = order;
    }
  } while (std::next_permutation(order.begin(), order.end()));

  const double first = to_model.inverse(scale.window[0]);
  const double last = to_model.inverse(scale.window[1]);
  voxel_scale_.low = narrowed(std::min(first, last));
  voxel_scale_.high = narrowed(std::max(first, last));
  voxel_scale_.centre = narrowed((first + last) / 2);
  voxel_scale_.value_scale = narrowed(2 * math::VOXEL_HALF_RANGE / (last - first));
  for (std::size_t axis = 0; axis < 3; ++axis) {
    flipped_[axis] = affine[anatomical_[axis]][axis] < 0;
    const double levels =
        to_model.slope / (2 * spacing[axis]) / scale.steepest * static_cast<int>(math::VOXEL_HALF_RANGE);
    voxel_scale_.gradient_scale[axis] = narrowed(flipped_[axis] ? -levels : levels);
  }
}

}  // namespace sclpp
