#pragma once

#include <concepts>
#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "sclpp/kernel.hpp"

namespace sclpp {

namespace detail {
class ProgramState;
}

struct ProgramOptions {
  /// The compiler's options, such as "-D TILE=16 -I kernels".
  std::string options{};
  /// Text for `#include "name"`, found before any file on disk.
  std::map<std::string, std::string> headers{};
  /// What messages call the source. Includes are also looked for beside it.
  std::string name = "program.cl";
  /// Whether to use the binary cache on disk.
  bool cache = true;
};

/// OpenCL C, built for every device of a context, or loaded from the binary cache. A failed build throws a
/// DriverError that holds the compiler's log.
class Program {
 public:
  Program(const Context& context, std::string_view source, const ProgramOptions& options = {});
  static Program from_file(const Context& context, const std::filesystem::path& file,
                           ProgramOptions options = {});

  [[nodiscard]] cl_program handle() const;
  [[nodiscard]] const Context& context() const;
  [[nodiscard]] bool from_cache() const;
  /// In alphabetical order.
  [[nodiscard]] std::vector<std::string> kernel_names() const;

  /// A look-up: every kernel is created with the program. The error for an unknown name lists the others.
  Kernel operator[](std::string_view name) const;

 private:
  std::shared_ptr<detail::ProgramState> state_;
};

/// The option " -D name=value", to append to ProgramOptions::options. The value is exact, keeps its type if
/// it is a float or a double, and is written alike in every locale.
std::string define(std::string_view name, float value);
std::string define(std::string_view name, double value);
template <std::integral T>
std::string define(std::string_view name, T value) {
  return fmt::format(" -D {}={}", name, +value);
}

/// $SCLPP_CACHE_DIR, else $XDG_CACHE_HOME/sclpp, else ~/.cache/sclpp; empty if there is no home either.
std::filesystem::path program_cache_folder();

}  // namespace sclpp
