#include "table/delimited_head.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "bytes/text.hpp"
#include "table/header_judge.hpp"
#include "table/spelling.hpp"
#include "table/text_pieces.hpp"

namespace sclpp::io {
namespace {

constexpr std::size_t enough_rows = 200;
constexpr std::size_t fewest_rows = 20;
constexpr std::size_t enough_cells = 20'000;

/// The first rows that are not blank, up to one with a misplaced quote that is in no title.
std::vector<CsvRow> read_rows(const InputFile& file, char& delimiter) {
  const std::size_t start = start_of_text(file);
  for (std::size_t size = std::size_t{64} << 10;; size *= 8) {
    const std::string text = file.read_up_to(0, size);
    const bool whole = text.size() < size;
    delimiter = find_delimiter(std::string_view(text).substr(start));
    std::vector<CsvRow> rows;
    std::size_t cells = 0;
    for (TextPlace place{start}; place.offset < text.size();) {
      if (!whole && place.offset + first_row(std::string_view(text).substr(place.offset)).size() + 1 >= size)
        break;
      CsvRow row = csv_row_at(text, place, delimiter);
      place = row.next;
      if (!row.sound && rows.size() >= most_title_rows) return rows;
      cells += row.fields.size();
      if (row.filled() > 0) rows.push_back(std::move(row));
      if (rows.size() == enough_rows || (rows.size() >= fewest_rows && cells > enough_cells)) return rows;
    }
    if (whole || rows.size() >= fewest_rows) return rows;
  }
}

/// The most common count, and the larger of two that tie.
template <class Count>
std::size_t usual(Rows rows, Count count) {
  std::map<std::size_t, std::size_t, std::greater<>> tally;
  for (const CsvRow& row : rows) ++tally[count(row)];
  return std::ranges::max_element(tally, {}, [](const auto& entry) { return entry.second; })->first;
}

/// R's write.table() gives the row names no cell in the header.
bool lacks_row_name_cell(const CsvRow& header, Rows below) {
  std::set<std::string_view> names;
  bool last_is_used = false;
  for (const CsvRow& row : below) {
    if (row.fields.size() != header.fields.size() + 1 || !names.insert(row.fields[0]).second) return false;
    last_is_used = last_is_used || !row.fields.back().empty();
  }
  return last_is_used;
}

bool has_number(const CsvRow& row) {
  return std::ranges::any_of(row.fields, is_number);
}

/// Whether a header comes before the first row of values. Unless `lenient`, it must be words above numbers.
bool header_follows(Rows rows, std::size_t usually_filled, bool lenient, const HeaderJudge& judge) {
  for (std::size_t index = 0; index + 1 < std::min(rows.size(), fewest_rows); ++index) {
    const CsvRow& row = rows[index];
    const bool plain = !has_number(row) && has_number(rows[index + 1]);
    if (row.filled() + 1 >= usually_filled && (plain || lenient) &&
        judge.is_header(row, rows.subspan(index + 1), 0))
      return true;
    if (row.filled() >= usually_filled && has_number(row)) break;
  }
  return false;
}

/// How many rows above the table are titles or notes: cells that do not span it.
std::size_t count_titles(Rows rows, const HeaderJudge& judge) {
  const std::size_t width = usual(rows, [](const CsvRow& row) { return row.fields.size(); });
  const std::size_t filled = usual(rows, [](const CsvRow& row) { return row.filled(); });
  std::size_t titles = 0;
  for (; titles + 1 < rows.size(); ++titles) {
    const CsvRow& row = rows[titles];
    const std::string& first =
        *std::ranges::find_if(row.fields, [](const auto& cell) { return !cell.empty(); });
    const bool lone = row.filled() == 1 && filled > 1 && !(width == 2 && row.fields[0].empty());
    const bool short_or_comment = row.filled() < rows[titles + 1].filled() || row.fields.size() < width ||
                                  first.starts_with('#') || !row.sound;
    if (!lone && !short_or_comment) break;
    if (lone && row.fields.size() < width && row.sound && judge.is_word(first)) continue;
    // Anything else might be a header without a name for the index, or a row with gaps.
    const bool narrow = 2 * row.filled() <= filled || filled == 1;
    if (!header_follows(rows.subspan(titles + 1), filled, narrow, judge)) break;
  }
  return titles;
}

void find_decimal_mark(DelimitedHead& head, Rows rows) {
  std::map<char, std::size_t> marks;
  std::set<char> proven;
  std::set<std::size_t> marked_columns;
  std::set<std::size_t> columns_of_hundreds;
  for (const CsvRow& row : rows) {
    for (std::size_t column = 0; column < row.fields.size(); ++column) {
      const std::string& cell = row.fields[column];
      const std::size_t mark = cell.find_first_of(".,");
      if (mark == std::string::npos) {
        if (cell.size() == 3 && to_number(cell) >= 100) columns_of_hundreds.insert(column);
      } else if (to_number(cell, cell[mark])) {
        ++marks[cell[mark]];
        if (!may_group_thousands(cell)) proven.insert(cell[mark]);
        if (proven.empty()) marked_columns.insert(column);
      }
    }
  }
  const bool semicolons = head.delimiter == ';';
  if (!marks.empty())
    head.decimal_mark = (semicolons || proven.contains(',')) && marks[','] > marks['.'] ? ',' : '.';
  // Between tabs, three decimals are usual, but not beside 987.
  const auto has_hundreds = [&](std::size_t column) { return columns_of_hundreds.contains(column); };
  head.mark_in_doubt =
      proven.empty() &&
      (semicolons || (head.delimiter == '\t' && std::ranges::any_of(marked_columns, has_hundreds)));
}

void name_columns(DelimitedHead& head, const CsvRow& header, Rows body, std::size_t shift) {
  head.columns.named = true;
  std::vector<std::string>& names = head.columns.names;
  names.assign(shift, "");
  for (const std::string& cell : header.fields) names.push_back(plain_text(to_utf8(cell)));
  // NumPy writes its header as a comment.
  if (names[0].starts_with("# ")) names[0] = trim(names[0].substr(1));

  bool first = true;
  for (std::size_t column = 0; column < names.size(); ++column) {
    const bool unused = std::ranges::all_of(body, [&](const CsvRow& row) { return row.at(column).empty(); });
    head.blank.push_back(names[column].empty() && unused);
    if (head.blank.back()) continue;
    // pandas calls an index so once it has read it back.
    if (first && (names[column].empty() || names[column].starts_with("Unnamed: 0"))) {
      names[column].clear();
      continue;
    }
    first = false;
    if (names[column].empty()) names[column] = fmt::format("column {}", column + 1);
  }
  while (head.blank.back()) {
    head.blank.pop_back();
    names.pop_back();
  }
}

void number_columns(DelimitedHead& head, Rows body) {
  std::size_t width = body[0].fields.size();
  while (std::ranges::all_of(body, [&](const CsvRow& row) { return row.at(width - 1).empty(); })) --width;
  head.columns = numbered_columns(width);
  head.blank.resize(width);
}

}  // namespace

LineError header_in_doubt(std::size_t line, std::string_view cause) {
  return {line,
          fmt::format("{}, so it may be a header or a row of values; give --header-row yes or no", cause)};
}

DelimitedHead read_head(const InputFile& file, const TableReadOptions& options, Wanted wanted) {
  DelimitedHead head;
  const std::vector<CsvRow> all = read_rows(file, head.delimiter);
  if (all.empty()) throw LineError(1, "the table is empty");
  const HeaderJudge judge(options);
  const std::size_t titles = count_titles(all, judge);
  const CsvRow& first = all[titles];
  Rows body = Rows(all).subspan(titles + 1);
  for (const CsvRow& row : Rows(all).subspan(titles)) {
    if (!row.sound) throw LineError(row.line, misplaced_quote);
  }
  const std::size_t shift = lacks_row_name_cell(first, body) ? 1 : 0;
  // A lone column of labels is judged by its length instead.
  const bool lone = !wanted.features && first.fields.size() + shift == 1;
  const bool has_header = !lone && options.header.value_or(judge.is_header(first, body, shift));
  if (has_header) {
    if (body.empty()) throw LineError(first.line, "the table has a header but no rows");
    name_columns(head, first, body, shift);
    head.body = first.next;
  } else {
    const auto is_word = [&](const std::string& cell) { return judge.is_word(cell); };
    if (!options.header && wanted.features && std::ranges::none_of(first.fields, is_word) &&
        is_alone_in_order(first, body))
      throw header_in_doubt(first.line, "only this row has its numbers in order");
    body = Rows(all).subspan(titles);
    number_columns(head, body);
    head.body = titles > 0 ? all[titles - 1].next : TextPlace{start_of_text(file)};
  }
  head.first_line = first.line;
  if (options.decimal_comma) {
    head.decimal_mark = *options.decimal_comma ? ',' : '.';
  } else {
    find_decimal_mark(head, body);
  }
  if (titles > 0) head.notes.push_back(fmt::format("the table starts on line {}, below a title", first.line));
  if (has_header && !options.header && options.like == nullptr && has_number(first))
    head.notes.push_back(
        fmt::format("line {} is taken for the header; if it is not, give --header-row no", first.line));
  return head;
}

}  // namespace sclpp::io
