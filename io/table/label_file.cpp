// Nothing but their order ties the labels of a file to the rows of a table, so one row too many or too few
// shifts them all. A header and a gap can cancel out in the count.
#include <algorithm>
#include <set>

#include "bytes/text.hpp"
#include "table/formats.hpp"
#include "table/text_pieces.hpp"

namespace sclpp::io {
namespace {

bool is_alone(const TextColumn& labels, std::size_t row) {
  return !labels.at(row).empty() && std::ranges::count(labels.indices, labels.indices[row]) == 1;
}

/// A lone column has no neighbours to tell its header by. A word that never recurs is one if it could hardly
/// be a class, or if there is a row to spare, with or without the `gaps`. Only a word such as "label" may
/// have titles above it. Returns how many rows the titles and the header take.
std::size_t count_header_rows(const TextColumn& labels, std::size_t rows, std::size_t gaps) {
  const auto is_name = [&](std::size_t row) {
    return (is_header_word(labels.at(row)) || lower_case(labels.at(row)).starts_with("label")) &&
           is_alone(labels, row);
  };
  const std::size_t size = labels.indices.size();
  const auto numbers = std::ranges::count_if(labels.texts, is_any_number);
  for (const std::size_t total : {size + gaps, size}) {
    if (total > rows && total - rows <= size && is_name(total - rows - 1)) return total - rows;
  }
  if (size == 0 || !is_alone(labels, 0)) return 0;
  const bool spare = size == rows + 1 || size + gaps == rows + 1;
  // pandas calls a column without a name 0.
  if (to_any_number(labels.at(0))) return spare && numbers == 1 ? 1 : 0;
  return spare || is_header_word(labels.at(0)) || numbers + 1 == std::ssize(labels.texts) ? 1 : 0;
}

/// Those above the last row, or with cells.
std::vector<EmptyRows> may_be_rows(std::vector<EmptyRows> runs, std::size_t skipped, std::size_t rows) {
  std::erase_if(runs,
                [&](const EmptyRows& run) { return run.row < skipped || (run.row == rows && !run.cells); });
  for (EmptyRows& run : runs) run.row -= skipped;
  return runs;
}

std::size_t count_with_cells(const std::vector<EmptyRows>& runs) {
  std::size_t count = 0;
  for (const EmptyRows& run : runs) count += run.cells ? run.count : 0;
  return count;
}

std::set<std::size_t> inner_places(const std::vector<EmptyRows>& runs, std::size_t rows) {
  std::set<std::size_t> places;
  for (const EmptyRows& run : runs) {
    if (run.row < rows && (run.cells || run.row > 0)) places.insert(run.row);
  }
  return places;
}

}  // namespace

TextColumn align_labels(TableFile file, const TableFile& data) {
  TextColumn read = std::move(file.table.labels).value();
  const std::size_t rows = data.table.samples.rows;
  const bool nameless = !file.table.schema.named && file.format.ends_with("SV");
  const std::size_t skipped = nameless ? count_header_rows(read, rows, count_with_cells(file.empty_rows)) : 0;
  const std::vector<EmptyRows> gaps = may_be_rows(file.empty_rows, skipped, read.indices.size());
  const std::size_t count = read.indices.size() - skipped;

  // What was skipped may be a title, unless it is a word such as "label".
  const bool open = nameless && count > 0 && (skipped == 0 || !is_header_word(read.at(skipped - 1)));
  if (open && count == rows && !gaps.empty() && is_alone(read, skipped) && !is_any_number(read.at(skipped))) {
    throw LineError(
        gaps[0].line,
        fmt::format("this line is empty, and {} may be a header or a class; write NA for a missing "
                    "label, or else put the header \"label\" above the first class",
                    quote(read.at(skipped))));
  }
  const bool fills = count != rows && count + count_with_cells(gaps) == rows;
  const std::string if_header =
      data.table.schema.named ? "" : "; if the table's first row is a header, give --header-row yes";
  const std::vector<EmptyRows> table_gaps = may_be_rows(data.empty_rows, 0, rows);
  if (count != rows && !fills) {
    std::string advice = count + 1 == rows ? if_header : "";
    if (count > rows && nameless) advice = "; below a title, the header must be \"label\"";
    if (count < rows && !gaps.empty())
      advice = fmt::format("; line {} is empty: write NA for a missing label", gaps[0].line);
    if (count > rows && !table_gaps.empty())
      advice = fmt::format("; its line {} is empty: write NA for missing values", table_gaps[0].line);
    fail("there are {} labels, but the table has {} rows{}", count, rows, advice);
  }
  if (nameless && skipped == 0 && opens_with_stray_class(read)) {
    fail(
        "{} occurs only in the first row, like a header, but then a label is lacking{}; if it is a class, "
        "put "
        "the header \"label\" above it",
        quote(read.at(0)), if_header);
  }
  const std::set<std::size_t> places = inner_places(gaps, count);
  const std::set<std::size_t> table_places = inner_places(table_gaps, rows);
  if (!fills && !places.empty() && !table_places.empty() && places != table_places) {
    throw LineError(gaps[0].line,
                    "this file and the table have empty rows in different places; remove them, "
                    "or write NA in those that are rows");
  }

  if (skipped == 0 && !fills) return read;
  std::vector<std::string> cells;
  std::size_t row = skipped;
  for (const EmptyRows& gap : gaps) {
    while (row < skipped + gap.row) cells.emplace_back(read.at(row++));
    if (fills && gap.cells) cells.resize(cells.size() + gap.count);
  }
  while (row < read.indices.size()) cells.emplace_back(read.at(row++));
  return TextColumn::of(skipped > 0 ? std::string(read.at(skipped - 1)) : read.name, cells);
}

}  // namespace sclpp::io
