#pragma once

#include <optional>
#include <string>
#include <vector>

#include "command.hpp"
#include "sclpp/evaluation.hpp"

namespace sclpp::cli {

/// The options of `evaluate` that every kind of data has.
class ProtocolOptions {
 public:
  /// `group` is the command's own --group, which excludes the other schemes.
  void add_options(Command& command, const std::string& test_help, const Option& group);

  /// The one or two files of --test, or none.
  [[nodiscard]] const std::vector<std::string>& test() const { return test_; }
  /// With `otherwise` as its scheme, unless --test or --folds is given.
  [[nodiscard]] Protocol protocol(Protocol::Scheme otherwise) const;

 private:
  std::vector<std::string> test_;
  std::optional<std::size_t> folds_;
  std::optional<std::size_t> runs_;
};

}  // namespace sclpp::cli
