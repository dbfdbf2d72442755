#include "sclpp/io/table_file.hpp"

#include <algorithm>

#include "bytes/text.hpp"
#include "sclpp/io/mat_file.hpp"
#include "table/formats.hpp"
#include "table/spelling.hpp"
#include "table/text_pieces.hpp"

namespace sclpp::io {
namespace {

namespace fs = std::filesystem;

/// As naming_file(), but a line follows the name as editors expect it.
template <class Read>
auto naming_place(const fs::path& path, Read&& read) {
  try {
    return read();
  } catch (const LineError& error) {
    fail("{}:{}", path.string(), error.what());
  } catch (const Error& error) {
    fail("{}: {}", path.string(), error.what());
  }
}

bool is_named_as_delimited(const fs::path& path) {
  return has_extension(path, ".csv") || has_extension(path, ".tsv");
}

TableFile read_any_format(const fs::path& path, const TableReadOptions& options, Wanted wanted) {
  if (is_mat_file(path)) return read_mat_table(path, options, wanted);
  if (has_extension(path, ".npy")) return read_npy_table(path, options, wanted);
  const InputFile file(path);
  const bool libsvm = has_extension(path, ".libsvm") || has_extension(path, ".svm") ||
                      (!is_named_as_delimited(path) && starts_as_libsvm(file));
  return libsvm ? read_libsvm(file, options, wanted) : read_delimited(file, options, wanted);
}

TextColumn read_label_file(const TableReadOptions& data_options, const TableFile& data) {
  const Table& table = data.table;
  const fs::path& path = data_options.label_file;
  const std::size_t rows = table.samples.rows;
  TableReadOptions options{.purpose = TableReadOptions::Purpose::describe,
                           .label = data_options.label,
                           .missing = table.schema.layout.missing,
                           .threads = data_options.threads};
  if (is_mat_file(path)) return read_mat_labels(path, options, rows);
  return align_labels(read_any_format(path, options, {.features = false}), data);
}

/// Such texts stay apart, but are likely to be one text typed in two ways.
void note_near_repeats(const std::string& column, const std::vector<std::string>& texts,
                       std::vector<std::string>& notes) {
  if (const auto alike = find_near_repeat(texts)) {
    notes.push_back(fmt::format("the column {} has both {} and {}, which count as different", quote(column),
                                quote(texts[alike->first]), quote(texts[alike->second])));
  }
}

void add_notes(TableFile& file) {
  const Table& table = file.table;
  for (const Column& column : table.schema.columns) {
    if (column.categories) note_near_repeats(column.name, *column.categories, file.notes);
  }
  if (!table.labels) return;
  note_near_repeats(table.labels->name, table.labels->texts, file.notes);
  if (const auto count = std::ranges::count(table.labels->indices, TextColumn::missing); count > 0)
    file.notes.push_back(
        fmt::format("rows without a label are left out: {} of {}", count, table.samples.rows));
}

}  // namespace

TableFile read_table(const fs::path& path, const TableReadOptions& options) {
  const bool labelled = options.purpose == TableReadOptions::Purpose::learn;
  const bool separate = labelled && !options.label_file.empty();
  TableFile file =
      naming_place(path, [&] { return read_any_format(path, options, {labelled && !separate}); });
  Table& table = file.table;
  if (separate)
    table.labels = naming_place(options.label_file, [&] { return read_label_file(options, file); });
  add_notes(file);
  for (std::string& note : file.notes) note = fmt::format("{}: {}", path.string(), note);
  return file;
}

bool is_text_table(const fs::path& path) {
  for (const std::string_view extension : {".csv", ".tsv", ".tab", ".txt", ".data", ".libsvm", ".svm"}) {
    if (has_extension(path, extension)) return true;
  }
  return fs::is_regular_file(path) && naming_file(path, [&] {
           const InputFile file(path);
           return file.read_up_to(0, 4096).find('\0') == std::string::npos && starts_as_libsvm(file);
         });
}

}  // namespace sclpp::io
