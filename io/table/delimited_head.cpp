#include "table/delimited_head.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "bytes/text.hpp"
#include "sclpp/io/csv.hpp"
#include "table/text_pieces.hpp"

namespace sclpp::io {
namespace {

constexpr std::size_t enough_rows = 200;
constexpr std::size_t fewest_rows = 20;
constexpr std::size_t enough_cells = 20'000;

struct Row {
  std::vector<std::string> cells;
  std::size_t offset = 0;
  std::size_t line = 0;

  [[nodiscard]] std::string_view at(std::size_t column) const {
    return column < cells.size() ? std::string_view(cells[column]) : std::string_view();
  }
  [[nodiscard]] std::size_t filled() const { return cells.size() - std::ranges::count(cells, ""); }
};

using Rows = std::span<const Row>;

/// The first rows that are not blank, up to one with a misplaced quote, which the parser will report.
std::vector<Row> read_rows(const InputFile& file, char& delimiter) {
  const std::size_t start = start_of_text(file);
  for (std::size_t size = std::size_t{64} << 10;; size *= 8) {
    const std::string text = file.read_up_to(start, size);
    const bool whole = text.size() < size;
    delimiter = find_delimiter(text);
    std::vector<Row> rows;
    std::size_t cells = 0;
    for (std::size_t at = 0, line = 1; at < text.size();) {
      const std::string_view row = first_row(std::string_view(text).substr(at));
      if (!whole && at + row.size() + 1 >= text.size()) break;
      const bool sound = parse_csv(row, delimiter, [&](const CsvRow& parsed) {
        rows.push_back({{}, start + at, line});
        for (const std::string_view field : parsed.fields) rows.back().cells.emplace_back(trim(field));
        cells += parsed.fields.size();
        if (rows.back().filled() == 0) rows.pop_back();
      });
      if (!sound && rows.size() < fewest_rows) throw LineError(line, "a quote is misplaced or never closed");
      if (!sound || rows.size() == enough_rows || (rows.size() >= fewest_rows && cells > enough_cells))
        return rows;
      line += count_line_ends(row) + 1;
      at += row.size() + (text.compare(at + row.size(), 2, "\r\n") == 0 ? 2 : 1);
    }
    if (whole || rows.size() >= fewest_rows) return rows;
  }
}

/// The most common count, and the larger of two that tie.
template <class Count>
std::size_t usual(Rows rows, Count count) {
  std::map<std::size_t, std::size_t, std::greater<>> tally;
  for (const Row& row : rows) ++tally[count(row)];
  return std::ranges::max_element(tally, {}, [](const auto& entry) { return entry.second; })->first;
}

bool is_number(std::string_view cell) {
  return to_any_number(cell) || to_truth_value(cell);
}

bool counts_from_zero(const std::vector<double>& numbers) {
  double next = 0;
  return std::ranges::all_of(numbers, [&](double number) { return number == next++; });
}

/// Tells a row of names from a row of values by the rows below it.
class HeaderJudge {
 public:
  explicit HeaderJudge(const TableReadOptions& options)
      : options_(options),
        missing_(options.like && !options.missing ? options.like->layout.missing : options.missing) {}

  [[nodiscard]] bool is_word(std::string_view cell) const {
    return !missing_.contains(cell) && !is_number(cell);
  }

  /// `shift` is 1 if the rows below start with a row name for which `row` has no cell.
  [[nodiscard]] bool is_header(const Row& row, Rows below, std::size_t shift) const {
    if (const std::optional<bool> known = by_what_is_expected(row)) return *known;
    std::vector<double> numbers;
    std::map<Below, std::size_t> words;
    bool may_be_mistyped = false;
    for (std::size_t column = 0; column < row.cells.size(); ++column) {
      const std::string& cell = row.cells[column];
      if (is_word(cell)) {
        ++words[what_lies_below(cell, below, column + shift)];
        may_be_mistyped = may_be_mistyped || starts_as_number(cell);
      } else if (is_number(cell)) {
        numbers.push_back(to_any_number(cell).value_or(0));
      }
    }
    if (numbers.empty() && 2 * (words[Below::classes] + words[Below::other_words]) > row.filled())
      return true;
    if (words[Below::numbers] >= std::max<std::size_t>(numbers.size(), 1) &&
        (numbers.empty() || !may_be_mistyped))
      return true;
    if (numbers.empty() || may_be_mistyped || words[Below::itself] > 0) return false;

    // Numbers can be names too: wavelengths or years in order, or the 0, 1, 2 of pandas.
    // Beside a word that heads a column of numbers, any are.
    if (words[Below::numbers] > 0) return true;
    const bool has_name = words[Below::classes] > 0;
    if (counts_from_zero(numbers)) {
      const bool has_index = row.cells[0].empty() && !below.empty() && below[0].cells[0] == "0";
      return has_index || numbers.size() + (has_name ? 1 : 0) >= 3;
    }
    return has_name && numbers.size() >= 3 &&
           (std::ranges::adjacent_find(numbers, std::greater_equal{}) == numbers.end() ||
            std::ranges::adjacent_find(numbers, std::less_equal{}) == numbers.end());
  }

 private:
  /// `classes` are words that recur.
  enum class Below : std::uint8_t { itself, numbers, classes, other_words };

  [[nodiscard]] Below what_lies_below(std::string_view word, Rows below, std::size_t column) const {
    std::set<std::string_view> words;
    std::size_t values = 0;
    std::size_t numbers = 0;
    for (const Row& row : below) {
      const std::string_view cell = row.at(column);
      if (missing_.contains(cell)) continue;
      ++values;
      if (is_number(cell)) {
        ++numbers;
      } else {
        words.insert(cell);
      }
    }
    if (words.contains(word)) return Below::itself;
    if (2 * numbers > values) return Below::numbers;
    return !words.empty() && 2 * words.size() <= values ? Below::classes : Below::other_words;
  }

  [[nodiscard]] std::optional<bool> by_what_is_expected(const Row& row) const {
    const std::set<std::string_view> cells(row.cells.begin(), row.cells.end());
    const auto has_word = [&](const std::string& text) { return is_word(text) && cells.contains(text); };
    if (has_word(options_.label) || has_word(options_.group)) return true;
    if (options_.like == nullptr) return {};
    const std::vector<Column>& columns = options_.like->columns;
    const auto is_named = [&](const Column& column) { return cells.contains(column.name); };
    if (options_.like->named && std::ranges::all_of(columns, is_named)) return true;
    for (const Column& column : columns) {
      if (options_.like->named && has_word(column.name)) return true;
      if (column.categories && std::ranges::any_of(*column.categories, has_word)) return false;
    }
    return {};
  }

  const TableReadOptions& options_;
  MissingWords missing_;
};

/// R's write.table() gives the row names no cell in the header.
bool lacks_row_name_cell(const Row& header, Rows below) {
  std::set<std::string_view> names;
  bool last_is_used = false;
  for (const Row& row : below) {
    if (row.cells.size() != header.cells.size() + 1 || !names.insert(row.cells[0]).second) return false;
    last_is_used = last_is_used || !row.cells.back().empty();
  }
  return last_is_used;
}

bool has_number(const Row& row) {
  return std::ranges::any_of(row.cells, is_number);
}

/// Whether a header comes before the first row of values. Unless `lenient`, it must be words above numbers.
bool header_follows(Rows rows, std::size_t usually_filled, bool lenient, const HeaderJudge& judge) {
  for (std::size_t index = 0; index + 1 < std::min(rows.size(), fewest_rows); ++index) {
    const Row& row = rows[index];
    const bool plain = !has_number(row) && has_number(rows[index + 1]);
    if (row.filled() + 1 >= usually_filled && (plain || lenient) &&
        judge.is_header(row, rows.subspan(index + 1), 0))
      return true;
    if (row.filled() >= usually_filled && has_number(row)) break;
  }
  return false;
}

/// How many rows above the table are titles or notes: words that do not span it.
std::size_t count_titles(Rows rows, const HeaderJudge& judge) {
  const std::size_t width = usual(rows, [](const Row& row) { return row.cells.size(); });
  const std::size_t filled = usual(rows, [](const Row& row) { return row.filled(); });
  std::size_t titles = 0;
  for (; titles + 1 < rows.size(); ++titles) {
    const Row& row = rows[titles];
    const std::string& first =
        *std::ranges::find_if(row.cells, [](const auto& cell) { return !cell.empty(); });
    if (!judge.is_word(first)) break;
    const bool lone = row.filled() == 1 && filled > 1 && !(width == 2 && row.cells[0].empty());
    const bool short_or_comment =
        row.filled() < rows[titles + 1].filled() || row.cells.size() < width || first.starts_with('#');
    if (!lone && !short_or_comment) break;
    if (lone && row.cells.size() < width) continue;
    // Anything else might be a header without a name for the index, or a row with gaps.
    const bool narrow = 2 * row.filled() <= filled;
    if (!header_follows(rows.subspan(titles + 1), filled, narrow, judge)) break;
  }
  return titles;
}

/// As in 1,234, which could be a thousand and more.
bool may_group_thousands(std::string_view number) {
  const std::size_t start = number.find_first_not_of("+-");
  const std::size_t comma = number.find(',');
  return number.size() == comma + 4 && comma > start && comma - start <= 3 && number[start] != '0';
}

std::optional<char> find_decimal_mark(Rows rows, char delimiter) {
  std::size_t points = 0;
  std::size_t commas = 0;
  bool sure = delimiter == ';';
  for (const Row& row : rows) {
    for (const std::string& cell : row.cells) {
      const std::size_t mark = cell.find_first_of(".,");
      if (mark == std::string::npos || !to_number(cell, cell[mark])) continue;
      ++(cell[mark] == '.' ? points : commas);
      sure = sure || (cell[mark] == ',' && !may_group_thousands(cell));
    }
  }
  if (points + commas == 0) return {};
  return sure && commas > points ? ',' : '.';
}

void name_columns(DelimitedHead& head, const Row& header, Rows body, std::size_t shift) {
  head.columns.named = true;
  std::vector<std::string>& names = head.columns.names;
  names.assign(shift, "");
  for (const std::string& cell : header.cells) names.push_back(to_utf8(cell));
  // NumPy writes its header as a comment.
  if (names[0].starts_with("# ")) names[0] = trim(names[0].substr(1));

  bool first = true;
  for (std::size_t column = 0; column < names.size(); ++column) {
    const bool unused = std::ranges::all_of(body, [&](const Row& row) { return row.at(column).empty(); });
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
  std::size_t width = body[0].cells.size();
  while (std::ranges::all_of(body, [&](const Row& row) { return row.at(width - 1).empty(); })) --width;
  head.columns = numbered_columns(width);
  head.blank.resize(width);
}

}  // namespace

DelimitedHead read_head(const InputFile& file, const TableReadOptions& options, Wanted wanted) {
  DelimitedHead head;
  const std::vector<Row> all = read_rows(file, head.delimiter);
  if (all.empty()) throw LineError(1, "the table is empty");
  const HeaderJudge judge(options);
  const std::size_t titles = count_titles(all, judge);
  const Row& first = all[titles];
  Rows body = Rows(all).subspan(titles + 1);
  const std::size_t shift = lacks_row_name_cell(first, body) ? 1 : 0;
  // A lone column of labels is judged by its length instead.
  const bool has_header = !wanted.features && first.cells.size() + shift == 1
                              ? false
                              : options.header.value_or(judge.is_header(first, body, shift));
  if (has_header) {
    if (body.empty()) throw LineError(first.line, "the table has a header but no rows");
    name_columns(head, first, body, shift);
  } else {
    body = Rows(all).subspan(titles);
    number_columns(head, body);
  }
  head.offset = body[0].offset;
  head.line = body[0].line;
  head.decimal_mark = find_decimal_mark(body, head.delimiter);
  if (options.decimal_comma) head.decimal_mark = *options.decimal_comma ? ',' : '.';
  if (titles > 0) head.notes.push_back(fmt::format("the table starts on line {}, below a title", first.line));
  if (has_header && !options.header && options.like == nullptr && has_number(first))
    head.notes.push_back(
        fmt::format("line {} is taken for the header; if it is not, give --header-row no", first.line));
  return head;
}

}  // namespace sclpp::io
