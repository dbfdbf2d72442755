#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "sclpp/io/volume_file.hpp"

namespace sclpp::io {

struct MatVariable {
  /// Numbers are real and dense; logical values count as uint8.
  enum class Kind : std::uint8_t { numbers, characters, cells, other };

  std::string name;
  std::vector<std::size_t> shape;
  Kind kind = Kind::other;
};

/// A MATLAB file of version 5 to 7.3. matio is not thread-safe, so other threads wait while one is open.
/// Errors lack the file's name.
class MatFile {
 public:
  explicit MatFile(const std::filesystem::path& path);
  ~MatFile();

  [[nodiscard]] const std::vector<MatVariable>& variables() const { return variables_; }

  /// The variable with this name or, without a name, the only one that fits. Otherwise the error lists the
  /// variables, says `what` is wanted, and that `option` chooses.
  const MatVariable& choose(const std::string& name, std::string_view what, std::string_view option,
                            const std::function<bool(const MatVariable&)>& fits) const;

  /// In MATLAB's order, with the first axis fastest.
  ArrayFile numbers(const MatVariable& variable);
  /// `count` rows from row `first`, without reading the others if the file is_hdf5(), as version 7.3 is.
  ArrayFile rows(const MatVariable& variable, std::size_t first, std::size_t count);
  [[nodiscard]] bool is_hdf5() const;
  /// Of a cell array of character vectors, or the rows of a character matrix.
  std::vector<std::string> texts(const MatVariable& variable);

 private:
  struct Handle;

  std::unique_ptr<Handle> handle_;
  std::vector<MatVariable> variables_;
};

bool is_mat_file(const std::filesystem::path& path);

/// The named array of numbers, or the only one. An error names the file.
ArrayFile read_mat_array(const std::filesystem::path& path, const std::string& variable = {});

}  // namespace sclpp::io
