#pragma once

#include "sclpp/volume_model.hpp"

namespace sclpp::bench {

/// The scan as int16 on another grid, trilinearly, with noise of deviation 20 added; its labels by the
/// nearest voxel, with those past `classes` merged into the last. The stored axes are taken as the anatomical
/// ones.
LabelledScan resample_with_noise(const LabelledScan& source, const Shape& shape, std::size_t classes,
                                 std::uint64_t seed, int threads);

}  // namespace sclpp::bench
