#pragma once

#include <array>
#include <cstddef>

#include "math/voxel_features.h"
#include "sclpp/volume_model.hpp"
#include "volume/intensity.hpp"

namespace sclpp {

/// How one scan's stored axes and values relate to a model's features.
class VoxelFrame {
 public:
  VoxelFrame(const Volume& scan, const LinearMap& to_model, const FeatureScale& scale);

  /// The anatomical axis (right, front, head) nearest to a stored one.
  [[nodiscard]] std::size_t anatomical(std::size_t axis) const { return anatomical_[axis]; }
  [[nodiscard]] std::uint32_t position_level(std::size_t axis, std::size_t index) const {
    return math::voxel_position_level(flipped_[axis] ? shape_[axis] - 1 - index : index, shape_[axis]);
  }
  [[nodiscard]] const math::VoxelScale& voxel_scale() const { return voxel_scale_; }

  /// The features, in the model's order, of the voxel at these stored indices.
  [[nodiscard]] std::array<float, math::VOXEL_FEATURES> features(const Shape& at,
                                                                 const math::VoxelLevels& levels) const {
    std::array<float, math::VOXEL_FEATURES> values{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
      values[math::VOXEL_POSITION + anatomical_[axis]] = position_level(axis, at[axis]);
      values[math::VOXEL_GRADIENT + anatomical_[axis]] = levels.gradient[axis];
    }
    values[math::VOXEL_MAGNITUDE] = levels.magnitude;
    values[math::VOXEL_VALUE] = levels.value;
    return values;
  }

 private:
  Shape shape_;
  std::array<std::size_t, 3> anatomical_{0, 1, 2};
  std::array<bool, 3> flipped_{};
  math::VoxelScale voxel_scale_{};
};

}  // namespace sclpp
