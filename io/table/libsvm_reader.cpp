#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "bytes/text.hpp"
#include "sclpp/host_memory.hpp"
#include "sclpp/parallel.hpp"
#include "table/formats.hpp"
#include "table/text_pieces.hpp"

namespace sclpp::io {
namespace {

constexpr std::uint32_t highest_index = 1 << 20;

struct Entry {
  std::uint32_t index;
  float value;
};

struct SparseRows {
  std::vector<Entry> entries;
  std::vector<std::size_t> row_ends;
  TextCollector labels;
  std::uint32_t lowest = highest_index;
  std::uint32_t highest = 0;
};

bool is_blank(char letter) {
  return letter == ' ' || letter == '\t';
}

/// Removes the next word from `line`. A comment ends the line.
std::string_view take_word(std::string_view& line) {
  const char* begin = std::find_if_not(line.begin(), line.end(), is_blank);
  const char* end =
      std::find_if(begin, line.end(), [](char letter) { return is_blank(letter) || letter == '#'; });
  line = {end, line.end()};
  return {begin, end};
}

std::optional<Entry> to_entry(std::string_view word) {
  Entry entry{};
  const auto result = std::from_chars(word.begin(), word.end(), entry.index);
  if (result.ec == std::errc::invalid_argument || result.ptr == word.end() || *result.ptr != ':') return {};
  if (result.ec != std::errc{}) entry.index = UINT32_MAX;
  const std::optional<float> value = to_number({result.ptr + 1, word.end()});
  if (!value) return {};
  entry.value = *value;
  return entry;
}

/// Throws the cause alone.
void parse_row(std::string_view line, const TableReadOptions& options, bool labelled, SparseRows& rows) {
  std::string_view word = take_word(line);
  if (word.empty()) return;
  if (word.find(':') == std::string_view::npos) {
    if (word.find(',') != std::string_view::npos)
      fail("{} is several labels, but a row has one", quote(word));
    rows.labels.add(rows.row_ends.size(), word);
    word = take_word(line);
  } else if (labelled) {
    fail("the row has no label");
  }
  const std::size_t base = options.like != nullptr ? options.like->layout.index_base.value_or(0) : 0;
  const std::size_t first = rows.entries.size();
  for (; !word.empty(); word = take_word(line)) {
    if (word.starts_with("qid:")) continue;
    const std::optional<Entry> entry = to_entry(word);
    if (!entry) fail("{} is not an index, a colon and a number", quote(word));
    if (entry->index > highest_index)
      fail("{}: the index is past the limit of {}", quote(word), highest_index);
    if (entry->index < base) fail("{}: in training, indices started at {}", quote(word), base);
    if (std::isinf(entry->value)) fail("{}: the value is infinite as a 32-bit float", quote(word));
    rows.entries.push_back(*entry);
  }
  rows.row_ends.push_back(rows.entries.size());
  const std::span entries = std::span(rows.entries).subspan(first);
  if (entries.empty()) return;
  if (std::ranges::adjacent_find(entries, std::greater_equal{}, &Entry::index) != entries.end()) {
    std::ranges::sort(entries, {}, &Entry::index);
    const auto repeat = std::ranges::adjacent_find(entries, {}, &Entry::index);
    if (repeat != entries.end()) fail("index {} appears twice", repeat->index);
  }
  rows.lowest = std::min(rows.lowest, entries.front().index);
  rows.highest = std::max(rows.highest, entries.back().index);
}

/// Calls `visit` with each line of `text`, until it returns false.
template <class Visit>
void for_each_line(std::string_view text, Visit visit) {
  for (const char* begin = text.begin(); begin < text.end();) {
    const char* end = std::find_if(begin, text.end(), is_line_end);
    if (!visit(std::string_view(begin, end)) || end == text.end()) return;
    begin = end + 1;
  }
}

void check_fits_in_memory(std::size_t rows, std::size_t width) {
  const auto memory = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  if (rows * width * sizeof(float) > memory / 2) {
    fail("{} rows of {} features take {} MiB with their zeros, over half of this machine's memory", rows,
         width, rows * width * sizeof(float) >> 20);
  }
}

}  // namespace

bool starts_as_libsvm(const InputFile& file) {
  bool found = false;
  for_each_line(file.read_up_to(0, 4096), [&](std::string_view line) {
    const std::string_view first = take_word(line);
    const std::string_view second = take_word(line);
    // A label alone is a row of zeros.
    found = to_entry(first) || to_entry(second) || second.starts_with("qid:");
    return !found && second.empty();
  });
  return found;
}

TableFile read_libsvm(const InputFile& file, const TableReadOptions& options, Wanted wanted) {
  if (wanted.labels && !options.label.empty())
    fail("LIBSVM text has its labels first, so it takes no --label");
  const std::vector<TextPiece> pieces = cut_into_pieces(file, start_of_text(file), 1, false, options.threads);
  std::vector<SparseRows> parts(pieces.size());
  parse_pieces(file, pieces, options.threads, [&](std::size_t index, std::string_view text) {
    SparseRows rows;
    rows.entries.reserve(std::ranges::count(text, ':'));
    for_each_line(text, [&](std::string_view line) {
      try {
        parse_row(line, options, wanted.labels, rows);
      } catch (const Error& error) {
        throw LineError(pieces[index].first_line + count_line_ends({text.data(), line.data()}), error.what());
      }
      return true;
    });
    parts[index] = std::move(rows);
  });

  SparseRows all;
  std::vector<std::size_t> first_rows{0};
  for (const SparseRows& part : parts) {
    all.labels.append(part.labels, first_rows.back());
    all.lowest = std::min(all.lowest, part.lowest);
    all.highest = std::max(all.highest, part.highest);
    first_rows.push_back(first_rows.back() + part.row_ends.size());
  }
  const std::size_t rows = first_rows.back();
  if (rows == 0) throw LineError(1, "the table is empty");
  std::size_t base = std::min(all.lowest, 1U);
  std::size_t width = all.highest + 1 - base;
  if (const Schema* like = options.like) {
    base = like->layout.index_base.value_or(base);
    width = like->layout.index_base ? like->layout.header.size() : like->columns.size();
    if (!like->layout.index_base && all.highest >= base + width)
      fail("there is an index {}, but training had {} features", all.highest, width);
  }
  check_fits_in_memory(rows, width);

  const auto values = allocate_host<float>(rows * width);
  parallel_for(parts.size(), options.threads, [&](std::size_t index, int) {
    const SparseRows part = std::move(parts[index]);
    float* row = values.get() + first_rows[index] * width;
    std::size_t at = 0;
    for (const std::size_t end : part.row_ends) {
      std::fill_n(row, width, 0.0F);
      for (; at < end; ++at) {
        if (const Entry entry = part.entries[at]; entry.index < base + width)
          row[entry.index - base] = entry.value;
      }
      row += width;
    }
  });

  SourceColumns source = numbered_columns(width, base);
  source.indexed = true;
  TableFile result =
      table_of_matrix({rows, width, ElementType::f32, values}, source, options, {.labels = false});
  result.format = "LIBSVM";
  result.table.schema.layout.index_base = base;
  if (wanted.labels) result.table.labels = std::move(all.labels).finish("label", rows);
  if (all.highest >= base + width)
    result.notes.push_back(
        fmt::format("indices above {} were not trained on, and are ignored", base + width - 1));
  return result;
}

}  // namespace sclpp::io
