#include "sclpp/phantom.hpp"

#include <cmath>
#include <numeric>

#include "math/random.h"
#include "sclpp/host_memory.hpp"
#include "sclpp/parallel.hpp"

namespace sclpp {
namespace {

/// In units of half the volume's extent, from its centre.
struct Organ {
  std::array<double, 3> centre;
  std::array<double, 3> radius;
  double density;
};

/// On a rising spiral, and smaller the more there are.
std::vector<Organ> place_organs(std::size_t count) {
  constexpr std::array<double, 6> densities{55, 180, -780, 45, 600, 110};
  const double size = 0.62 / std::cbrt(static_cast<double>(count));
  std::vector<Organ> organs;
  for (std::size_t index = 0; index < count; ++index) {
    const double along = (static_cast<double>(index) + 0.5) / static_cast<double>(count);
    const double angle = 2.39996 * static_cast<double>(index);
    const double reach = count > 1 ? 0.8 - size : 0;
    organs.push_back(
        {{reach * std::cos(angle), reach * std::sin(angle), (2 * along - 1) * (0.9 - size)},
         {size * (0.85 + 0.2 * std::cos(3 * angle)), size * (1 + 0.15 * std::sin(2 * angle)), size * 1.2},
         densities[index % densities.size()]});
  }
  return organs;
}

}  // namespace

double phantom_noise(std::uint64_t seed, std::uint64_t index) {
  const std::uint64_t bits = math::random_bits(seed, index);
  const std::uint64_t sum = (bits & 0xFFFF) + (bits >> 16 & 0xFFFF) + (bits >> 32 & 0xFFFF) + (bits >> 48);
  return (static_cast<double>(sum) / 0xFFFF - 2) * std::sqrt(3.0);
}

LabelledScan make_phantom(const PhantomOptions& options, int threads) {
  const Shape& shape = options.shape;
  const double count =
      static_cast<double>(shape[0]) * static_cast<double>(shape[1]) * static_cast<double>(shape[2]);
  if (count < 1 || count > 0x1p40) fail("a phantom has 1 to 2^40 voxels");
  if (options.classes < 2 || options.classes > most_classes)
    fail("a phantom has 2 to {} classes", most_classes);
  if (!(options.noise >= 0 && options.noise <= 1000)) fail("a phantom's noise is from 0 to 1000");
  const std::vector<Organ> organs = place_organs(options.classes - 1);
  const auto voxels = allocate_host<std::int16_t>(voxel_count(shape));
  const auto indices = allocate_host<std::uint8_t>(voxel_count(shape));
  const auto place = [&](std::size_t axis, std::size_t index) {
    return (2 * static_cast<double>(index) + 1) / static_cast<double>(shape[axis]) - 1;
  };

  parallel_for(shape[1] * shape[2], threads, [&](std::size_t row, int) {
    const double y = place(1, row % shape[1]);
    const double z = place(2, row / shape[1]);
    std::uint8_t* labels = indices.get() + row * shape[0];
    std::fill_n(labels, shape[0], 0);
    for (std::size_t index = 0; index < organs.size(); ++index) {
      const Organ& organ = organs[index];
      const double room = 1 - std::pow((y - organ.centre[1]) / organ.radius[1], 2) -
                          std::pow((z - organ.centre[2]) / organ.radius[2], 2);
      if (room <= 0) continue;
      const double half_width = organ.radius[0] * std::sqrt(room);
      for (std::size_t x = 0; x < shape[0]; ++x) {
        if (std::abs(place(0, x) - organ.centre[0]) < half_width) labels[x] = index + 1;
      }
    }
    for (std::size_t x = 0; x < shape[0]; ++x) {
      const double outward = place(0, x) * place(0, x) + y * y;
      const double trunk = outward > 0.92 ? -1000 : outward > 0.8 ? 40 : -90;
      const double density = labels[x] > 0 ? organs[labels[x] - 1].density : trunk;
      const std::size_t voxel = row * shape[0] + x;
      voxels[voxel] =
          static_cast<std::int16_t>(std::lrint(density + options.noise * phantom_noise(options.seed, voxel)));
    }
  });

  Geometry geometry;
  geometry.oriented = true;
  constexpr std::array<double, 3> extent{360, 270, 225};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    geometry.affine[axis][axis] = extent[axis] / static_cast<double>(shape[axis]);
    geometry.affine[axis][3] = place(axis, 0) * extent[axis] / 2;
  }
  std::vector<std::int64_t> ids(options.classes);
  std::iota(ids.begin(), ids.end(), 0);
  return {{shape, ElementType::i16, voxels, 1, 0, geometry, Modality::unknown},
          {shape, indices, ids, geometry}};
}

}  // namespace sclpp
