#include <algorithm>
#include <cmath>
#include <cstring>
#include <map>

#include "bytes/text.hpp"
#include "sclpp/host_memory.hpp"
#include "sclpp/io/csv.hpp"
#include "table/delimited_head.hpp"
#include "table/spelling.hpp"

namespace sclpp::io {
namespace {

struct MarkInDoubt : LineError {
  using LineError::LineError;
};

struct Words {
  TextCollector collector;
  std::size_t first_line = 0;
};

/// What a piece holds besides numbers, by column.
struct Parsed {
  std::size_t rows = 0;
  /// Of the columns that are wanted as text.
  std::map<std::pair<std::size_t, Spelling>, TextCollector> texts;
  /// Found in place of numbers.
  std::map<std::size_t, Words> words;
  std::vector<EmptyRows> empty_rows;
  /// While the decimal mark is in doubt: the line and the text of each column's first number such as 1.234.
  std::map<std::size_t, std::pair<std::size_t, std::string>> doubts;
  bool mark_is_proven = false;
};

class PieceParser {
 public:
  PieceParser(const DelimitedHead& head, const ColumnPlan& plan, char decimal_mark, const TextPiece& piece,
              std::string_view text, float* values)
      : head_(head),
        plan_(plan),
        decimal_mark_(decimal_mark),
        direct_mark_(head.mark_in_doubt ? no_mark : decimal_mark),
        text_(text),
        values_(values),
        counted_to_(text.data()),
        line_(piece.first_line) {
    for (const ColumnPlan::Use& use : plan.uses()) {
      const bool direct = use.feature && !use.text && !use.kept && decimal_mark != head.delimiter;
      direct_.push_back(direct ? static_cast<std::ptrdiff_t>(*use.feature) : -1);
    }
  }

  Parsed parse() && {
    const char* end = text_.data() + text_.size();
    for (row_ = text_.data(); row_ < end;) {
      if (is_line_end(*row_)) {
        if (*row_ == '\r' || row_ == text_.data() || row_[-1] != '\r') add_empty_row(false);
        ++row_;
        continue;
      }
      const std::size_t rows = parsed_.rows;
      const char* row_end = parse_plain_row(end);
      if (row_end != nullptr) {
        finish_row();
      } else {
        row_end = parse_any_row(end);
      }
      if (parsed_.rows == rows) add_empty_row(std::count(row_, row_end, ' ') < row_end - row_);
      row_ = row_end + 1;
    }
    return std::move(parsed_);
  }

 private:
  /// Sends numbers with a mark to number_in().
  static constexpr char no_mark = '0';

  struct Cell {
    std::size_t column;
    std::string_view text;
  };

  /// Parses numbers where they lie, several times faster than libcsv can split them. Returns the row's end,
  /// or null if the row has anything unusual, such as an escaped quote or a wrong length.
  [[gnu::flatten]] const char* parse_plain_row(const char* end) {
    const char delimiter = head_.delimiter;
    const auto ends_cell = [delimiter](char letter) { return letter == delimiter || is_line_end(letter); };
    const std::size_t width = direct_.size();
    cells_.clear();
    const char* at = row_;
    for (std::size_t column = 0; column < width; ++column) {
      if (column > 0 && *at++ != delimiter) return nullptr;
      if (direct_[column] >= 0) {
        float value = 0;
        const char* after = scan_number(at, end, direct_mark_, value);
        if (after != nullptr && ends_cell(*after) && std::isfinite(value)) {
          numbers_[direct_[column]] = value;
          at = after;
          continue;
        }
      }
      const bool quoted = *at == '"';
      const char* begin = at += quoted ? 1 : 0;
      while (*at != '"' && !(quoted ? is_line_end(*at) : ends_cell(*at))) ++at;
      const std::string_view cell(begin, at);
      cells_.push_back({column, !quoted && plan_.uses()[column].kept ? trim(cell) : cell});
      if (quoted && *at++ != '"') return nullptr;
    }
    while (*at == delimiter) ++at;
    return is_line_end(*at) ? at : nullptr;
  }

  const char* parse_any_row(const char* end) {
    const std::string_view row = first_row({row_, end});
    const bool sound = parse_csv_row(row, head_.delimiter, [&](std::span<const std::string_view> fields) {
      const std::size_t width = direct_.size();
      const auto is_empty = [](std::string_view field) { return trim_cell(field).empty(); };
      if (std::ranges::all_of(fields, is_empty)) return;
      if (fields.size() < width || !std::ranges::all_of(fields.subspan(width), is_empty)) {
        throw LineError(line(), fmt::format("column {}: the row has {} fields, but the {} has {}",
                                            std::min(width, fields.size()) + 1, fields.size(),
                                            head_.columns.named ? "header" : "first row", width));
      }
      cells_.clear();
      for (std::size_t column = 0; column < width; ++column) cells_.push_back({column, fields[column]});
      finish_row();
    });
    if (!sound) throw LineError(line(), misplaced_quote);
    return row_ + row.size();
  }

  void add_empty_row(bool cells) {
    std::vector<EmptyRows>& runs = parsed_.empty_rows;
    if (!runs.empty() && runs.back().row == parsed_.rows && runs.back().cells == cells) {
      ++runs.back().count;
    } else {
      runs.push_back({parsed_.rows, line(), 1, cells});
    }
  }

  void finish_row() {
    const auto is_empty = [](const Cell& cell) { return trim_cell(cell.text).empty(); };
    if (cells_.size() == direct_.size() && std::ranges::all_of(cells_, is_empty)) return;
    for (const auto& [column, cell] : cells_) {
      const ColumnPlan::Use& use = plan_.uses()[column];
      if (use.kept) parsed_.texts[{column, Spelling::verbatim}].add(parsed_.rows, cell);
      const std::string_view text = trim_cell(cell);
      const bool missing = (use.text || use.feature) && plan_.missing().contains(text);
      if (use.text && !missing) parsed_.texts[{column, Spelling::merged}].add(parsed_.rows, text);
      if (use.feature) numbers_[*use.feature] = missing ? NAN : number_in(column, text);
      if (head_.blank[column] && !text.empty()) refuse(column, text, "lies in a column without a name");
    }
    std::ranges::copy(numbers_, values_ + parsed_.rows++ * numbers_.size());
  }

  float number_in(std::size_t column, std::string_view text) {
    std::optional<float> number = to_number(text, decimal_mark_);
    if (number && direct_mark_ == no_mark && text.find(decimal_mark_) != std::string_view::npos) {
      if (!parsed_.doubts.contains(column)) parsed_.doubts[column] = {line(), std::string(text)};
      parsed_.mark_is_proven = !may_group_thousands(text);
      if (parsed_.mark_is_proven) direct_mark_ = decimal_mark_;
    }
    if (!number) number = to_truth_value(text);
    if (number && std::isinf(*number))
      refuse(column, text, "is infinite as a 32-bit float; if it means a missing value, give --missing");
    if (number) return *number;
    Words& words = parsed_.words[column];
    if (words.first_line == 0) words.first_line = line();
    words.collector.add(parsed_.rows, text);
    return NAN;
  }

  [[noreturn]] void refuse(std::size_t column, std::string_view text, std::string_view cause) {
    throw LineError(line(), fmt::format("{}: {} {}", plan_.title(column), quote(text), cause));
  }

  /// Lines are counted only when one is needed.
  std::size_t line() { return line_ += count_line_ends({std::exchange(counted_to_, row_), row_}); }

  const DelimitedHead& head_;
  const ColumnPlan& plan_;
  char decimal_mark_;
  char direct_mark_;
  std::string_view text_;
  float* values_;
  const char* row_ = nullptr;
  const char* counted_to_;
  std::size_t line_;
  /// For each column, the feature that takes a plain number without more ado, or -1.
  std::vector<std::ptrdiff_t> direct_;
  /// The current row: its features, and its cells that are not yet among them.
  std::vector<float> numbers_ = std::vector<float>(plan_.features());
  std::vector<Cell> cells_;
  Parsed parsed_;
};

/// Words are categories only if their column has no number at all, so a typing error is never one.
void resolve_words(ColumnPlan& plan, Parsed& parsed, const float* values, const TableReadOptions& options) {
  std::vector<std::pair<std::size_t, std::size_t>> faults;
  for (const auto& [column, words] : parsed.words) {
    const std::size_t feature = plan.uses()[column].feature.value();
    bool numeric = options.like != nullptr || std::ranges::any_of(words.collector.texts(), is_any_number);
    for (std::size_t row = 0; row < parsed.rows && !numeric; ++row)
      numeric = !std::isnan(values[row * plan.features() + feature]);
    if (numeric) faults.emplace_back(words.first_line, column);
  }
  if (!faults.empty()) {
    const auto [line, column] = std::ranges::min(faults);
    const std::string& text = parsed.words[column].collector.texts().front();
    std::string advice;
    if (to_any_number(text)) {
      advice = fmt::format("; if that is its decimal mark, give --decimal {}",
                           text.find(',') == std::string::npos ? "point" : "comma");
    } else if (options.like == nullptr) {
      advice = fmt::format("; correct it, or give --missing {0}, --categorical {1} or --ignore {1}",
                           quote(text), quote(plan.name(column)));
    }
    throw LineError(line, fmt::format("{}: {} is not a number{}", plan.title(column), quote(text), advice));
  }
  for (auto& [column, words] : parsed.words) {
    try {
      plan.accept_words(column, std::move(words.collector).finish(plan.name(column), parsed.rows));
    } catch (const Error& error) {
      throw LineError(words.first_line, error.what());
    }
  }
}

/// A column with 1000 or more, written plainly, has no thousands separators.
void check_decimal_mark(const ColumnPlan& plan, const Parsed& parsed, const float* values, char mark) {
  if (parsed.mark_is_proven) return;
  for (const auto& [column, first] : parsed.doubts) {
    const std::size_t feature = plan.uses()[column].feature.value();
    std::size_t row = 0;
    while (row < parsed.rows && !(std::abs(values[row * plan.features() + feature]) >= 1000)) ++row;
    if (row < parsed.rows) continue;
    throw MarkInDoubt(
        first.first,
        fmt::format("{}: {} may have a decimal mark or a thousands separator; give --decimal {}, "
                    "or else save the numbers without separators",
                    plan.title(column), quote(first.second), mark == ',' ? "comma" : "point"));
  }
}

/// The whole column of labels can belie what the first rows said.
void check_header(const DelimitedHead& head, const TextColumn& labels) {
  if (!head.columns.named && opens_with_stray_class(labels))
    throw header_in_doubt(head.first_line,
                          fmt::format("only this row has the class {}", quote(labels.at(0))));
  if (head.columns.named && !is_any_number(labels.name) &&
      std::ranges::any_of(head.columns.names, is_any_number) &&
      std::ranges::count(labels.texts, labels.name) > 0)
    throw header_in_doubt(head.first_line, fmt::format("this row has the class {}", quote(labels.name)));
}

TableFile read_body(const InputFile& file, const DelimitedHead& head, ColumnPlan plan, char decimal_mark,
                    const TableReadOptions& options) {
  const std::vector<TextPiece> pieces =
      cut_into_pieces(file, head.body.offset, head.body.line, true, options.threads);
  const std::size_t features = plan.features();
  std::vector<std::size_t> starts{0};
  for (const TextPiece& piece : pieces) {
    const std::size_t most_rows = (piece.end - piece.begin + 1) / plan.uses().size();
    starts.push_back(starts.back() + std::min(piece.lines, most_rows) * features);
  }
  const auto values = allocate_host<float>(starts.back() + 1);
  std::vector<Parsed> parts(pieces.size());
  parse_pieces(file, pieces, options.threads, [&](std::size_t index, std::string_view text) {
    parts[index] =
        PieceParser(head, plan, decimal_mark, pieces[index], text, values.get() + starts[index]).parse();
  });

  Parsed all;
  for (std::size_t index = 0; index < parts.size(); ++index) {
    const Parsed part = std::move(parts[index]);
    // Blank lines leave gaps between the pieces.
    if (starts[index] != all.rows * features)
      std::memmove(&values[all.rows * features], &values[starts[index]],
                   part.rows * features * sizeof(float));
    for (const auto& [column, texts] : part.texts) all.texts[column].append(texts, all.rows);
    for (const auto& [column, words] : part.words) {
      Words& joined = all.words.try_emplace(column, Words{{}, words.first_line}).first->second;
      joined.collector.append(words.collector, all.rows);
    }
    for (EmptyRows run : part.empty_rows) {
      run.row += all.rows;
      all.empty_rows.push_back(run);
    }
    all.doubts.insert(part.doubts.begin(), part.doubts.end());
    all.mark_is_proven = all.mark_is_proven || part.mark_is_proven;
    all.rows += part.rows;
  }
  resolve_words(plan, all, values.get(), options);
  check_decimal_mark(plan, all, values.get(), decimal_mark);
  TableFile result = plan.assemble(all.rows, values, [&](std::size_t column, Spelling spelling) {
    return TextCollector(all.texts[{column, spelling}]).finish(plan.name(column), all.rows, spelling);
  });
  result.format = head.delimiter == '\t' ? "TSV" : "CSV";
  result.notes = head.notes;
  result.empty_rows = std::move(all.empty_rows);
  return result;
}

}  // namespace

TableFile read_delimited(const InputFile& file, const TableReadOptions& options, Wanted wanted) {
  const DelimitedHead head = read_head(file, options, wanted);
  const ColumnPlan plan(head.columns, options, wanted.labels, wanted.features);
  TableFile result;
  try {
    result = read_body(file, head, plan, head.decimal_mark.value_or('.'), options);
  } catch (const MarkInDoubt&) {
    throw;
  } catch (const LineError&) {
    // The first rows had whole numbers only, so the fault may be the first decimal comma.
    if (head.decimal_mark || head.delimiter != ';') throw;
    result = read_body(file, head, plan, ',', options);
  }
  if (wanted.features && !options.header && result.table.labels) check_header(head, *result.table.labels);
  return result;
}

}  // namespace sclpp::io
