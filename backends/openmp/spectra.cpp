// The formulas of math/spectrum.h, which the compiler vectorises once for each of Highway's targets.
#include <algorithm>
#include <cmath>

#include "openmp/cube.hpp"
#include "sclpp/parallel.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "openmp/spectra.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sclpp::openmp::HWY_NAMESPACE {

void normalise(float* spectrum, std::size_t bands) {
  // Keys, because a compiler may reorder the comparisons of integers, and not those of floats.
  std::array<std::uint32_t, math::RANGE_WORDS> range{};
  for (std::size_t band = 0; band < bands; ++band) math::widen_range(range.data(), spectrum[band]);
  const float lowest = -math::from_ordered_bits(range[math::RANGE_LEAST]);
  const float highest = math::from_ordered_bits(range[math::RANGE_GREATEST]);
  for (std::size_t band = 0; band < bands; ++band)
    spectrum[band] = math::normalised(spectrum[band], lowest, highest);
}

/// Where each run ends of prepared bands that apply the same weights, each one raw band further on.
std::vector<std::size_t> run_ends(const passes::PreparePlan& plan) {
  const math::BandTaps* taps = plan.taps.data();
  std::vector<std::size_t> ends;
  for (std::size_t band = 1; band < plan.shape.bands; ++band) {
    if (taps[band].first_band != taps[band - 1].first_band + 1 ||
        taps[band].first_weight != taps[band - 1].first_weight)
      ends.push_back(band);
  }
  ends.push_back(plan.shape.bands);
  return ends;
}

/// Writes `count` bands of a run.
HWY_INLINE void apply_taps(const float* row, std::span<const float> weights, std::size_t count,
                           float* target) {
  namespace hn = hwy::HWY_NAMESPACE;
  const auto apply = [&](auto tag) HWY_ATTR {
    for (std::size_t next = 0; next < count; next += hn::Lanes(tag)) {
      const std::size_t band = std::min(next, count - hn::Lanes(tag));
      auto sum = hn::Zero(tag);
      for (std::size_t tap = 0; tap < weights.size(); ++tap)
        sum = hn::Add(sum, hn::Mul(hn::Set(tag, weights[tap]), hn::LoadU(tag, row + band + tap)));
      hn::StoreU(sum, tag, target + band);
    }
  };
  count >= 16 ? apply(hn::CappedTag<float, 16>()) : apply(hn::CappedTag<float, 1>());
}

void prepare_block(const float* raw, const passes::PreparePlan& plan, float* prepared, std::size_t begin,
                   std::size_t end) {
  const math::PrepareShape shape = plan.shape;
  const std::size_t bands = shape.raw_bands;
  const math::BandTaps* taps = plan.taps.data();
  const float* weights = plan.weights.data();
  const std::vector<std::size_t> ends = run_ends(plan);
  const std::vector<float> zeros(bands);
  std::vector<float> row(bands);
  for (std::size_t pixel = begin; pixel < end; ++pixel) {
    const float* own = raw + pixel * bands;
    const float* dark =
        shape.dark_pixels > 0 ? plan.dark.data() + pixel % shape.dark_pixels * bands : zeros.data();
    if (shape.white_pixels > 0) {
      const float* white = plan.white.data() + pixel % shape.white_pixels * bands;
      for (std::size_t band = 0; band < bands; ++band)
        row[band] = math::calibrated(own[band], white[band], dark[band]);
    } else {
      for (std::size_t band = 0; band < bands; ++band) row[band] = own[band] - dark[band];
    }
    float* target = prepared + pixel * shape.bands;
    for (std::size_t band = 0, run = 0; run < ends.size(); band = ends[run++]) {
      apply_taps(&row[taps[band].first_band], {weights + taps[band].first_weight, taps[band].count},
                 ends[run] - band, target + band);
    }
    if (plan.normalise) normalise(target, shape.bands);
  }
}

}  // namespace sclpp::openmp::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sclpp::openmp {
namespace {

constexpr std::size_t block_pixels = 2048;

}  // namespace

HWY_EXPORT(prepare_block);

void prepare_spectra(const Device& device, const Array<float>& raw, const passes::PreparePlan& plan,
                     const Array<float>& prepared) {
  parallel_blocks(plan.shape.pixels, block_pixels, device.threads(),
                  [&](std::size_t begin, std::size_t end, int) {
                    HWY_DYNAMIC_DISPATCH(prepare_block)(raw.data(), plan, prepared.data(), begin, end);
                  });
}

}  // namespace sclpp::openmp
#endif
