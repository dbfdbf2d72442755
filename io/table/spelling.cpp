#include "table/spelling.hpp"

#include <unicode/bytestream.h>
#include <unicode/normalizer2.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "bytes/text.hpp"
#include "table/cells.hpp"

namespace sclpp::io {
namespace {

constexpr std::string_view no_break_space = "\u00a0";

bool is_ascii(char letter) {
  return static_cast<unsigned char>(letter) < 0x80;
}

/// Bytes that are not UTF-8 stay as they are.
std::string normalised(std::string_view text, const icu::Normalizer2* (*form)(UErrorCode&)) {
  UErrorCode status = U_ZERO_ERROR;
  std::string result;
  icu::StringByteSink<std::string> sink(&result);
  if (const icu::Normalizer2* normaliser = form(status))
    normaliser->normalizeUTF8(0, text, sink, nullptr, status);
  if (status > U_ZERO_ERROR) fail("cannot normalise {}: {}", quote(text), u_errorName(status));
  return result;
}

std::string folded(std::string_view text) {
  return std::ranges::all_of(text, is_ascii) ? lower_case(text)
                                             : normalised(text, icu::Normalizer2::getNFKCCasefoldInstance);
}

}  // namespace

std::string_view trim_cell(std::string_view text) {
  static constexpr std::array<std::string_view, 5> spaces{no_break_space, "\u200b", "\u202f", "\u3000",
                                                          "\ufeff"};
  for (std::size_t before = 0; before != text.size();) {
    text = trim(text);
    if (text.empty() || (is_ascii(text.front()) && is_ascii(text.back()))) break;
    before = text.size();
    for (const std::string_view space : spaces) {
      if (text.starts_with(space)) text.remove_prefix(space.size());
      if (text.ends_with(space)) text.remove_suffix(space.size());
    }
  }
  return text;
}

std::string plain_text(std::string_view text) {
  text = trim_cell(text);
  if (std::ranges::all_of(text, is_ascii)) return std::string(text);
  std::string spaced;
  for (const char letter : text) {
    spaced += letter;
    if (spaced.ends_with(no_break_space)) spaced.replace(spaced.size() - no_break_space.size(), 2, " ");
  }
  return normalised(spaced, icu::Normalizer2::getNFCInstance);
}

std::string name_key(std::string_view name) {
  // A double cannot tell longer ids apart.
  const std::optional<double> number = to_any_number(name);
  return number && std::abs(*number) < 0x1p53 ? fmt::format("{}", *number) : folded(name);
}

std::optional<std::pair<std::size_t, std::size_t>> find_near_repeat(std::span<const std::string> texts) {
  std::unordered_map<std::string, std::size_t> seen;
  for (std::size_t index = 0; index < texts.size(); ++index) {
    std::string key;
    for (const char letter : folded(texts[index])) {
      const bool in_word = !key.empty() && key.back() >= 'a' && key.back() <= 'z';
      if (!in_word || (letter != ' ' && letter != '.' && letter != '_')) key += letter;
    }
    if (const auto [other, added] = seen.emplace(key, index); !added) return {{other->second, index}};
  }
  return {};
}

void check_groups(std::span<const std::string> groups) {
  if (const auto alike = find_near_repeat(groups)) {
    fail("the groups {} and {} look like one; spell them alike, or else tell them further apart",
         quote(groups[alike->first]), quote(groups[alike->second]));
  }
}

}  // namespace sclpp::io
