#include "openmp/sorting_network.hpp"

#include <array>
#include <bit>
#include <vector>

namespace sclpp::openmp {
namespace {

std::vector<Comparator> merge_exchange(std::size_t count) {
  std::vector<Comparator> network;
  const std::size_t top = std::bit_ceil(count) / 2;
  for (std::size_t bit = top; bit > 0; bit /= 2) {
    for (std::size_t reach = 2 * top; reach > bit; reach /= 2) {
      const bool opening = reach == 2 * top;
      const std::size_t distance = opening ? bit : reach - bit;
      for (std::size_t first = 0; first + distance < count; ++first) {
        if (((first & bit) == 0) == opening) {
          network.push_back({static_cast<std::uint8_t>(first), static_cast<std::uint8_t>(first + distance)});
        }
      }
    }
  }
  return network;
}

}  // namespace

std::span<const Comparator> sorting_network(std::size_t count) {
  static const auto networks = [] {
    std::array<std::vector<Comparator>, largest_network + 1> all;
    for (std::size_t size = 0; size < all.size(); ++size) all[size] = merge_exchange(size);
    return all;
  }();
  return networks[count];
}

}  // namespace sclpp::openmp
