#include <algorithm>

#include "program_state.hpp"
#include "type_names.hpp"

namespace sclpp {

detail::KernelState::KernelState(ProgramState& owner, Signature signature)
    : program(owner), name(std::move(signature.kernel)), parameters(std::move(signature.parameters)) {
  cl_int status = CL_SUCCESS;
  handle.reset(clCreateKernel(program.handle(), name.c_str(), &status));
  check_status(status, "create kernel " + name);
  for (const Parameter& parameter : parameters) {
    builtin_types.push_back(parameter.kind == Parameter::Kind::opaque ? ValueType{}
                                                                      : builtin_type(parameter.type));
  }
  for (const DeviceInfo& device : program.context().devices())
    limits.push_back(limits_of(handle.get(), device));
}

std::string Parameter::declaration() const {
  if (kind == Kind::value || kind == Kind::opaque) return fmt::format("{} {}", type, name);
  if (kind == Kind::constant) return fmt::format("__constant {}* {}", type, name);
  return fmt::format("{} {}{}* {}", kind == Kind::global ? "__global" : "__local", read_only ? "const " : "",
                     type, name);
}

cl_kernel Kernel::handle() const {
  return state_->handle.get();
}

const Context& Kernel::context() const {
  return state_->program.context();
}

const std::string& Kernel::name() const {
  return state_->name;
}

const std::vector<Parameter>& Kernel::signature() const {
  return state_->parameters;
}

size_t Kernel::largest_group(size_t device) const {
  return largest_group(context().device(device));
}

size_t Kernel::largest_group(const DeviceInfo& device) const {
  const std::vector<DeviceInfo>& devices = context().devices();
  for (size_t index = 0; index < devices.size(); ++index) {
    if (devices[index].id == device.id) return state_->limits[index].largest_group;
  }
  fail("kernel {} was not built for {}", name(), device.name);
}

Group Kernel::fit(Group wanted, size_t device) const {
  const DeviceInfo& info = context().device(device);
  const detail::KernelLimits& limits = state_->limits[device];
  if (limits.required_group.given) return limits.required_group;
  for (size_t axis = 0; axis < 3; ++axis) {
    while (wanted.size[axis] > info.largest_group_per_axis[axis]) wanted.size[axis] /= 2;
  }
  // Of equal axes the last gives way, since neighbours along the first usually share memory accesses.
  while (wanted.items() > limits.largest_group)
    *std::max_element(wanted.size.rbegin(), wanted.size.rend()) /= 2;
  return wanted;
}

}  // namespace sclpp
