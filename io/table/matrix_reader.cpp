#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "bytes/npy_header.hpp"
#include "bytes/text.hpp"
#include "sclpp/host_memory.hpp"
#include "sclpp/io/mat_file.hpp"
#include "sclpp/parallel.hpp"
#include "table/formats.hpp"
#include "table/spelling.hpp"
#include "volume/stored_values.hpp"

namespace sclpp::io {
namespace {

constexpr std::size_t block_rows = 256;

TextColumn column_as_text(const Matrix& matrix, std::size_t column, std::string name,
                          const MissingWords& missing, Spelling spelling = Spelling::merged) {
  const std::size_t step = matrix.column_major ? 1 : matrix.columns;
  TextCollector texts;
  visit_type(matrix.type, [&]<class T>(T) {
    const T* values =
        static_cast<const T*>(matrix.values.get()) + column * (matrix.column_major ? matrix.rows : 1);
    for (std::size_t row = 0; row < matrix.rows; ++row) {
      const T value = values[row * step];
      const std::string text = fmt::format("{}", value);
      if (spelling == Spelling::verbatim || (!std::isnan(value) && !missing.contains(text)))
        texts.add(row, text);
    }
  });
  return std::move(texts).finish(std::move(name), matrix.rows, spelling);
}

std::shared_ptr<float[]> features_of(const Matrix& matrix, const ColumnPlan& plan, int threads) {
  const std::size_t features = plan.features();
  const std::size_t row_step = matrix.column_major ? 1 : matrix.columns;
  const std::size_t column_step = matrix.column_major ? matrix.rows : 1;
  bool in_place = matrix.type == ElementType::f32 && !matrix.column_major && features == matrix.columns;
  for (std::size_t column = 0; column < matrix.columns; ++column)
    in_place = in_place && plan.uses()[column].feature == column && !plan.uses()[column].text &&
               !plan.uses()[column].kept;
  if (in_place)
    return {std::const_pointer_cast<void>(matrix.values),
            static_cast<float*>(const_cast<void*>(matrix.values.get()))};

  auto values = allocate_host<float>(matrix.rows * features + 1);
  parallel_blocks(matrix.rows, block_rows, threads, [&](std::size_t begin, std::size_t end, int) {
    std::fill(&values[begin * features], &values[end * features], 0.0F);
    visit_type(matrix.type, [&]<class T>(T) {
      for (std::size_t column = 0; column < matrix.columns; ++column) {
        const std::optional<std::size_t> feature = plan.uses()[column].feature;
        if (!feature) continue;
        const T* source = static_cast<const T*>(matrix.values.get()) + column * column_step;
        for (std::size_t row = begin; row < end; ++row)
          values[row * features + *feature] = static_cast<float>(source[row * row_step]);
      }
    });
  });
  return values;
}

void check_finite(const Table& table, int threads) {
  const Samples& samples = table.samples;
  const auto is_infinite = [](float value) { return std::abs(value) == HUGE_VALF; };
  const float* values = samples.values.get();
  std::atomic<bool> found = false;
  parallel_blocks(samples.rows * samples.features, std::size_t{1} << 16, threads,
                  [&](std::size_t begin, std::size_t end, int) {
                    int infinite = 0;
                    for (std::size_t at = begin; at < end; ++at) infinite |= is_infinite(values[at]) ? 1 : 0;
                    if (infinite != 0) found = true;
                  });
  if (!found) return;
  const std::size_t at = std::find_if(values, values + samples.rows * samples.features, is_infinite) - values;
  fail("row {}, column {}: the value is infinite as a 32-bit float", at / samples.features + 1,
       table.schema.columns[at % samples.features].name);
}

/// A vector is one column, whichever way it lies, if only labels are wanted.
Matrix matrix_of(const ArrayFile& array, bool column_major, Wanted wanted) {
  const std::vector<std::size_t>& shape = array.shape;
  if (shape.empty() || shape.size() > 2)
    fail("the shape is {}, but a table has rows and columns", shape.empty() ? "a scalar" : shape_text(shape));
  Matrix matrix{shape[0], shape.size() == 2 ? shape[1] : 1, array.type, array.values, column_major};
  if (!wanted.features && matrix.rows == 1) std::swap(matrix.rows, matrix.columns);
  return matrix;
}

TextColumn column_of_texts(std::string name, std::vector<std::string> cells, const MissingWords& missing) {
  std::ranges::transform(cells, cells.begin(), plain_text);
  std::ranges::replace_if(
      cells, [&](const std::string& cell) { return missing.contains(cell); }, "");
  return TextColumn::of(std::move(name), cells);
}

/// The last axis of `array` runs along each text.
std::vector<std::string> texts_of(const ArrayFile& array) {
  const std::string_view bytes(static_cast<const char*>(array.values.get()),
                               byte_count(array.shape, array.type));
  const std::size_t size = array.shape.back() * size_of(array.type);
  std::vector<std::string> texts;
  for (std::size_t at = 0; at < bytes.size(); at += size)
    texts.emplace_back(
        trim(to_utf8(bytes.substr(at, size), array.type == ElementType::u8 ? "UTF-8" : "UTF-32LE")));
  return texts;
}

bool is_vector(const MatVariable& variable, std::size_t length) {
  if (variable.kind == MatVariable::Kind::characters) return variable.shape[0] == length;
  return variable.shape == std::vector<std::size_t>{length, 1} ||
         variable.shape == std::vector<std::size_t>{1, length};
}

TextColumn read_labels(MatFile& file, const MatVariable& variable, const MissingWords& missing) {
  if (variable.kind == MatVariable::Kind::numbers)
    return column_as_text(matrix_of(file.numbers(variable), true, {.features = false}), 0, variable.name,
                          missing);
  return column_of_texts(variable.name, file.texts(variable), missing);
}

const MatVariable& choose_labels(const MatFile& file, const std::string& name, std::size_t rows) {
  return file.choose(name, fmt::format("vector of {} labels", rows), "--label",
                     [&](const MatVariable& variable) {
                       return variable.kind != MatVariable::Kind::other && is_vector(variable, rows);
                     });
}

}  // namespace

TableFile table_of_matrix(const Matrix& matrix, SourceColumns source, const TableReadOptions& options,
                          Wanted wanted) {
  ColumnPlan plan(std::move(source), options, wanted.labels, wanted.features);
  TableFile file = plan.assemble(
      matrix.rows, features_of(matrix, plan, options.threads), [&](std::size_t column, Spelling spelling) {
        return column_as_text(matrix, column, plan.name(column), plan.missing(), spelling);
      });
  check_finite(file.table, options.threads);
  return file;
}

TableFile read_npy_table(const std::filesystem::path& path, const TableReadOptions& options, Wanted wanted) {
  const NpyHeader header = read_npy_header(InputFile(path), !wanted.features);
  if (wanted.features && header.shape.size() == 2) check_column_count(header.shape[1]);
  ArrayFile array;
  array.shape = header.shape;
  array.type = header.type;
  if (header.text_length > 0) array.shape.push_back(header.text_length);
  read_values(array, path, {.parts = {{path, header.offset}}, .big_endian = header.big_endian},
              options.threads);
  if (header.text_length > 0)
    return {
        "NPY", {{}, {}, column_of_texts("label", texts_of(array), MissingWords(options.missing))}, {}, {}};
  const Matrix matrix = matrix_of(array, header.fortran_order, wanted);
  if (!wanted.features && matrix.columns > 1 && options.label.empty())
    fail("the shape is {}, but labels are one column; choose it with --label", shape_text(array.shape));
  TableFile file = table_of_matrix(matrix, numbered_columns(matrix.columns), options, wanted);
  file.format = "NPY";
  return file;
}

TableFile read_mat_table(const std::filesystem::path& path, const TableReadOptions& options, Wanted wanted) {
  MatFile file(path);
  const auto is_table = [](const MatVariable& variable) {
    return variable.kind == MatVariable::Kind::numbers && variable.shape.size() == 2;
  };
  const auto is_matrix = [&](const MatVariable& variable) {
    return is_table(variable) && std::ranges::min(variable.shape) > 1;
  };
  const bool has_matrix = options.variable.empty() && std::ranges::any_of(file.variables(), is_matrix);
  const MatVariable& data = file.choose(
      options.variable, "matrix", "--variable",
      [&](const MatVariable& variable) { return has_matrix ? is_matrix(variable) : is_table(variable); });
  const Matrix matrix = matrix_of(file.numbers(data), true, wanted);

  // Beside a vector of the right length, the last column is hardly the label.
  const auto holds_labels = [&](const MatVariable& variable) {
    if (!options.label.empty()) return variable.name == options.label;
    return &variable != &data && is_vector(variable, matrix.rows);
  };
  const bool separate = wanted.labels && std::ranges::any_of(file.variables(), holds_labels);
  TableFile result =
      table_of_matrix(matrix, numbered_columns(matrix.columns), options, {wanted.labels && !separate});
  result.format = "MAT";
  if (separate) {
    result.table.labels = read_labels(file, choose_labels(file, options.label, matrix.rows),
                                      MissingWords(result.table.schema.layout.missing));
  }
  return result;
}

TextColumn read_mat_labels(const std::filesystem::path& path, const TableReadOptions& options,
                           std::size_t rows) {
  MatFile file(path);
  return read_labels(file, choose_labels(file, options.label, rows), MissingWords(options.missing));
}

}  // namespace sclpp::io
