#pragma once

#include <string>

#include "io/fixtures.hpp"
#include "sclpp/io/table_file.hpp"

namespace test {

/// Such as "a,b{x|y}: 1,0=cat 2,nan=dog": the columns with their categories, then each row with its label.
std::string show(const sclpp::Table& table);

struct TableFiles : Files {
  using Options = sclpp::io::TableReadOptions;

  [[nodiscard]] sclpp::io::TableFile load(std::string_view bytes, const Options& options = {},
                                          std::string_view name = "t.csv") const {
    return sclpp::io::read_table(put(name, bytes), options);
  }
  [[nodiscard]] std::string shown(std::string_view bytes, const Options& options = {},
                                  std::string_view name = "t.csv") const {
    return show(load(bytes, options, name).table);
  }
};

inline TableFiles::Options to_predict(const sclpp::Schema& schema) {
  return {.purpose = TableFiles::Options::Purpose::predict, .like = &schema};
}

}  // namespace test
