#pragma once

#include <cstdint>

#include "math/voxel_features.h"
#include "sclpp/passes/device_volume.hpp"

namespace sclpp::openmp {

/// The levels of neighbouring voxels in a row, laid out for vector stores.
struct VoxelSpan {
  static constexpr std::uint32_t capacity = 512;

  [[nodiscard]] math::VoxelLevels operator[](std::uint32_t index) const {
    return {{gradient[0][index], gradient[1][index], gradient[2][index]}, magnitude[index], value[index]};
  }

  alignas(64) std::uint32_t gradient[3][capacity];
  std::uint32_t magnitude[capacity];
  std::uint32_t value[capacity];
};

/// Fills `span` for the `count` voxels from (x, y, z), with the widest vectors that the CPU has.
void compute_levels(const passes::Slab& slab, const math::VoxelScale& scale, std::uint32_t x, std::uint32_t y,
                    std::uint32_t z, std::uint32_t count, VoxelSpan& span);

}  // namespace sclpp::openmp
