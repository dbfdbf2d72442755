#pragma once

#include <cstdint>
#include <span>

#include "math/ray_cast.h"

namespace sclpp::openmp {

void ray_cast(int threads, const std::uint8_t* labels, std::span<std::uint8_t> mixed_bricks,
              const math::Material* materials, std::uint32_t* pixels, const math::RayCamera& camera);

}  // namespace sclpp::openmp
