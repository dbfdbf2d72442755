#include "sclpp/io/scan_list.hpp"

#include <algorithm>

#include "bytes/text.hpp"
#include "sclpp/io/csv.hpp"

namespace sclpp::io {
namespace {

namespace fs = std::filesystem;

class Columns {
 public:
  Columns() = default;
  explicit Columns(const CsvRow& header) {
    for (const std::string_view field : header.fields) names_.push_back(lower_case(trim(field)));
  }

  [[nodiscard]] std::size_t size() const { return names_.size(); }
  [[nodiscard]] std::size_t count(std::string_view name) const {
    return std::count(names_.begin(), names_.end(), name);
  }
  [[nodiscard]] bool is_header() const { return count("data") > 0 && count("labels") > 0; }

  /// Empty if there is no such column, or if the row stops before it.
  [[nodiscard]] std::string_view field(const CsvRow& row, std::string_view name) const {
    const std::size_t index = std::find(names_.begin(), names_.end(), name) - names_.begin();
    return index < std::min(names_.size(), row.fields.size()) ? trim(row.fields[index]) : "";
  }

 private:
  std::vector<std::string> names_;
};

void check_header(const Columns& columns, const std::string& place) {
  for (const std::string_view name : {"data", "labels", "group", "white", "dark"}) {
    if (columns.count(name) > 1) fail("{}: the column {} appears twice", place, name);
  }
}

ScanEntry read_entry(const Columns& columns, const CsvRow& row, const fs::path& folder,
                     const std::string& place) {
  for (std::size_t index = columns.size(); index < row.fields.size(); ++index) {
    if (!row.fields[index].empty()) {
      fail("{}: the row has {} fields, but the header has {}", place, row.fields.size(), columns.size());
    }
  }
  for (const std::string_view name : {"data", "labels"}) {
    if (columns.field(row, name).empty()) fail("{}: the column {} is empty", place, name);
  }
  const auto file = [&](std::string_view name) {
    const std::string_view field = columns.field(row, name);
    return field.empty() ? fs::path() : folder / field;
  };
  return {file("data"), file("labels"), std::string(columns.field(row, "group")), file("white"),
          file("dark")};
}

}  // namespace

std::vector<ScanEntry> read_scan_list(const fs::path& path) {
  Columns columns;
  std::size_t first_line = 0;
  std::vector<ScanEntry> entries;
  read_csv(path, [&](const CsvRow& row) {
    const std::string place = fmt::format("{}:{}", path.string(), row.line);
    if (first_line == 0) first_line = row.line;
    if (columns.is_header()) {
      entries.push_back(read_entry(columns, row, path.parent_path(), place));
    } else {
      // Rows above the header are titles or notes.
      columns = Columns(row);
      if (columns.is_header()) check_header(columns, place);
    }
  });
  if (first_line != 0 && !columns.is_header()) {
    fail("{}:{}: expected a header with the columns data and labels", path.string(), first_line);
  }
  if (entries.empty()) fail("{}: lists no scans", path.string());
  return entries;
}

}  // namespace sclpp::io
