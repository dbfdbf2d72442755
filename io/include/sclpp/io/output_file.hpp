#pragma once

#include <cstddef>
#include <filesystem>
#include <span>
#include <string_view>

namespace sclpp::io {

/// Throws Error if `path` is a folder, or if its folder is missing or cannot be written to.
void check_output(const std::filesystem::path& path);

/// A file that appears whole or not at all. It is written under a temporary name beside the target, which
/// commit() replaces; without a commit nothing is left behind. Each write is a system call, so write large
/// pieces. Every failure throws Error.
class OutputFile {
 public:
  explicit OutputFile(std::filesystem::path path);
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  void write(std::span<const std::byte> bytes);
  void write(std::string_view text) { write(std::as_bytes(std::span(text))); }
  void commit();

  /// For a library that seeks in the file and writes it itself.
  [[nodiscard]] int descriptor() const { return descriptor_; }

 private:
  std::filesystem::path path_;
  std::filesystem::path target_;
  /// Empty once committed, and for a device or a pipe, which is written to directly.
  std::filesystem::path temporary_;
  int descriptor_ = -1;
  /// Where the file system allows, the file has no name until commit(), so a killed process leaves nothing
  /// either.
  bool unnamed_ = false;
};

}  // namespace sclpp::io
