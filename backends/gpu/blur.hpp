#pragma once

#include "gpu/launcher.hpp"
#include "sclpp/passes/blur.hpp"

namespace sclpp::gpu {

/// What the general kernels hold between their passes, for a result of `rows` rows.
std::size_t blur_band_bytes(const math::BlurFrame& frame, std::size_t rows);

void blur(const Device& device, Launcher& launcher, const passes::Blur& job, const RawArray& source,
          const RawArray& result);

}  // namespace sclpp::gpu
