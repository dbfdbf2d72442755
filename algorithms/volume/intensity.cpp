#include "volume/intensity.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "math/portable.h"
#include "sclpp/host_memory.hpp"
#include "sclpp/parallel.hpp"
#include "sclpp/passes/device_volume.hpp"

namespace sclpp {
namespace {

constexpr std::size_t block_voxels = std::size_t{1} << 19;
constexpr std::size_t digits = 65536;

/// Calls `visit(voxels)` with the scan's voxels, as a span of their own type.
template <class Visit>
auto with_voxels(const Volume& scan, Visit&& visit) {
  return visit_type(scan.type, [&]<class T>(T) {
    return visit(std::span(static_cast<const T*>(scan.voxels.get()), voxel_count(scan.shape)));
  });
}

/// Counts `digit(voxel)`, which is below `size`.
template <class T, class Digit>
std::vector<std::size_t> histogram(std::span<const T> voxels, std::size_t size, int threads, Digit digit) {
  std::vector<std::vector<std::size_t>> parts(thread_count(threads));
  parallel_blocks(voxels.size(), block_voxels, threads, [&](std::size_t begin, std::size_t end, int worker) {
    parts[worker].resize(size);
    std::size_t* counts = parts[worker].data();
    for (std::size_t index = begin; index < end; ++index) ++counts[digit(voxels[index])];
  });
  std::vector<std::size_t> counts(size);
  for (const auto& part : parts)
    std::transform(part.begin(), part.end(), counts.begin(), counts.begin(), std::plus{});
  return counts;
}

/// The bin that holds the item of this rank. The rank becomes the one within that bin.
std::size_t bin_with_rank(std::span<const std::size_t> counts, std::size_t& rank) {
  std::size_t bin = 0;
  for (; rank >= counts[bin]; ++bin) rank -= counts[bin];
  return bin;
}

/// Ordered as the floats are, with NaN at 0.
std::uint32_t sort_key(float value) {
  return math::ordered_bits(std::isnan(value) ? 0.0F : value);
}

/// The finite stored values that have this share of the others below them, and above them.
template <class T>
std::array<double, 2> stored_range(std::span<const T> voxels, double share, int threads) {
  constexpr bool narrow = sizeof(T) <= 2;
  constexpr int lowest = narrow ? static_cast<int>(std::numeric_limits<T>::lowest()) : 0;
  const std::vector<std::size_t> leading = histogram(voxels, digits + 1, threads, [](T voxel) -> std::size_t {
    if constexpr (narrow) return voxel - lowest;
    return std::isinf(static_cast<float>(voxel)) ? digits : sort_key(voxel) >> 16;
  });
  const std::size_t finite = voxels.size() - leading[digits];
  if (finite == 0) return {0, 0};
  const auto outside = static_cast<std::size_t>(share * static_cast<double>(finite - 1));
  std::array<std::size_t, 2> ranks{outside, finite - 1 - outside};
  const std::array<std::size_t, 2> bins{bin_with_rank(leading, ranks[0]), bin_with_rank(leading, ranks[1])};
  if constexpr (narrow) return {static_cast<double>(bins[0]) + lowest, static_cast<double>(bins[1]) + lowest};

  // The bins between the two go to a spread of unused counters: one counter would serialise the loop.
  const std::vector<std::size_t> trailing = histogram(voxels, 2 * digits + 16, threads, [&](T voxel) {
    const std::uint32_t key = sort_key(voxel);
    return key >> 16 == bins[0]   ? key % digits
           : key >> 16 == bins[1] ? digits + key % digits
                                  : 2 * digits + (key >> 16) % 16;
  });
  const auto value = [&](int end) {
    const std::size_t table = bins[end] == bins[0] ? 0 : digits;
    return math::from_ordered_bits(bins[end] << 16 |
                                   bin_with_rank({trailing.data() + table, digits}, ranks[end]));
  };
  return {value(0), value(1)};
}

/// Some tens of thousands of a scan's values, from all over it.
class Survey {
 public:
  explicit Survey(const Volume& scan) : values_(std::min(voxel_count(scan.shape), std::size_t{1} << 16)) {
    // A prime step cannot fall in with the rows or the slices, and takes each voxel of a small scan once.
    constexpr std::size_t step = 2'654'435'761;
    const LinearMap map{scan.slope, scan.intercept};
    with_voxels(scan, [&](auto voxels) {
      for (std::size_t index = 0; index < values_.size(); ++index)
        values_[index] = static_cast<float>(map(static_cast<double>(voxels[index * step % voxels.size()])));
    });
  }

  [[nodiscard]] double share(float low, float high) const {
    const auto count =
        std::ranges::count_if(values_, [=](float value) { return value >= low && value < high; });
    return static_cast<double>(count) / static_cast<double>(values_.size());
  }

  /// Signed MRI, such as a phase image, has as many values near +900 as near -900.
  [[nodiscard]] bool shows_air() const {
    const double air = share(-1100, -700);
    return air >= 0.005 && air > 2 * share(700, 1100);
  }

  /// Noise around 0 also reaches both, but falls away from 0 on either side.
  [[nodiscard]] bool shows_fat_and_muscle() const {
    const double fat = share(-125, -75);
    const double muscle = share(25, 75);
    return fat >= 0.02 && muscle >= 0.05 && (fat > share(-75, -25) || muscle > share(-25, 25));
  }

 private:
  std::vector<float> values_;
};

}  // namespace

Volume with_voxel_type(const Volume& scan, int threads) {
  if (voxel_count(scan.shape) == 0 || !scan.voxels) fail("the scan has no voxels");
  if (!std::isnormal(scan.slope) || !std::isfinite(scan.intercept)) {
    fail("the scan has a slope of {} and an intercept of {}", scan.slope, scan.intercept);
  }
  for (const double spacing : scan.geometry.spacing()) {
    if (!std::isnormal(spacing)) fail("the scan has a voxel spacing of {} mm", spacing);
  }
  if (passes::is_voxel_type(scan.type)) return scan;
  const auto floats = allocate_host<float>(voxel_count(scan.shape));
  with_voxels(scan, [&](auto voxels) {
    parallel_blocks(voxels.size(), block_voxels, threads, [&](std::size_t begin, std::size_t end, int) {
      for (std::size_t index = begin; index < end; ++index) floats[index] = static_cast<float>(voxels[index]);
    });
  });
  Volume converted = scan;
  converted.type = ElementType::f32;
  converted.voxels = floats;
  return converted;
}

std::array<double, 2> percentile_range(const Volume& scan, int threads) {
  std::array<double, 2> range = with_voxels(scan, [&](auto voxels) {
    const std::array<double, 2> inner = stored_range(voxels, 0.01, threads);
    return inner[0] < inner[1] ? inner : stored_range(voxels, 0, threads);
  });
  const LinearMap map{scan.slope, scan.intercept};
  range = {std::min(map(range[0]), map(range[1])), std::max(map(range[0]), map(range[1]))};
  if (range[0] == range[1]) range[1] += std::max(1.0, std::abs(range[0]));
  return range;
}

bool looks_like_hounsfield(const Volume& scan) {
  if (scan.modality != Modality::unknown) return scan.modality == Modality::ct;
  const Survey survey(scan);
  return survey.shows_air() || survey.shows_fat_and_muscle();
}

std::string_view why_not_hounsfield(const Volume& scan) {
  if (scan.modality == Modality::other) return "is not a CT";
  if (!has_negative_values(scan)) return "has no value below 0";
  if (scan.modality == Modality::ct) return {};
  // Filters and resampling leave an MRI with a few negative values.
  const Survey survey(scan);
  return survey.shows_air() || survey.share(-HUGE_VALF, -75) >= 0.02 ? "" : "shows neither air nor fat";
}

bool has_negative_values(const Volume& scan) {
  const LinearMap map{scan.slope, scan.intercept};
  return with_voxels(scan, [&](auto voxels) {
    return std::ranges::any_of(voxels, [&](auto voxel) { return map(static_cast<double>(voxel)) < 0; });
  });
}

LinearMap to_model_units(const Volume& scan, Intensity intensity, const std::array<double, 2>& reference,
                         int threads) {
  if (intensity == Intensity::hu) return {scan.slope, scan.intercept};
  const std::array<double, 2> own = percentile_range(scan, threads);
  const double gain = (reference[1] - reference[0]) / (own[1] - own[0]);
  return {scan.slope * gain, (scan.intercept - own[0]) * gain + reference[0]};
}

}  // namespace sclpp
