#include "sclpp/io/csv.hpp"

#include <csv.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <fstream>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include "bytes/text.hpp"
#include "table/spelling.hpp"
#include "table/text_pieces.hpp"

namespace sclpp::io {
namespace {

constexpr std::size_t chunk_bytes = std::size_t{256} << 10;
constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";

/// A row's fields, joined, and where each ends. Both have room for all, since nothing may throw in libcsv.
struct Fields {
  std::string text;
  std::vector<std::size_t> ends;

  static void add(void* data, std::size_t size, void* self) {
    Fields& fields = *static_cast<Fields*>(self);
    fields.ends.push_back(fields.text.append(static_cast<const char*>(data), size).size());
  }
};

}  // namespace

char find_delimiter(std::string_view sample) {
  constexpr std::string_view candidates = "\t;,";
  std::array<std::size_t, candidates.size()> lines{};
  std::array<bool, candidates.size()> seen{};
  QuoteState quotes;
  for (const char letter : sample) {
    if (quotes.step(letter)) continue;
    if (letter == '\n' || letter == '\r') seen = {};
    const std::size_t index = candidates.find(letter);
    if (index != std::string_view::npos && !std::exchange(seen[index], true)) ++lines[index];
  }
  const auto* most = std::max_element(lines.begin(), lines.end());
  return *most == 0 ? ',' : candidates[most - lines.begin()];
}

std::string_view CsvRow::at(std::size_t column) const {
  return column < fields.size() ? std::string_view(fields[column]) : std::string_view();
}

std::size_t CsvRow::filled() const {
  return fields.size() - std::ranges::count(fields, "");
}

void CsvRow::check(std::size_t width) const {
  if (!sound) fail("{}", misplaced_quote);
  for (std::size_t column = width; column < fields.size(); ++column) {
    if (!fields[column].empty()) fail("the row has {} fields, but the header has {}", fields.size(), width);
  }
}

bool parse_csv_row(std::string_view row, char delimiter,
                   const std::function<void(std::span<const std::string_view>)>& on_row) {
  Fields found;
  found.text.reserve(row.size());
  found.ends.reserve(std::ranges::count(row, delimiter) + count_line_ends(row) + 1);
  csv_parser parser{};
  csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI);
  csv_set_delim(&parser, delimiter);
  const bool sound = csv_parse(&parser, row.data(), row.size(), Fields::add, nullptr, &found) == row.size() &&
                     csv_fini(&parser, Fields::add, nullptr, &found) == 0;
  csv_free(&parser);
  if (!sound || found.text.empty()) return sound;
  std::vector<std::string_view> fields;
  fields.reserve(found.ends.size());
  std::size_t begin = 0;
  for (const std::size_t end : found.ends) {
    fields.emplace_back(found.text.data() + begin, end - begin);
    begin = end;
  }
  on_row(fields);
  return true;
}

CsvRow csv_row_at(std::string_view text, TextPlace place, char delimiter) {
  std::string_view own = first_row(text.substr(place.offset));
  CsvRow row{{}, place.line};
  row.sound = parse_csv_row(own, delimiter, [&](std::span<const std::string_view> fields) {
    for (const std::string_view field : fields) row.fields.emplace_back(trim_cell(field));
  });
  if (!row.sound) {
    own = own.substr(0, own.find_first_of("\r\n"));
    for (const std::string_view field : split(own, {&delimiter, 1})) row.fields.emplace_back(field);
  }
  const std::size_t end = place.offset + own.size();
  row.next = {std::min(text.size(), end + (text.substr(end).starts_with("\r\n") ? 2 : 1)),
              place.line + count_line_ends(own) + 1};
  return row;
}

std::vector<CsvRow> read_csv(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  std::string text;
  for (std::string chunk(chunk_bytes, '\0'); !file.eof();) {
    file.read(chunk.data(), std::ssize(chunk));
    if (file.fail() && !file.eof())
      fail("{}: cannot read: {}", path.string(), std::generic_category().message(errno));
    text.append(chunk, 0, file.gcount());
    if (text.find('\0', text.size() - file.gcount()) != std::string::npos)
      fail("{}: not text; save it as CSV in UTF-8", path.string());
  }
  if (text.starts_with(byte_order_mark)) text.erase(0, byte_order_mark.size());
  const char delimiter = find_delimiter(text);
  std::vector<CsvRow> rows;
  for (TextPlace place; place.offset < text.size();) {
    CsvRow row = csv_row_at(text, place, delimiter);
    place = row.next;
    if (row.filled() > 0) rows.push_back(std::move(row));
    if (rows.size() > most_title_rows && !rows.back().sound) break;
  }
  return rows;
}

}  // namespace sclpp::io
