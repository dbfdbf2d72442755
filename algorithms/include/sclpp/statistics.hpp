#pragma once

#include <cstddef>
#include <span>

#include "sclpp/element_type.hpp"

namespace sclpp {

/// Of the finite values. With none, `min` and `max` are NaN.
struct Statistics {
  std::size_t count = 0;
  double min = 0;
  double max = 0;
  double sum = 0;

  /// Those of `value * slope + intercept`.
  [[nodiscard]] Statistics scaled(double slope, double intercept) const;
};

Statistics merged(std::span<const Statistics> parts);

/// The result does not depend on `threads`.
Statistics statistics_of(const void* values, ElementType type, std::size_t count, int threads = 0);

}  // namespace sclpp
