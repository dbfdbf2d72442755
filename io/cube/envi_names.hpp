#pragma once

#include <filesystem>
#include <optional>

// Which header goes with which data: `scan.img.hdr`, if there is one, goes with `scan.img`; else `scan.hdr`
// does.
namespace sclpp::io {

struct EnviNames {
  std::filesystem::path header;
  std::filesystem::path data;
};

std::optional<std::filesystem::path> find_envi_header(const std::filesystem::path& data);

/// Of several files that the header could describe, the one of `bytes` bytes. Throws unless there is one.
std::filesystem::path find_envi_data(const std::filesystem::path& header, std::size_t bytes);

/// From the name of either. The header of other data is replaced only if `path` names it.
EnviNames envi_output_names(const std::filesystem::path& path);

}  // namespace sclpp::io
