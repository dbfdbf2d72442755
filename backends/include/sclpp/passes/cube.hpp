#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "math/knn_filter.h"
#include "sclpp/array.hpp"

/// Passes over the spectra of a cube; kernels_cl/math gives the meaning of their data.
namespace sclpp::passes {

struct Spectra {
  const Array<float>& values;
  std::uint32_t pixels;
  std::uint32_t bands;
};

struct PreparePlan {
  math::PrepareShape shape{};
  Array<float> white;
  Array<float> dark;
  Array<math::BandTaps> taps;
  Array<float> weights;
  bool normalise = false;
};

void prepare_spectra(const Device& device, const Array<float>& raw, const PreparePlan& plan,
                     const Array<float>& prepared);

/// Of the valid pixels.
struct Moments {
  std::vector<float> shifts;
  /// A symmetric matrix of bands + 1 rows.
  std::vector<double> products;
};

/// Counts in floats are exact up to here.
inline constexpr std::uint32_t most_moment_pixels = 1 << 22;

/// Of `spectra.pixels` pixels from `first_pixel`. Empty `shifts` are estimated.
Moments sum_moments(const Device& device, const Spectra& spectra, std::uint32_t first_pixel,
                    std::span<const float> shifts);

/// `basis` holds the mean, the components, and an offset for each. Writes from pixel `first_pixel` of
/// `projected`.
void project(const Device& device, const Spectra& spectra, const Array<float>& basis,
             std::uint32_t components, const Array<float>& projected, std::uint32_t first_pixel);

/// Scales the guide itself.
void knn_filter(const Device& device, const Array<float>& probabilities, const Array<float>& guide,
                const Array<math::KnnOffset>& offsets, const math::KnnPlan& plan,
                const Array<float>& filtered, const Array<std::uint8_t>& classes);

void spectral_angles(const Device& device, const Spectra& spectra, const Array<float>& references,
                     const Array<std::uint8_t>& nearest, const Array<float>& chords);

struct ClusterSplits {
  Array<std::uint8_t> parents;
  Array<float> centres;
};

/// Applies the splits from `first` up to `end`. From the first of all, `clusters` need hold nothing.
void split_clusters(const Device& device, const Spectra& spectra, const ClusterSplits& splits,
                    std::uint32_t first, std::uint32_t end, const Array<std::uint8_t>& clusters);

/// Writes the sums of both sides of a split, part after part. They are the same on every device.
void sum_clusters(const Device& device, const Spectra& spectra, const ClusterSplits& splits,
                  std::uint32_t parent, std::uint32_t split, const Array<std::uint8_t>& clusters,
                  const Array<float>& sums);

}  // namespace sclpp::passes
