#include "launch_checks.hpp"

#include <algorithm>

#include "context_state.hpp"
#include "program_state.hpp"

namespace sclpp::detail {
namespace {

using Base = ValueType::Base;

std::string describe(const Argument& argument) {
  const bool typed = argument.type.base != Base::any;
  const std::string contents = typed ? argument.type.name() : fmt::format("{} bytes", argument.bytes);
  switch (argument.kind) {
    case Argument::Kind::value:
      return "a value of " + contents;
    case Argument::Kind::buffer:
      return "a buffer of " + contents;
    case Argument::Kind::local:
      return "local memory of " + contents;
    default:
      return "a range of " + contents;
  }
}

std::string describe(const std::array<size_t, 3>& size) {
  return fmt::format("{}x{}x{}", size[0], size[1], size[2]);
}

bool kinds_match(Parameter::Kind parameter, Argument::Kind argument) {
  if (parameter == Parameter::Kind::value) return argument == Argument::Kind::value;
  if (parameter == Parameter::Kind::local) return argument == Argument::Kind::local;
  return argument == Argument::Kind::buffer || argument == Argument::Kind::temporary;
}

bool types_match(const ValueType& wanted, const ValueType& given, bool by_value) {
  if (wanted.base == Base::any || given.base == Base::any) return true;
  if (wanted.base == Base::record || given.base == Base::record) {
    // A struct's members cannot be seen, so it passes for any struct or vector of its size.
    const auto is_compound = [](const ValueType& type) {
      return type.base == Base::record || type.lanes > 1;
    };
    return is_compound(wanted) && is_compound(given) && wanted.bytes == given.bytes;
  }
  // The host keeps a half, which C++20 lacks, in a cl_half: a 16-bit unsigned integer.
  if (wanted.base != given.base && !(wanted.base == Base::f16 && given.base == Base::u16)) return false;
  return wanted.lanes == given.lanes || (!by_value && (wanted.lanes == 1 || given.lanes == 1));
}

ValueType wanted_type(const KernelState& kernel, size_t index, const Argument& argument) {
  if (const auto& builtin = kernel.builtin_types[index]) return *builtin;
  // Learning a declared type costs a build, which an argument without a type is not worth.
  return argument.type.base == Base::any ? ValueType{}
                                         : kernel.program.declared_type(kernel.parameters[index]);
}

void check_argument(const KernelState& kernel, size_t index, const Argument& argument) {
  const Parameter& parameter = kernel.parameters[index];
  const auto refuse = [&](std::string_view reason) {
    fail("{} is given {}{}", describe_parameter(kernel, index), describe(argument), reason);
  };
  if (argument.kind == Argument::Kind::buffer && is_foreign(*argument.resident, kernel.program.context())) {
    refuse(" from another context");
  }
  if (parameter.kind == Parameter::Kind::opaque) return;
  if (!kinds_match(parameter.kind, argument.kind)) refuse("");
  if (argument.output && parameter.read_only) refuse(" as an output, but cannot write to it");

  const ValueType wanted = wanted_type(kernel, index, argument);
  const bool by_value = parameter.kind == Parameter::Kind::value;
  if (!types_match(wanted, argument.type, by_value)) {
    refuse(kernel.builtin_types[index] ? "" : fmt::format("; {} is {}", parameter.type, wanted.name()));
  }
  if (by_value) {
    if (wanted.bytes != 0 && argument.bytes != wanted.bytes)
      refuse(fmt::format(", not of {} bytes", wanted.bytes));
  } else if (argument.type.base != Base::any && wanted.lanes > argument.type.lanes &&
             argument.bytes % wanted.bytes != 0) {
    refuse(fmt::format(" whose {} bytes are not a whole number of {}", argument.bytes, wanted.name()));
  }
}

void check_group(const KernelState& kernel, const KernelLimits& limits, const DeviceInfo& device,
                 const Range& global, const Group& group) {
  const auto refuse = [&](std::string_view reason) {
    fail("kernel {} cannot run in groups of {}: {}", kernel.name, describe(group.size), reason);
  };
  if (limits.required_group.given && group.size != limits.required_group.size) {
    refuse("it requires " + describe(limits.required_group.size));
  }
  for (size_t axis = 0; axis < 3; ++axis) {
    if (group.size[axis] > device.largest_group_per_axis[axis]) {
      refuse(fmt::format("{} allows {}", device.name, describe(device.largest_group_per_axis)));
    }
    if (group.size[axis] == 0 || global.size[axis] % group.size[axis] != 0) {
      refuse(fmt::format("they do not divide the {} items", describe(global.size)));
    }
  }
  if (group.items() > limits.largest_group) {
    refuse(fmt::format("its limit on {} is {} items", device.name, limits.largest_group));
  }
}

}  // namespace

std::string describe_parameter(const KernelState& kernel, size_t index) {
  return fmt::format("argument {} of kernel {} ({})", index + 1, kernel.name,
                     kernel.parameters[index].declaration());
}

void check_launch(const KernelState& kernel, size_t device, const Range& global, const Group& group,
                  std::span<const Argument> arguments) {
  if (arguments.size() != kernel.parameters.size()) {
    std::string list;
    for (const Parameter& parameter : kernel.parameters)
      list += (list.empty() ? "" : ", ") + parameter.declaration();
    fail("kernel {}({}) takes {} arguments, but is given {}", kernel.name, list, kernel.parameters.size(),
         arguments.size());
  }
  const DeviceInfo& info = kernel.program.context().device(device);
  const KernelLimits& limits = kernel.limits[device];
  size_t local_memory = limits.own_local_memory;
  for (size_t index = 0; index < arguments.size(); ++index) {
    const Argument& argument = arguments[index];
    check_argument(kernel, index, argument);
    if (argument.kind == Argument::Kind::local)
      local_memory += std::min(argument.bytes, SIZE_MAX - local_memory);
  }
  if (local_memory > info.local_memory) {
    fail("kernel {} needs {} bytes of local memory, but {} has {}", kernel.name, local_memory, info.name,
         info.local_memory);
  }
  const Group& chosen = group.given ? group : limits.required_group;
  if (chosen.given) check_group(kernel, limits, info, global, chosen);
}

}  // namespace sclpp::detail
