#include "resample.hpp"

#include <algorithm>
#include <cmath>

#include "sclpp/host_memory.hpp"
#include "sclpp/parallel.hpp"
#include "sclpp/phantom.hpp"

namespace sclpp::bench {
namespace {

constexpr double noise = 20;

/// The two source voxels around a new one along an axis, as offsets, and the weight of the second.
struct Tap {
  std::array<std::size_t, 2> offsets;
  double weight;

  [[nodiscard]] std::size_t nearest() const { return offsets[weight < 0.5 ? 0 : 1]; }
  template <class Value>
  [[nodiscard]] double blend(Value value) const {
    return (1 - weight) * value(offsets[0]) + weight * value(offsets[1]);
  }
};

std::vector<Tap> taps_along(std::size_t from, std::size_t to, std::size_t stride) {
  std::vector<Tap> taps;
  for (std::size_t index = 0; index < to; ++index) {
    const double at = std::max(
        0.0, (static_cast<double>(index) + 0.5) * static_cast<double>(from) / static_cast<double>(to) - 0.5);
    const auto first = static_cast<std::size_t>(at);
    taps.push_back({{first * stride, std::min(first + 1, from - 1) * stride}, at - std::floor(at)});
  }
  return taps;
}

}  // namespace

LabelledScan resample_with_noise(const LabelledScan& source, const Shape& shape, std::size_t classes,
                                 std::uint64_t seed, int threads) {
  const Volume& scan = source.scan;
  check_same_grid(scan.shape, scan.geometry, source.labels);
  Geometry geometry;
  std::array<std::vector<Tap>, 3> taps;
  for (std::size_t axis = 0, stride = 1; axis < 3; stride *= scan.shape[axis++]) {
    taps[axis] = taps_along(scan.shape[axis], shape[axis], stride);
    geometry.affine[axis][axis] = scan.geometry.spacing()[axis] * static_cast<double>(scan.shape[axis]) /
                                  static_cast<double>(shape[axis]);
  }

  const auto voxels = allocate_host<std::int16_t>(voxel_count(shape));
  const auto indices = allocate_host<std::uint8_t>(voxel_count(shape));
  visit_type(scan.type, [&]<class T>(T) {
    const T* stored = static_cast<const T*>(scan.voxels.get());
    parallel_for(shape[1] * shape[2], threads, [&](std::size_t row, int) {
      const Tap& down = taps[1][row % shape[1]];
      const Tap& through = taps[2][row / shape[1]];
      std::vector<double> line(scan.shape[0]);
      for (std::size_t x = 0; x < line.size(); ++x) {
        line[x] = through.blend([&](std::size_t z) {
          return down.blend([&](std::size_t y) { return static_cast<double>(stored[x + y + z]); });
        });
      }
      for (std::size_t x = 0, voxel = row * shape[0]; x < shape[0]; ++x, ++voxel) {
        const double value =
            taps[0][x].blend([&](std::size_t at) { return line[at]; }) * scan.slope + scan.intercept;
        voxels[voxel] = static_cast<std::int16_t>(
            std::lrint(std::clamp(value + noise * phantom_noise(seed, voxel), -32768.0, 32767.0)));
        indices[voxel] = std::min<std::size_t>(
            classes - 1, source.labels.indices[taps[0][x].nearest() + down.nearest() + through.nearest()]);
      }
    });
  });
  return {{shape, ElementType::i16, voxels, 1, 0, geometry, scan.modality},
          {shape, indices, source.labels.ids, geometry}};
}

}  // namespace sclpp::bench
