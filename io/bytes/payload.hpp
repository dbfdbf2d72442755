#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <span>

namespace sclpp::io {

/// Bytes to be written, which are made a piece at a time so that they are never all in memory.
struct Payload {
  static constexpr std::size_t piece_bytes = std::size_t{256} << 10;

  std::size_t size = 0;
  /// Returns `scratch.size()` bytes from `offset` on, in `scratch` or where they already lie. Several threads
  /// may call it at once.
  std::function<std::span<const std::byte>(std::size_t offset, std::span<std::byte> scratch)> produce;

  [[nodiscard]] std::size_t piece_count() const { return (size + piece_bytes - 1) / piece_bytes; }

  /// `scratch` has room for `piece_bytes`.
  [[nodiscard]] std::span<const std::byte> piece(std::size_t index, std::byte* scratch) const {
    const std::size_t offset = index * piece_bytes;
    return produce(offset, {scratch, std::min(piece_bytes, size - offset)});
  }
};

}  // namespace sclpp::io
