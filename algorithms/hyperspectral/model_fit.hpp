#pragma once

#include "sclpp/cube_model.hpp"

namespace sclpp {

/// Throws, showing both, unless the cube has the model's bands, wavelengths and kinds of reference.
void check_fits(const cube::RawCube& raw, const CubeModel& model);

}  // namespace sclpp
