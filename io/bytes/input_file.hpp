#pragma once

#include <cstddef>
#include <filesystem>
#include <span>
#include <string>

#include "sclpp/error.hpp"

namespace sclpp::io {

/// Runs `read` and puts the file's name before the message of any Error, so that readers need only give the
/// cause.
template <class Read>
decltype(auto) naming_file(const std::filesystem::path& path, Read&& read) {
  try {
    return read();
  } catch (const Error& error) {
    fail("{}: {}", path.string(), error.what());
  }
}

/// A file that several threads can read at once.
class InputFile {
 public:
  explicit InputFile(const std::filesystem::path& path);
  ~InputFile();
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;

  [[nodiscard]] std::size_t size() const { return size_; }
  /// Throws, with the expected and the found size, unless the file has `count` bytes at `offset`.
  void require(std::size_t offset, std::size_t count) const;
  void read(std::size_t offset, std::span<std::byte> bytes) const;
  /// Fewer than `count` bytes where the file ends.
  [[nodiscard]] std::string read_up_to(std::size_t offset, std::size_t count) const;

  template <class T>
  [[nodiscard]] T read_value(std::size_t offset) const {
    T value{};
    read(offset, std::as_writable_bytes(std::span(&value, 1)));
    return value;
  }

 private:
  int descriptor_;
  std::size_t size_ = 0;
};

}  // namespace sclpp::io
