#include "cube/envi_header.hpp"

#include <fmt/format.h>

#include "bytes/input_file.hpp"

namespace sclpp::io {
namespace {

constexpr std::size_t most_header_bytes = std::size_t{16} << 20;

/// The trimmed lines that are neither blank nor comments.
std::vector<std::string_view> lines_of(std::string_view text) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  std::vector<std::string_view> lines = split(text, "\r\n");
  std::erase_if(lines, [](std::string_view line) { return line.starts_with(';'); });
  return lines;
}

bool starts_as_envi(const std::vector<std::string_view>& lines) {
  return !lines.empty() && lower_case(lines[0].substr(0, 4)) == "envi";
}

}  // namespace

EnviHeader::EnviHeader(const std::filesystem::path& path) {
  const InputFile file(path);
  if (file.size() > most_header_bytes) fail("{} bytes are too many for an ENVI header", file.size());
  const std::string contents = file.read_up_to(0, file.size());
  const std::vector<std::string_view> lines = lines_of(contents);
  if (!starts_as_envi(lines)) fail("an ENVI header is UTF-8 text that starts with the word ENVI");

  for (std::size_t index = 0; index < lines.size(); ++index) {
    const std::size_t sign = lines[index].find('=');
    if (sign == std::string_view::npos) continue;
    const std::string_view key = trim(lines[index].substr(0, sign));
    std::string_view last = trim(lines[index].substr(sign + 1));
    if (last.empty() && index + 1 < lines.size() && lines[index + 1].starts_with('{')) last = lines[++index];
    if (!last.starts_with('{')) {
      add(key, last.substr(0, last.find(';')));
      continue;
    }
    std::string value;
    for (last.remove_prefix(1); last.find('}') == std::string_view::npos; last = lines[index]) {
      if (++index == lines.size()) fail("the braces of {} are never closed", key);
      value.append(last).push_back('\n');
    }
    add(key, value.append(last.substr(0, last.find('}'))));
  }
}

void EnviHeader::add(std::string_view key, std::string_view value) {
  value = trim(value);
  if (value.empty()) return;
  const std::string name = lower_case(fmt::to_string(fmt::join(split(key, " \t_"), " ")));
  if (fields_.emplace(name, value).first->second != value) conflicts_.insert(name);
}

std::string_view EnviHeader::text(const std::string& key) const {
  if (conflicts_.contains(key)) fail("the header gives {} twice, with different values", key);
  const auto found = fields_.find(key);
  return found == fields_.end() ? std::string_view() : found->second;
}

std::string_view EnviHeader::required(const std::string& key) const {
  if (text(key).empty()) fail("the header has no \"{}\"", key);
  return text(key);
}

bool is_envi_header(const std::filesystem::path& path) {
  std::error_code missing;
  return std::filesystem::is_regular_file(path, missing) &&
         naming_file(path, [&] { return starts_as_envi(lines_of(InputFile(path).read_up_to(0, 4096))); });
}

}  // namespace sclpp::io
