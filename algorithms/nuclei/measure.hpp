#pragma once

#include "sclpp/nuclei.hpp"

namespace sclpp {

/// Where a nucleus lies on its slide.
struct NucleusPlace {
  Point centre;
  std::int32_t peak_x = 0;
  std::int32_t peak_y = 0;
};

struct OrderedNuclei {
  /// In the order of comes_before, without ids.
  std::vector<Nucleus> nuclei;
  /// For each label, and for 0: its place among them from 1, or else 0.
  std::vector<std::uint32_t> ranks;
};

/// Measures the labels of `window` that are no specks and that `is_wanted`, which several threads call.
OrderedNuclei measure_in_order(std::span<const math::NucleusSums> sums, const PixelBox& window,
                               const NucleusMethod& method,
                               const std::function<bool(const NucleusPlace&)>& is_wanted, int threads);

}  // namespace sclpp
