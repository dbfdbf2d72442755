#pragma once

#include <memory>
#include <vector>

#include "classifier/quantiles.hpp"
#include "sclpp/samples.hpp"

namespace sclpp::forest {

/// Samples with each value replaced by the number of its bin. A missing value gets the number after the last.
struct Coding {
  /// With `exact`, each distinct value is a bin. Otherwise a feature has at most 256 codes.
  Coding(const Samples& samples, bool exact, int threads);

  std::vector<Bins> bins;
  /// NO_MISSING_CODE for a feature without missing values.
  std::vector<std::uint32_t> missing_codes;
  std::uint32_t most_codes = 1;
  /// Row after row: bytes if `most_codes` is at most 256, else 32-bit words.
  std::shared_ptr<const void> codes;
  std::size_t bytes = 0;
};

}  // namespace sclpp::forest
