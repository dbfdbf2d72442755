#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace sclpp {

struct Colour {
  std::uint8_t red = 0;
  std::uint8_t green = 0;
  std::uint8_t blue = 0;

  bool operator==(const Colour&) const = default;
};

/// 8-bit RGBA, top row first, without padding.
struct Picture {
  std::size_t width = 0;
  std::size_t height = 0;
  std::vector<std::uint8_t> rgba;
};

}  // namespace sclpp
