#include "table_options.hpp"

#include <fmt/format.h>

#include "image_info.hpp"

namespace sclpp::cli {

void add_table_options(Command& command, io::TableReadOptions& options) {
  static constexpr std::array<std::string_view, 2> answers{"no", "yes"};
  static constexpr std::array<std::string_view, 2> marks{"point", "comma"};
  command.option("--ignore", options.ignore, "Columns that are no features").list().called("COLUMN,...");
  const auto add_missing = [&options](const std::string& words) {
    options.missing.emplace(1);
    for (const char letter : words) {
      letter == ',' ? options.missing->push_back({}) : options.missing->back().push_back(letter);
    }
  };
  command.parsed("--missing", add_missing, "What marks a missing value, in place of NA, NaN, ? and the like")
      .called("TEXT,...");
  command.choice<bool>("--header-row", options.header, answers, "Whether the first row names the columns");
  command.choice<bool>("--decimal", options.decimal_comma, marks,
                       "The decimal mark, if the file leaves doubt");
  command.option("--variable", options.variable, "Which array of a MAT file").called("NAME");
}

void add_note(Report& report, const std::string& note) {
  report.json["notes"].push_back(note);
  report.text += fmt::format("note: {}\n", note);
}

void add_table(Report& report, const io::TableFile& file) {
  const Table& table = file.table;
  report.json["rows"] = table.samples.rows;
  report.json["features"] = table.samples.features;
  report.text += fmt::format("table: {} rows, {} features", table.samples.rows, table.samples.features);
  if (table.labels) {
    report.json["label"] = table.labels->name;
    report.text += fmt::format(", labels from \"{}\"", table.labels->name);
  }
  report.text += '\n';
  for (const std::string& note : file.notes) add_note(report, note);
}

Report describe_table(const Path& path, io::TableReadOptions options, int threads) {
  options.purpose = io::TableReadOptions::Purpose::describe;
  options.threads = threads;
  const io::TableFile file = io::read_table(path, options);
  const Samples& samples = file.table.samples;
  const std::vector<Column>& columns = file.table.schema.columns;

  Report report{{{"format", file.format}, {"shape", {samples.rows, samples.features}}}, {}};
  std::vector<std::vector<std::string>> rows{
      {"format", file.format}, {"shape", fmt::format("{} x {}", samples.rows, samples.features)}};
  std::vector<float> numbers;
  for (std::size_t row = 0; row < samples.rows; ++row) {
    for (std::size_t index = 0; index < columns.size(); ++index) {
      if (!columns[index].categories) numbers.push_back(samples.row(row)[index]);
    }
  }
  const Statistics statistics = statistics_of(numbers.data(), ElementType::f32, numbers.size(), threads);
  std::ranges::copy(add_statistics(report.json, statistics, numbers.size()), std::back_inserter(rows));
  for (const Column& column : columns) {
    report.json["columns"].push_back(column.name);
    if (!column.categories) continue;
    report.json["text_columns"][column.name] = column.categories->size();
    rows.push_back(
        {"text", fmt::format("{}, with {} different values", column.name, column.categories->size())});
  }
  report.text = format_table(rows, 2);
  for (const std::string& note : file.notes) add_note(report, note);
  return report;
}

}  // namespace sclpp::cli
