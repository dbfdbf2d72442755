#pragma once

#include "gpu/launcher.hpp"
#include "sclpp/passes/blur.hpp"

namespace sclpp::gpu {

/// The rows of floats that the general kernels hold between their passes.
std::size_t blur_band_rows(std::size_t samples, std::size_t rows);

void blur(const Device& device, Launcher& launcher, const passes::Blur& job, const RawArray& source,
          const RawArray& result);

}  // namespace sclpp::gpu
