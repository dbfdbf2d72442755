#pragma once

#include <filesystem>
#include <fstream>
#include <optional>
#include <string>

namespace sclpp::detail {

/// The contents of a regular file, if it can be read.
inline std::optional<std::string> read_bytes(const std::filesystem::path& path) {
  std::error_code error;
  const auto size = std::filesystem::file_size(path, error);
  if (error) return std::nullopt;
  std::string bytes(size, '\0');
  std::ifstream file(path, std::ios::binary);
  if (!file.read(bytes.data(), static_cast<std::streamsize>(size))) return std::nullopt;
  return bytes;
}

}  // namespace sclpp::detail
