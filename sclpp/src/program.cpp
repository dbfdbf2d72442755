#include <algorithm>
#include <cmath>

#include "binary_cache.hpp"
#include "context_state.hpp"
#include "includes.hpp"
#include "program_state.hpp"
#include "read_bytes.hpp"
#include "type_names.hpp"

namespace sclpp {
namespace {

std::string define_number(std::string_view name, double value, std::string_view suffix) {
  if (std::isnan(value)) return fmt::format(" -D {}=NAN", name);
  if (std::isinf(value)) return fmt::format(" -D {}={}INFINITY", name, value < 0 ? "-" : "");
  return fmt::format(" -D {}={:.16e}{}", name, value, suffix);
}

}  // namespace

namespace detail {

ProgramState::ProgramState(Context context, std::string_view source, const ProgramOptions& options)
    : context_(std::move(context)), options_{options.options, {}, options.name, options.cache} {
  ExpandedSource expanded = expand_includes(source, options);
  source_ = std::move(expanded.text);
  std::optional<CacheEntry> entry;
  if (options.cache && expanded.complete) entry.emplace(context_.devices(), source_, options.options);

  std::optional<Binaries> binaries = entry ? entry->load() : std::nullopt;
  if (binaries) handle_ = build_binaries(context_, *binaries, options.options);
  from_cache_ = handle_ != nullptr;
  if (!from_cache_) {
    handle_ = build_source(context_, source_, options.options, options.name);
    binaries = {{}, signatures_of(handle())};
    if (entry && entry->prepare_folder()) {
      binaries->by_device = binaries_of(context_, handle());
      if (!binaries->by_device.empty()) entry->store(*binaries);
    }
  }
  for (Signature& signature : binaries->signatures) kernels_.emplace_back(*this, std::move(signature));
}

ValueType ProgramState::declared_type(const Parameter& parameter) {
  const std::lock_guard lock(probe_mutex_);
  if (declared_types_.empty()) {
    std::vector<const Parameter*> declared;
    std::vector<std::string> names;
    for (const KernelState& kernel : kernels_) {
      for (size_t i = 0; i < kernel.parameters.size(); ++i) {
        if (kernel.builtin_types[i]) continue;
        declared.push_back(&kernel.parameters[i]);
        names.push_back(kernel.parameters[i].type);
      }
    }
    const std::vector<ValueType> types = probe_types(context_, source_, options_, names);
    for (size_t i = 0; i < declared.size(); ++i) declared_types_[declared[i]] = types[i];
  }
  return declared_types_.at(&parameter);
}

}  // namespace detail

Program::Program(const Context& context, std::string_view source, const ProgramOptions& options)
    : state_(std::make_shared<detail::ProgramState>(context, source, options)) {}

Program Program::from_file(const Context& context, const std::filesystem::path& file,
                           ProgramOptions options) {
  const std::optional<std::string> source = detail::read_bytes(file);
  if (!source) fail("cannot read {}", file.string());
  options.name = file.string();
  return {context, *source, options};
}

cl_program Program::handle() const {
  return state_->handle();
}

const Context& Program::context() const {
  return state_->context();
}

bool Program::from_cache() const {
  return state_->from_cache();
}

std::vector<std::string> Program::kernel_names() const {
  std::vector<std::string> names;
  for (const detail::KernelState& kernel : state_->kernels()) names.push_back(kernel.name);
  return names;
}

Kernel Program::operator[](std::string_view name) const {
  std::deque<detail::KernelState>& kernels = state_->kernels();
  const auto found =
      std::lower_bound(kernels.begin(), kernels.end(), name,
                       [](const auto& kernel, std::string_view key) { return kernel.name < key; });
  if (found == kernels.end() || found->name != name) {
    std::string others;
    for (const detail::KernelState& kernel : kernels) others += (others.empty() ? "" : ", ") + kernel.name;
    fail("{} has no kernel {}; it has {}", state_->name(), name, others.empty() ? "none" : others);
  }
  return detail::Access::make<Kernel>(std::shared_ptr<detail::KernelState>(state_, &*found));
}

std::string define(std::string_view name, float value) {
  return define_number(name, value, "f");
}

std::string define(std::string_view name, double value) {
  return define_number(name, value, "");
}

}  // namespace sclpp
