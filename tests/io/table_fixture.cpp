#include "io/table_fixture.hpp"

#include <fmt/format.h>

namespace test {

std::string show(const sclpp::Table& table) {
  table.validate();
  std::vector<std::string> names;
  for (const sclpp::Column& column : table.schema.columns) {
    names.push_back(column.name);
    if (column.categories) names.back() += fmt::format("{{{}}}", fmt::join(*column.categories, "|"));
  }
  std::string text = fmt::format("{}:", fmt::join(names, ","));
  for (std::size_t row = 0; row < table.samples.rows; ++row) {
    text += fmt::format(" {}", fmt::join(table.samples.row(row), ","));
    if (table.labels) text += fmt::format("={}", table.labels->at(row));
  }
  return text;
}

}  // namespace test
