#include "cube/envi_names.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cube/envi_header.hpp"
#include "sclpp/io/cube_file.hpp"

namespace sclpp::io {
namespace {

namespace fs = std::filesystem;

constexpr std::array<std::string_view, 10> data_extensions{".img", ".dat", ".raw",  ".bsq",  ".bil",
                                                           ".bip", ".bin", ".cube", ".envi", ".sli"};

bool has_data_extension(const fs::path& path) {
  return std::ranges::count(data_extensions, lower_case(path.extension().native())) > 0;
}

/// The regular file `stem` + `extension`, with the extension in lower or upper case.
std::optional<fs::path> existing(const fs::path& stem, std::string_view extension) {
  std::string upper(extension);
  for (char& letter : upper) letter = std::toupper(letter, std::locale::classic());
  for (const std::string_view ending : {extension, std::string_view(upper)}) {
    const fs::path path = fs::path(stem) += ending;
    std::error_code missing;
    if (fs::is_regular_file(path, missing)) return path;
  }
  return {};
}

fs::path without_extension(fs::path path) {
  return path.replace_extension();
}

/// The files that this header would describe.
std::vector<std::string> data_of(const fs::path& header) {
  const fs::path stem = without_extension(header);
  std::vector<std::string> found;
  if (existing(stem, "")) found.push_back(stem);
  for (const std::string_view extension : data_extensions) {
    const auto data = existing(stem, extension);
    if (data && !existing(*data, ".hdr")) found.push_back(*data);
  }
  return found;
}

}  // namespace

std::optional<fs::path> find_envi_header(const fs::path& data) {
  const auto own = existing(data, ".hdr");
  return own ? own : existing(without_extension(data), ".hdr");
}

fs::path find_envi_data(const fs::path& header, std::size_t bytes) {
  const std::vector<std::string> found = data_of(header);
  if (found.empty()) {
    fail("there is no data file {}, with no extension or with one of {}", without_extension(header).string(),
         fmt::join(data_extensions, " "));
  }
  std::vector<std::string> fitting = found;
  if (found.size() > 1)
    std::erase_if(fitting, [&](const auto& data) { return fs::file_size(data) != bytes; });
  if (fitting.size() != 1) fail("the data could be {}; give its name", fmt::join(found, " or "));
  return fitting[0];
}

EnviNames envi_output_names(const fs::path& path) {
  const fs::path stem = without_extension(path);
  if (has_extension(path, ".hdr")) {
    const std::vector<std::string> described = data_of(path);
    if (described.size() == 1 && fs::exists(path)) return {path, described[0]};
    const fs::path data = has_data_extension(stem) ? stem : fs::path(stem) += ".img";
    if (fs::exists(data) || !described.empty())
      fail("{}: this could replace other data; give the name of the data to write", path.string());
    return {path, data};
  }
  const std::optional<fs::path> header = find_envi_header(path);
  if (header && without_extension(*header) == path) return {*header, path};
  const fs::path shared = header.value_or(fs::path(stem) += ".hdr");
  const std::vector<std::string> described = data_of(shared);
  const bool is_free = described == std::vector{path.string()} || (described.empty() && !header);
  return {is_free ? shared : fs::path(path) += ".hdr", path};
}

bool is_envi_file(const fs::path& path) {
  if (has_extension(path, ".hdr")) return is_envi_header(path);
  const auto header = has_data_extension(path) ? find_envi_header(path) : existing(path, ".hdr");
  return header && is_envi_header(*header) && !has_extension(path, ".tif");
}

}  // namespace sclpp::io
