#pragma once

#include "math/ray_cast.h"
#include "sclpp/passes/device_volume.hpp"
#include "sclpp/volume_labeller.hpp"

namespace sclpp {

/// The camera that fits the whole grid into the view. Its top_prominence is left at 0.
math::RayCamera aim_camera(const passes::LabelGrid& grid, const Geometry& geometry, const View& view);

}  // namespace sclpp
