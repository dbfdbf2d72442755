#pragma once

#include <deque>
#include <mutex>
#include <optional>

#include "compiler.hpp"
#include "sclpp/program.hpp"
#include "sclpp/value_type.hpp"

namespace sclpp::detail {

struct KernelState {
  KernelState(ProgramState& owner, Signature signature);

  ProgramState& program;
  std::string name;
  std::vector<Parameter> parameters;
  std::vector<std::optional<ValueType>> builtin_types;  ///< By parameter; none for a typedef or a struct.
  Owned<cl_kernel> handle;
  std::vector<KernelLimits> limits;  ///< By device.
  std::mutex mutex;
};

class ProgramState {
 public:
  ProgramState(Context context, std::string_view source, const ProgramOptions& options);

  [[nodiscard]] cl_program handle() const { return handle_.get(); }
  [[nodiscard]] const Context& context() const { return context_; }
  [[nodiscard]] const std::string& name() const { return options_.name; }
  [[nodiscard]] bool from_cache() const { return from_cache_; }
  /// In alphabetical order.
  std::deque<KernelState>& kernels() { return kernels_; }

  /// What the typedef or struct of a kernel's parameter stands for. The first call asks the compiler.
  ValueType declared_type(const Parameter& parameter);

 private:
  Context context_;
  ProgramOptions options_;  // Without the headers, which source_ includes.
  std::string source_;
  bool from_cache_ = false;
  Owned<cl_program> handle_;
  std::deque<KernelState> kernels_;
  std::mutex probe_mutex_;
  std::map<const Parameter*, ValueType> declared_types_;
};

}  // namespace sclpp::detail
