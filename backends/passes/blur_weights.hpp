#pragma once

#include <vector>

#include "math/blur_runs.h"

namespace sclpp::passes {

/// Weights by distance from the centre, as math::filter_run() takes them.
inline std::vector<math::u32x4> run_weights(const std::vector<float>& weights) {
  std::vector<math::u32x4> vectors(1 + (weights.size() - 1 + math::BLUR_RUN - 1) / math::BLUR_RUN *
                                           (math::BLUR_RUN / 4));
  vectors[0] += math::bits_of(weights[0]);
  for (std::size_t tap = 0; tap + 1 < weights.size(); ++tap)
    vectors[1 + tap / 4][tap % 4] = math::bits_of(weights[tap + 1]);
  return vectors;
}

}  // namespace sclpp::passes
