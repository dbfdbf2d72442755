#pragma once

#include <array>
#include <bit>
#include <cstdint>

namespace sclpp::passes {

/// For a struct of u32 sums.
template <class Sums>
void add_sums(Sums& total, const Sums& part, std::uint32_t weight = 1) {
  using AsWords = std::array<std::uint32_t, sizeof(Sums) / 4>;
  auto words = std::bit_cast<AsWords>(total);
  const auto added = std::bit_cast<AsWords>(part);
  for (std::size_t index = 0; index < words.size(); ++index) words[index] += weight * added[index];
  total = std::bit_cast<Sums>(words);
}

}  // namespace sclpp::passes
