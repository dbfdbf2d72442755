#pragma once

#include <cstddef>
#include <cstdint>

#include "sclpp/image.hpp"

namespace sclpp {

/// 8-bit RGB like H&E at 0.25 µm a pixel: grainy purple ellipses on pink, some touching and some hollow.
Image make_tissue_phantom(std::size_t width, std::size_t height, std::uint64_t seed = 0, int threads = 0);

}  // namespace sclpp
