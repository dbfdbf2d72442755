#pragma once

#include <cstdint>
#include <span>

namespace sclpp::openmp {

inline constexpr std::size_t largest_network = 128;

/// Puts the smaller of two items first.
struct Comparator {
  std::uint8_t first;
  std::uint8_t second;
};

/// Batcher's merge exchange for `count` items.
std::span<const Comparator> sorting_network(std::size_t count);

}  // namespace sclpp::openmp
