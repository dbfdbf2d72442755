#include "volume/intensity.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "math/voxel_digits.h"
#include "sclpp/host_memory.hpp"
#include "sclpp/parallel.hpp"
#include "sclpp/passes/device_volume.hpp"
#include "sclpp/passes/excerpts.hpp"

namespace sclpp {
namespace {

constexpr std::size_t block_voxels = std::size_t{1} << 19;
constexpr std::size_t digits = math::VOXEL_DIGITS;
constexpr std::size_t most_surveyed = 65536;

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
  std::erase_if(parts, [](const auto& part) { return part.empty(); });
  parallel_blocks(size, 4096, parts.size() > 2 ? threads : 1, [&](std::size_t begin, std::size_t end, int) {
    for (const auto& part : parts)
      std::transform(&part[begin], part.data() + end, &counts[begin], &counts[begin], std::plus{});
  });
  return counts;
}

/// The bin that holds the item of this rank. The rank becomes the one within that bin.
std::size_t bin_with_rank(std::span<const std::size_t> counts, std::size_t& rank) {
  std::size_t bin = 0;
  for (; bin + 1 < counts.size() && rank >= counts[bin]; ++bin) rank -= counts[bin];
  return bin;
}

using Counts = std::vector<std::size_t>;

/// All the bits of a narrow type, from its lowest value; else those of the key. The last counts infinities.
template <class T>
Counts count_leading(std::span<const T> voxels, int threads) {
  return histogram(voxels, digits + 1, threads, [](T voxel) -> std::size_t {
    if constexpr (sizeof(T) <= 2) return voxel - std::numeric_limits<T>::lowest();
    return math::leading_bin(voxel);
  });
}

template <class T>
Counts count_trailing(std::span<const T> voxels, const std::array<std::size_t, 2>& leading, int threads) {
  return histogram(voxels, math::TRAILING_BINS, threads,
                   [&](T voxel) { return math::trailing_bin(voxel, leading[0], leading[1]); });
}

/// A survey counts the values from each of these up to the next. Its last count is of all others.
constexpr std::array<float, 10> survey_edges{-HUGE_VALF, -1100, -700, -125, -75, -25, 25, 75, 700, 1100};

/// Takes those of some tens of thousands of voxels, from all over the scan, that lie in the block.
template <class T>
Counts count_survey(std::span<const T> voxels, const Volume& block, const BlockPlace& place) {
  const std::size_t all = voxel_count(place.shape);
  const auto index_in_block = [&](std::size_t rest) {
    std::size_t index = 0;
    for (std::size_t axis = 0, stride = 1; axis < 3;
         stride *= block.shape[axis], rest /= place.shape[axis++]) {
      const std::size_t at = rest % place.shape[axis] - place.origin[axis];
      if (at >= block.shape[axis]) return voxels.size();
      index += at * stride;
    }
    return index;
  };
  const LinearMap map{block.slope, block.intercept};
  std::vector<float> values;
  for (std::size_t taken = 0; taken < std::min(all, most_surveyed); ++taken) {
    const std::size_t in_scan = math::surveyed_voxel(taken, all);
    const std::size_t index = all == voxels.size() ? in_scan : index_in_block(in_scan);
    if (index < voxels.size()) values.push_back(static_cast<float>(map(static_cast<double>(voxels[index]))));
  }
  Counts counts;
  for (std::size_t bin = 0; bin + 1 < survey_edges.size(); ++bin) {
    counts.push_back(std::ranges::count_if(
        values, [bin](float value) { return value >= survey_edges[bin] && value < survey_edges[bin + 1]; }));
  }
  counts.push_back(values.size() - std::reduce(counts.begin(), counts.end()));
  return counts;
}

Counts take(const Census& census, const Tally& tally, std::size_t size) {
  Counts counts = census(tally);
  if (counts.size() != size) fail("the census gave {} counts, not {}", counts.size(), size);
  return counts;
}

/// The finite stored values that have this share of the others below them, and above them.
std::array<double, 2> stored_range(ElementType type, const Census& census, const Counts& leading,
                                   double share) {
  const std::size_t finite = std::reduce(leading.begin(), leading.begin() + digits);
  if (finite == 0) return {0, 0};
  const auto outside = static_cast<std::size_t>(share * static_cast<double>(finite - 1));
  std::array<std::size_t, 2> ranks{outside, finite - 1 - outside};
  const std::array<std::size_t, 2> bins{bin_with_rank(leading, ranks[0]), bin_with_rank(leading, ranks[1])};
  if (size_of(type) <= 2) {
    const double lowest =
        visit_type(type, []<class T>(T) -> double { return std::numeric_limits<T>::lowest(); });
    return {static_cast<double>(bins[0]) + lowest, static_cast<double>(bins[1]) + lowest};
  }

  const Counts trailing = take(census, {Tally::Of::trailing_digits, bins}, math::TRAILING_BINS);
  const auto value = [&](int end) {
    const std::size_t table = bins[end] == bins[0] ? 0 : digits;
    return math::from_ordered_bits(bins[end] << 16 |
                                   bin_with_rank({trailing.data() + table, digits}, ranks[end]));
  };
  return {value(0), value(1)};
}

std::array<double, 2> percentile_range(const Volume& like, const Census& census) {
  const Counts leading = take(census, {Tally::Of::leading_digits}, digits + 1);
  std::array<double, 2> range = stored_range(like.type, census, leading, 0.01);
  if (!(range[0] < range[1])) range = stored_range(like.type, census, leading, 0);
  const LinearMap map{like.slope, like.intercept};
  range = {std::min(map(range[0]), map(range[1])), std::max(map(range[0]), map(range[1]))};
  if (range[0] == range[1]) range[1] += std::max(1.0, std::abs(range[0]));
  return range;
}

LinearMap to_model_units(const Volume& like, const Census& census, Intensity intensity,
                         const std::array<double, 2>& reference) {
  if (intensity == Intensity::hu) return {like.slope, like.intercept};
  const std::array<double, 2> own = percentile_range(like, census);
  const double gain = (reference[1] - reference[0]) / (own[1] - own[0]);
  return {like.slope * gain, (like.intercept - own[0]) * gain + reference[0]};
}

class Survey {
 public:
  explicit Survey(const Census& census) : counts_(take(census, {Tally::Of::survey}, survey_edges.size())) {}

  /// Both are among survey_edges.
  [[nodiscard]] double share(float low, float high) const {
    const auto bin = [&](float edge) {
      return counts_.begin() + (std::ranges::find(survey_edges, edge) - survey_edges.begin());
    };
    return static_cast<double>(std::reduce(bin(low), bin(high))) /
           static_cast<double>(std::reduce(counts_.begin(), counts_.end()));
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
  Counts counts_;
};

/// What speaks against Hounsfield units, such as "is not a CT"; empty if nothing does.
std::string_view why_not_hounsfield(Modality modality, const Census& census) {
  if (modality == Modality::other) return "is not a CT";
  if (modality == Modality::unknown) {
    // Filters and resampling leave an MRI with a few negative values.
    const Survey survey(census);
    if (survey.shows_air() || survey.share(-HUGE_VALF, -75) >= 0.02) return {};
  }
  if (take(census, {Tally::Of::negatives}, 1)[0] == 0) return "has no value below 0";
  return modality == Modality::ct ? "" : "shows neither air nor fat";
}

void check_scale(const Volume& scan) {
  if (!std::isnormal(scan.slope) || !std::isfinite(scan.intercept)) {
    fail("the scan has a slope of {} and an intercept of {}", scan.slope, scan.intercept);
  }
  for (const double spacing : scan.geometry.spacing()) {
    if (!std::isnormal(spacing)) fail("the scan has a voxel spacing of {} mm", spacing);
  }
}

}  // namespace

void check_resident(const Volume& like, const RawArray& voxels) {
  const std::size_t bytes = size_of(like.type);
  if (voxel_count(like.shape) == 0) fail("the scan has no voxels");
  if (!passes::is_voxel_type(like.type))
    fail("a scan on a device cannot hold {} values; convert it to int16 or float32", name_of(like.type));
  if (voxels.bytes() / bytes / like.shape[0] / like.shape[1] < like.shape[2]) {
    fail("{}x{}x{} {} voxels do not fit in an array of {} bytes", like.shape[0], like.shape[1], like.shape[2],
         name_of(like.type), voxels.bytes());
  }
  if (reinterpret_cast<std::uintptr_t>(voxels.handle()) % bytes != 0)
    fail("a scan of {} values must start at a multiple of {} bytes", name_of(like.type), bytes);
  check_scale(like);
}

Volume with_voxel_type(const Volume& scan, int threads) {
  if (voxel_count(scan.shape) == 0 || !scan.voxels) fail("the scan has no voxels");
  check_scale(scan);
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

void BlockPlace::check_holds(const Shape& block) const {
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (shape[axis] >= std::size_t{1} << 31)
      fail("a scan's side of {} voxels is past the limit of 2^31", shape[axis]);
    if (block[axis] > shape[axis] || origin[axis] > shape[axis] - block[axis])
      fail("a block of {} voxels from voxel {} leaves a scan of {}", block[axis], origin[axis], shape[axis]);
  }
}

Counts count_in(const Volume& block, const BlockPlace& place, const Tally& tally, int threads) {
  place.check_holds(block.shape);
  const Volume scan = with_voxel_type(block, threads);
  if (tally.of == Tally::Of::negatives) return {has_negative_values(scan) ? 1U : 0U};
  return with_voxels(scan, [&](auto voxels) {
    return tally.of == Tally::Of::survey           ? count_survey(voxels, scan, place)
           : tally.of == Tally::Of::leading_digits ? count_leading(voxels, threads)
                                                   : count_trailing(voxels, tally.leading, threads);
  });
}

Census census_of(const Volume& scan, int threads) {
  return [&scan, threads](const Tally& tally) { return count_in(scan, {scan.shape}, tally, threads); };
}

Census census_of(const Device& device, const Volume& like, const RawArray& voxels) {
  return [&](const Tally& tally) {
    const std::size_t count = voxel_count(like.shape);
    const bool is_trailing = tally.of == Tally::Of::trailing_digits;
    if (device.description().api != Api::cpu && (is_trailing || tally.of == Tally::Of::leading_digits)) {
      return passes::count_voxels(device, voxels, like.type, count,
                                  is_trailing ? std::optional(tally.leading) : std::nullopt);
    }
    Volume part = like;
    if (device.description().api != Api::cpu) {
      part.shape = {std::min(count, most_surveyed), 1, 1};
      part.voxels = passes::survey_voxels(device, voxels, like.type, count, part.shape[0]).on_host();
      if (tally.of == Tally::Of::survey || has_negative_values(part))
        return count_in(part, {part.shape}, tally);
    }
    // Other devices come here only for a scan that is all but sure to be refused.
    part.shape = like.shape;
    part.voxels = voxels.on_host();
    return count_in(part, {part.shape}, tally, device.threads());
  };
}

std::array<double, 2> percentile_range(const Volume& scan, int threads) {
  return percentile_range(scan, census_of(scan, threads));
}

bool looks_like_hounsfield(const Volume& scan) {
  if (scan.modality != Modality::unknown) return scan.modality == Modality::ct;
  const Survey survey(census_of(scan, 1));
  return survey.shows_air() || survey.shows_fat_and_muscle();
}

bool has_negative_values(const Volume& scan) {
  const LinearMap map{scan.slope, scan.intercept};
  return with_voxels(scan, [&](auto voxels) {
    return std::ranges::any_of(voxels, [&](auto voxel) { return map(static_cast<double>(voxel)) < 0; });
  });
}

LinearMap to_model_units(const Volume& scan, Intensity intensity, const std::array<double, 2>& reference,
                         int threads) {
  return to_model_units(scan, census_of(scan, threads), intensity, reference);
}

LinearMap scale_for(const VolumeModel& model, const Volume& like, const Census& census,
                    std::optional<Intensity> intensity) {
  const FeatureScale& scale = model.scale;
  // A model of some other calibrated scale, such as z-scores, does not reach down towards fat.
  const bool expects_hounsfield =
      scale.intensity == Intensity::hu && std::min(scale.reference[0], scale.window[0]) < -25;
  const std::string_view doubt =
      expects_hounsfield && !intensity ? why_not_hounsfield(like.modality, census) : "";
  if (!doubt.empty()) {
    fail(
        "the model was trained on Hounsfield units, but this scan {}; set the intensity to hu to use its "
        "values as they are, or to percentile to rescale them",
        doubt);
  }
  return to_model_units(like, census, intensity.value_or(scale.intensity), scale.reference);
}

}  // namespace sclpp
