#pragma once

#include <cstdint>

#include "math/ecoc.h"
#include "math/voxel_features.h"
#include "sclpp/array.hpp"
#include "sclpp/passes/device_volume.hpp"

namespace sclpp::passes {

/// A model as tables; math/ecoc.h gives their meaning.
struct EcocTables {
  math::EcocLayout layout{};
  Array<std::uint16_t> rows;
  Array<std::uint32_t> losses;
  /// What is written for each winner. Classes outside a selection must share one label.
  Array<std::uint8_t> label_of_class;
};

/// How one scan's voxels find their rows; see math/ecoc_voxel.h.
struct VoxelRows {
  math::VoxelScale scale{};
  Array<std::uint16_t> row_of;
};

void ecoc_volume(const Device& device, const Slab& slab, const VoxelRows& voxel_rows,
                 const EcocTables& tables);

}  // namespace sclpp::passes
