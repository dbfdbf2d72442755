#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "math/clusters.h"
#include "math/knn_filter.h"
#include "math/moments.h"
#include "sclpp/array.hpp"
#include "sclpp/progress.hpp"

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

/// Of `spectra.pixels` pixels, `step` apart from `first_pixel` on. Empty `shifts` are estimated.
Moments sum_moments(const Device& device, const Spectra& spectra, std::uint32_t first_pixel,
                    std::uint32_t step, std::span<const float> shifts);

/// `basis` holds the mean, the components, and an offset for each. Writes from pixel `first_pixel` of
/// `projected`.
void project(const Device& device, const Spectra& spectra, const Array<float>& basis,
             std::uint32_t components, const Array<float>& projected, std::uint32_t first_pixel);

/// Whether the device can project_and_sum() such spectra.
bool can_project_and_sum(const Device& device, std::uint32_t bands);

/// Takes some spectra, and the index of the first.
using SpectraVisitor = std::function<void(const Spectra&, std::uint32_t)>;

/// The CPU visits blocks that fit in the cache, from several threads. A GPU visits all the spectra at once.
void visit_in_blocks(const Device& device, const Spectra& spectra, const SpectraVisitor& visit);

/// Whether project_and_sum() can call a visitor, which then spares a pass its reads from memory.
bool can_visit_blocks(const Device& device);

/// Projects `spectra.pixels` pixels, `step` apart, on one component, and returns the sums over the valid ones
/// that math/moments.h lists. Any `visit` needs a step of 1. It is called from several threads, for blocks
/// that fit in the cache.
std::vector<double> project_and_sum(const Device& device, const Spectra& spectra, std::uint32_t step,
                                    const Array<float>& basis, const Array<float>& projected,
                                    const SpectraVisitor& visit);

/// Scales the guide itself. Only the CPU reports progress, and it may stop short of 1.
void knn_filter(const Device& device, const Array<float>& probabilities, const Array<float>& guide,
                const Array<math::KnnOffset>& offsets, const math::KnnPlan& plan,
                const Array<float>& filtered, const Array<std::uint8_t>& classes, const Progress& progress);

void spectral_angles(const Device& device, const Spectra& spectra, const Array<float>& references,
                     const Array<std::uint8_t>& nearest, const Array<float>& chords);

/// See math::follow_splits().
void assign_clusters(const Device& device, const Spectra& spectra, const Array<std::uint8_t>& links,
                     const Array<float>& centres, const Array<std::uint8_t>& clusters);

/// Room for the members of any one cluster, as math/clusters.h lays them out.
struct ClusterMembers {
  ClusterMembers(const Device& device, const Spectra& spectra);

  [[nodiscard]] bool are_packed() const { return packed.size() > 0; }

  /// Empty unless the spectra are short, and the device has room for a copy.
  Array<float> packed;
  /// The pixels of a part.
  std::uint32_t part;
  Array<std::uint32_t> counts;
  /// These two have each part's members first: their pixels within the part, and their sides, 0 or 1.
  Array<std::uint16_t> places;
  Array<std::uint8_t> sides;
};

void list_members(const Device& device, const Spectra& spectra, const Array<std::uint8_t>& clusters,
                  std::uint32_t cluster, const ClusterMembers& members);

/// Puts each member on the side of the nearer of two centres, and returns the sums of both sides. Those of
/// each part are the same on every device, and so are their totals to some 40 bits.
std::vector<double> sum_sides(const Device& device, const Spectra& spectra, const ClusterMembers& members,
                              std::span<const float> centres);

/// Gives the members that are on the second side to `cluster`.
void move_members(const Device& device, const ClusterMembers& members, const Array<std::uint8_t>& clusters,
                  std::uint32_t cluster);

}  // namespace sclpp::passes
