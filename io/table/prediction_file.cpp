#include "sclpp/io/prediction_file.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "bytes/text.hpp"
#include "sclpp/io/output_file.hpp"
#include "sclpp/io/output_name.hpp"
#include "sclpp/parallel.hpp"
#include "table/cells.hpp"

namespace sclpp::io {
namespace {

constexpr std::size_t block_rows = 2048;

/// Numbers and names such as ++ and +/- stay as they are: they hold nothing to compute.
bool is_formula(std::string_view text) {
  text = trim(text);
  if (text.size() < 2) return false;
  if (text[0] != '+' && text[0] != '-') return text[0] == '=' || text[0] == '@';
  return text.find_first_not_of("+-/") != std::string_view::npos && !to_any_number(text);
}

void append_field(std::string& line, std::string_view text) {
  const bool quoted = text.find_first_of(",;\t\"\r\n") != std::string_view::npos || trim(text) != text;
  if (quoted) line += '"';
  if (is_formula(text)) line += '\'';
  for (const char letter : text) line.append(letter == '"' ? 2 : 1, letter);
  if (quoted) line += '"';
}

}  // namespace

void check_prediction_output(const std::filesystem::path& path) {
  const std::string extension = lower_case(path.extension().native());
  if (!extension.empty() && extension != ".csv" && extension != ".tsv" && extension != ".txt")
    throw OutputNameError(path, "predictions are written as .csv, .tsv or .txt");
  check_output(path);
}

void write_predictions(const std::filesystem::path& path, const Prediction& prediction,
                       std::span<const ClassInfo> classes, std::span<const TextColumn> kept, int threads) {
  check_prediction_output(path);
  const char delimiter = has_extension(path, ".tsv") ? '\t' : ',';
  const std::size_t rows = prediction.classes.size();
  const std::size_t shares = prediction.probabilities.empty() ? 0 : classes.size();
  if (prediction.probabilities.size() != rows * shares) fail("the probabilities do not fit the classes");

  std::string header;
  for (const TextColumn& column : kept) {
    if (column.indices.size() != rows) fail("the column \"{}\" does not fit the predictions", column.name);
    append_field(header, column.name == "label" ? "given_label" : column.name);
    header += delimiter;
  }
  header += "label";
  std::vector<std::string> labels;
  for (const ClassInfo& info : classes) {
    append_field(labels.emplace_back(), info.name);
    if (shares > 0) append_field(header += delimiter, "p_" + info.name);
  }
  OutputFile file(path);
  file.write(header + '\n');

  const auto append_row = [&](std::string& text, std::size_t row) {
    for (const TextColumn& column : kept) {
      append_field(text, column.at(row));
      text += delimiter;
    }
    text += labels.at(prediction.classes[row]);
    std::array<char, 64> cell{delimiter};
    for (const float share : std::span(prediction.probabilities).subspan(row * shares, shares))
      text.append(cell.data(), std::to_chars(&cell[1], &cell.back(), share).ptr);
    text += '\n';
  };
  std::vector<std::string> blocks(4 * thread_count(threads));
  for (std::size_t first = 0; first < rows; first += blocks.size() * block_rows) {
    const std::size_t count = std::min(rows - first, blocks.size() * block_rows);
    parallel_blocks(count, block_rows, threads, [&](std::size_t begin, std::size_t end, int) {
      std::string text = std::move(blocks[begin / block_rows]);
      text.clear();
      for (std::size_t row = begin; row < end; ++row) append_row(text, first + row);
      blocks[begin / block_rows] = std::move(text);
    });
    for (std::size_t block = 0; block * block_rows < count; ++block) file.write(blocks[block]);
  }
  file.commit();
}

}  // namespace sclpp::io
