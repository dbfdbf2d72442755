#pragma once

#include "gpu/launcher.hpp"
#include "math/ray_cast.h"

namespace sclpp::gpu {

inline void ray_cast(Launcher& launcher, const RawArray& labels, const Array<std::uint8_t>& mixed_bricks,
                     const Array<math::Material>& materials, const Array<std::uint32_t>& pixels,
                     const math::RayCamera& camera) {
  constexpr std::size_t strip = 8;
  launcher.launch_items({"ray_cast", "mark_mixed_bricks"}, mixed_bricks.size(), 1, 64, labels, mixed_bricks,
                        camera, static_cast<std::uint32_t>(mixed_bricks.size()));
  launcher.launch_items({"ray_cast", "cast_rays"}, strip * camera.height, divide_up(camera.width, strip), 64,
                        labels, mixed_bricks, materials, pixels, camera);
}

}  // namespace sclpp::gpu
