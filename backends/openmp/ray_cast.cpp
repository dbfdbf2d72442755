#include "openmp/ray_cast.hpp"

#include "sclpp/parallel.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "openmp/ray_cast.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sclpp::openmp::HWY_NAMESPACE {

void cast_tile(const std::uint8_t* labels, const std::uint8_t* mixed_bricks, const math::Material* materials,
               std::uint32_t* pixels, const math::RayCamera& camera, std::uint32_t left, std::uint32_t top,
               std::uint32_t side) {
  for (std::uint32_t line = top; line < std::min(top + side, camera.height); ++line) {
    for (std::uint32_t column = left; column < std::min(left + side, camera.width); ++column) {
      pixels[line * camera.width + column] =
          math::cast_ray(labels, mixed_bricks, materials, &camera, column, line);
    }
  }
}

}  // namespace sclpp::openmp::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sclpp::openmp {

HWY_EXPORT(cast_tile);

void ray_cast(int threads, const std::uint8_t* labels, std::span<std::uint8_t> mixed_bricks,
              const math::Material* materials, std::uint32_t* pixels, const math::RayCamera& camera) {
  parallel_blocks(mixed_bricks.size(), 256, threads, [&](std::size_t begin, std::size_t end, int) {
    for (std::size_t brick = begin; brick < end; ++brick) {
      mixed_bricks[brick] = math::brick_is_mixed(labels, &camera, brick);
    }
  });
  constexpr std::uint32_t side = 16;
  const std::uint32_t across = (camera.width + side - 1) / side;
  const std::uint32_t down = (camera.height + side - 1) / side;
  parallel_for(across * down, threads, [&](std::size_t tile, int) {
    HWY_DYNAMIC_DISPATCH(cast_tile)
    (labels, mixed_bricks.data(), materials, pixels, camera, tile % across * side, tile / across * side,
     side);
  });
}

}  // namespace sclpp::openmp
#endif
