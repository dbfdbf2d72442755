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

void prepare_block(const float* raw, const passes::PreparePlan& plan, float* prepared, std::size_t begin,
                   std::size_t end) {
  const math::PrepareShape shape = plan.shape;
  const std::size_t bands = shape.raw_bands;
  const math::BandTaps* taps = plan.taps.data();
  const float* weights = plan.weights.data();
  const bool only_crops = plan.weights.size() == shape.bands;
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
    if (only_crops) std::copy_n(&row[taps[0].first_band], shape.bands, target);
    for (std::size_t band = 0; band < shape.bands && !only_crops; ++band) {
      float sum = 0;
      for (std::size_t tap = 0; tap < taps[band].count; ++tap)
        sum += weights[taps[band].first_weight + tap] * row[taps[band].first_band + tap];
      target[band] = sum;
    }
    if (plan.normalise) normalise(target, shape.bands);
  }
}

void angle_block(const passes::Spectra& spectra, const Array<float>& references, std::uint8_t* nearest,
                 float* chords, std::size_t begin, std::size_t end) {
  const std::size_t bands = spectra.bands;
  std::vector<float> scales(references.size() / bands);
  for (std::size_t index = 0; index < scales.size(); ++index)
    scales[index] = math::unit_scale(references.data() + index * bands, bands);
  for (std::size_t pixel = begin; pixel < end; ++pixel) {
    nearest[pixel] = math::nearest_by_angle(spectra.values.data() + pixel * bands, references.data(),
                                            scales.data(), scales.size(), bands, chords + pixel);
  }
}

void split_block(const passes::Spectra& spectra, const passes::ClusterSplits& splits, std::uint32_t first,
                 std::uint32_t last, std::uint8_t* clusters, std::size_t begin, std::size_t end) {
  const float* values = spectra.values.data();
  const std::uint8_t* parents = splits.parents.data();
  const float* centres = splits.centres.data();
  const std::size_t bands = spectra.bands;
  for (std::size_t pixel = begin; pixel < end; ++pixel) {
    clusters[pixel] = math::follow_splits(values + pixel * bands, parents, centres, bands, first, last,
                                          first > 0 ? clusters[pixel] : 0);
  }
}

void sum_part(const passes::Spectra& spectra, const float* centres, std::uint32_t parent, std::uint32_t child,
              const std::uint8_t* clusters, float* sums, std::size_t begin, std::size_t end) {
  const std::size_t bands = spectra.bands;
  const std::size_t per_side = math::cluster_sums_per_side(bands);
  std::fill_n(sums, 2 * per_side, 0.0F);
  for (std::size_t pixel = begin; pixel < end; ++pixel) {
    if (clusters[pixel] != parent && clusters[pixel] != child) continue;
    const std::size_t side = clusters[pixel] == child ? 1 : 0;
    const float* spectrum = spectra.values.data() + pixel * bands;
    float* own = sums + side * per_side;
#pragma omp simd
    for (std::size_t band = 0; band < bands; ++band) {
      const float difference = spectrum[band] - centres[side * bands + band];
      own[band] += difference;
      own[bands + band] += difference * difference;
    }
    own[2 * bands] += 1;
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
HWY_EXPORT(angle_block);
HWY_EXPORT(split_block);
HWY_EXPORT(sum_part);

void prepare_spectra(const Device& device, const Array<float>& raw, const passes::PreparePlan& plan,
                     const Array<float>& prepared) {
  parallel_blocks(plan.shape.pixels, block_pixels, device.threads(),
                  [&](std::size_t begin, std::size_t end, int) {
                    HWY_DYNAMIC_DISPATCH(prepare_block)(raw.data(), plan, prepared.data(), begin, end);
                  });
}

void spectral_angles(const Device& device, const passes::Spectra& spectra, const Array<float>& references,
                     const Array<std::uint8_t>& nearest, const Array<float>& chords) {
  parallel_blocks(
      spectra.pixels, block_pixels, device.threads(), [&](std::size_t begin, std::size_t end, int) {
        HWY_DYNAMIC_DISPATCH(angle_block)(spectra, references, nearest.data(), chords.data(), begin, end);
      });
}

void split_clusters(const Device& device, const passes::Spectra& spectra, const passes::ClusterSplits& splits,
                    std::uint32_t first, std::uint32_t end, const Array<std::uint8_t>& clusters) {
  parallel_blocks(spectra.pixels, block_pixels, device.threads(), [&](std::size_t from, std::size_t to, int) {
    HWY_DYNAMIC_DISPATCH(split_block)(spectra, splits, first, end, clusters.data(), from, to);
  });
}

void sum_clusters(const Device& device, const passes::Spectra& spectra, const passes::ClusterSplits& splits,
                  std::uint32_t parent, std::uint32_t split, const Array<std::uint8_t>& clusters,
                  const Array<float>& sums) {
  const float* centres = splits.centres.data() + std::size_t{2} * split * spectra.bands;
  parallel_blocks(
      spectra.pixels, math::CLUSTER_PART, device.threads(), [&](std::size_t begin, std::size_t end, int) {
        float* own =
            sums.data() + begin / math::CLUSTER_PART * 2 * math::cluster_sums_per_side(spectra.bands);
        HWY_DYNAMIC_DISPATCH(sum_part)(spectra, centres, parent, split + 1, clusters.data(), own, begin, end);
      });
}

}  // namespace sclpp::openmp
#endif
