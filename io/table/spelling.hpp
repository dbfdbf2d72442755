#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

// Texts that look the same, though their bytes differ.
namespace sclpp::io {

/// As trim(), but no-break and zero-width spaces go too.
std::string_view trim_cell(std::string_view text);

/// Trimmed, with composed accents (NFC), and with plain spaces for no-break ones.
std::string plain_text(std::string_view text);

/// Equal for names that differ only in letter case or Unicode form, and for spellings of one number.
std::string name_key(std::string_view name);

/// The places of two texts that differ only in letter case, or in spaces, points and underscores in a word.
std::optional<std::pair<std::size_t, std::size_t>> find_near_repeat(std::span<const std::string> texts);

/// Throws if two groups are near repeats: as two, one patient would be both trained on and scored.
void check_groups(std::span<const std::string> groups);

}  // namespace sclpp::io
