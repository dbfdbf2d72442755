#pragma once

#include <filesystem>

#include "bytes/input_file.hpp"
#include "sclpp/element_type.hpp"
#include "table/column_plan.hpp"

// The readers behind read_table(). Their errors lack the file's name.
namespace sclpp::io {

/// Which parts of a table a file must give.
struct Wanted {
  bool labels = true;
  bool features = true;
};

TableFile read_delimited(const InputFile& file, const TableReadOptions& options, Wanted wanted);

/// A label for each row of `data`, without the header. Throws if they might not line up.
TextColumn align_labels(TableFile file, const TableFile& data);

bool starts_as_libsvm(const InputFile& file);
TableFile read_libsvm(const InputFile& file, const TableReadOptions& options, Wanted wanted);

/// Numbers in memory, which their reader gives up.
struct Matrix {
  std::size_t rows = 0;
  std::size_t columns = 0;
  ElementType type = ElementType::f32;
  std::shared_ptr<const void> values;
  /// Whether a column, rather than a row, lies in one run.
  bool column_major = false;
};

TableFile table_of_matrix(const Matrix& matrix, SourceColumns source, const TableReadOptions& options,
                          Wanted wanted);

TableFile read_npy_table(const std::filesystem::path& path, const TableReadOptions& options, Wanted wanted);
TableFile read_mat_table(const std::filesystem::path& path, const TableReadOptions& options, Wanted wanted);
/// The variable that `options.label` names, or else the one vector of `rows` values.
TextColumn read_mat_labels(const std::filesystem::path& path, const TableReadOptions& options,
                           std::size_t rows);

}  // namespace sclpp::io
