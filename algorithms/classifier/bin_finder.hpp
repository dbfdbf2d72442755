#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace sclpp {

/// math::bin_of() for many values at a time.
class BinFinder {
 public:
  /// Lists of values and of bins need room for a multiple of this many.
  static constexpr std::size_t multiple = 16;

  BinFinder() = default;
  explicit BinFinder(std::span<const float> thresholds);

  void find(const float* values, std::size_t count, std::int32_t* bins) const;

 private:
  /// A search tree with infinite thresholds past the last. The level of n of them starts at index n.
  std::vector<float> tree_;
  std::size_t leaves_ = 1;
};

}  // namespace sclpp
