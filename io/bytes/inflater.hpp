#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "bytes/input_file.hpp"

struct inflate_state;

namespace sclpp::io {

/// `deflate` is the bare stream that the other two wrap in a header and a checksum.
enum class Compression : std::uint8_t { none, gzip, zlib, deflate };

bool starts_like_gzip(const InputFile& file, std::size_t offset);

/// Decompresses a file from `offset` on, in constant memory. The members of a gzip file read as one stream.
/// Throws for damaged data. A checksum is verified only when the end of its data has been read.
class Inflater {
 public:
  Inflater(const InputFile& file, std::size_t offset, Compression compression);
  ~Inflater();

  /// These return the number of bytes produced, which falls short only where the data ends.
  std::size_t read(std::span<std::byte> bytes);
  std::size_t skip(std::size_t count);

  /// Reads to the end, and throws if the file stops before the stream does.
  void finish();

 private:
  void refill();
  void start_member();
  bool start_next_member();

  const InputFile& file_;
  /// Just past the bytes that are in `input_`.
  std::size_t offset_;
  Compression compression_;
  std::vector<std::uint8_t> input_;
  std::unique_ptr<inflate_state> state_;
};

}  // namespace sclpp::io
