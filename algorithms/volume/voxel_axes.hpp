#pragma once

#include "math/voxel_row.h"
#include "sclpp/volume_model.hpp"
#include "volume/intensity.hpp"

namespace sclpp {

/// How one scan's stored axes and values relate to a model's features.
math::VoxelAxes voxel_axes(const Volume& scan, const LinearMap& to_model, const FeatureScale& scale);

}  // namespace sclpp
