#pragma once

#include <cstddef>

namespace sclpp::cube {

inline constexpr std::size_t most_bands = 4096;

/// A cube of more, as floats, goes through the stages in strips.
inline constexpr std::size_t most_strip_bytes = std::size_t{512} << 20;

}  // namespace sclpp::cube
