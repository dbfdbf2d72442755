#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "sclpp/volume_model.hpp"

namespace sclpp::bench {

/// The obvious way to label some slices under OpenMP: for each voxel, every stump of every classifier. It
/// takes 16-bit Hounsfield units stored along the anatomical axes.
std::vector<std::uint8_t> label_plainly(const Volume& scan, const VolumeModel& model,
                                        std::span<const std::size_t> slices, int threads);

}  // namespace sclpp::bench
