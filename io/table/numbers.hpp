#pragma once

#include <fast_float/fast_float.h>

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>

// A table's numbers have random signs and lengths, so a parser's time goes into mispredicted branches. The
// common short forms are read here without any such branch, and fast_float reads the rest.
namespace sclpp::io {

struct Digits {
  std::uint64_t value;
  int count;
};

/// The digits at the start of eight bytes, if `wanted`.
inline Digits leading_digits(const char* text, bool wanted = true) {
  constexpr std::uint64_t each_byte = 0x0101010101010101;
  std::uint64_t word = 0;
  std::memcpy(&word, text, sizeof word);
  word ^= each_byte * '0';
  const std::uint64_t above_nine = (word | (word + each_byte * (0x80 - 10))) & each_byte * 0x80;
  const int count = std::countr_zero(above_nine | static_cast<std::uint64_t>(!wanted)) / 8;
  // In two steps, since a shift by 64 is undefined.
  word = word << 4 * (8 - count) << 4 * (8 - count);
  word = (word * 10 + (word >> 8)) & 0x00FF00FF00FF00FF;
  word = (word * 100 + (word >> 16)) & 0x0000FFFF0000FFFF;
  return {(word * 10000 + (word >> 32)) & 0xFFFFFFFF, count};
}

/// As scan_number(), for up to 15 digits without sign or exponent, whose quotient by a power of ten is
/// correctly rounded. It reads up to `short_number_bytes`.
inline constexpr std::ptrdiff_t short_number_bytes = 25;
inline const char* scan_short_number(const char* text, char decimal_mark, double& value) {
  static constexpr auto tens = [] {
    std::array<std::int64_t, 16> powers{1};
    for (std::size_t index = 1; index < powers.size(); ++index) powers[index] = 10 * powers[index - 1];
    return powers;
  }();
  const Digits whole = leading_digits(text);
  if (whole.count == 0 || whole.count == 8) return nullptr;
  text += whole.count;
  value = static_cast<std::int32_t>(whole.value);
  if (*text == decimal_mark) {
    const Digits high = leading_digits(text + 1);
    const Digits low = leading_digits(text + 9, high.count == 8);
    const int decimals = high.count + low.count;
    if (whole.count + decimals > 15) return nullptr;
    const auto digits =
        static_cast<std::int64_t>(whole.value * tens[decimals] + high.value * tens[low.count] + low.value);
    value = static_cast<double>(digits) / static_cast<double>(tens[decimals]);
    text += 1 + decimals;
  }
  return *text == 'e' || *text == 'E' ? nullptr : text;
}

/// Reads the number at `begin`, which may be infinite or NaN, and returns its end, or null. A float is the
/// rounded double, as it is in NumPy and pandas.
template <class Real>
const char* scan_number(const char* begin, const char* end, char decimal_mark, Real& value) {
  if (begin == end) return nullptr;
  const int negative = *begin == '-' ? 1 : 0;
  begin += negative | (*begin == '+' ? 1 : 0);
  double size = 0;
  const char* after =
      end - begin >= short_number_bytes ? scan_short_number(begin, decimal_mark, size) : nullptr;
  if (after == nullptr) {
    const auto result = fast_float::from_chars_advanced(
        begin, end, size, fast_float::parse_options(fast_float::chars_format::general, decimal_mark));
    if (result.ec == std::errc::invalid_argument || *begin == '-') return nullptr;
    after = result.ptr;
  }
  value = static_cast<Real>(size * (1 - 2 * negative));
  return after;
}

/// The whole of `text` as a number.
template <class Real = float>
std::optional<Real> to_number(std::string_view text, char decimal_mark = '.') {
  Real value = 0;
  const char* end = scan_number(text.begin(), text.end(), decimal_mark, value);
  if (end == nullptr || end != text.end()) return {};
  return value;
}

}  // namespace sclpp::io
