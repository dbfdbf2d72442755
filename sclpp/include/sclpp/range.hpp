#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <type_traits>

#include "sclpp/error.hpp"

namespace sclpp {

namespace detail {

template <std::integral T>
size_t to_size(T count) {
  if constexpr (std::is_signed_v<T>) {
    if (count < 0) fail("a size cannot be negative: {}", static_cast<long long>(count));
  }
  return static_cast<size_t>(count);
}

}  // namespace detail

/// The number of work items along one to three axes: `n`, `{width, height}` or `{width, height, depth}`.
struct Range {
  template <std::integral... Counts>
  Range(Counts... counts) : axes(sizeof...(Counts)) {
    static_assert(sizeof...(Counts) >= 1 && sizeof...(Counts) <= 3, "a range has one to three axes");
    size_t axis = 0;
    ((size[axis++] = detail::to_size(counts)), ...);
  }

  [[nodiscard]] size_t items() const { return size[0] * size[1] * size[2]; }
  [[nodiscard]] bool empty() const { return size[0] == 0 || size[1] == 0 || size[2] == 0; }

  std::array<size_t, 3> size{1, 1, 1};
  unsigned axes;
};

/// The size of a work group, such as `Group{16, 16}`; axes left out are 1. `Group{}` lets the driver choose.
struct Group {
  Group() = default;
  explicit Group(size_t x, size_t y = 1, size_t z = 1) : size{x, y, z}, given(true) {}

  [[nodiscard]] size_t items() const { return size[0] * size[1] * size[2]; }

  std::array<size_t, 3> size{1, 1, 1};
  bool given = false;
};

}  // namespace sclpp
