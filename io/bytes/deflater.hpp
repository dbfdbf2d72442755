#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

namespace sclpp::io {

/// Fast compression, for one thread. Each result is valid until the next call.
class Deflater {
 public:
  /// Ends a stream of pieces.
  static constexpr std::string_view final_block{"\x03\0", 2};

  /// Bare deflate blocks that end on a byte boundary, so that the pieces of several threads can be joined.
  std::span<const std::byte> piece(std::span<const std::byte> plain) { return compress(plain, false); }
  /// A whole zlib stream.
  std::span<const std::byte> stream(std::span<const std::byte> plain) { return compress(plain, true); }

 private:
  std::span<const std::byte> compress(std::span<const std::byte> plain, bool whole);

  std::shared_ptr<std::uint8_t[]> tables_;
  std::shared_ptr<std::byte[]> output_;
  std::size_t room_ = 0;
};

}  // namespace sclpp::io
