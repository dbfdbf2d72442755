#pragma once

#include <span>
#include <string>

#include "sclpp/argument.hpp"
#include "sclpp/kernel.hpp"

namespace sclpp::detail {

/// Throws unless the arguments suit the kernel's signature, and the group and the local memory suit its
/// limits on the context's device with this index. A launch that passes costs no allocation and no driver
/// call.
void check_launch(const KernelState& kernel, size_t device, const Range& global, const Group& group,
                  std::span<const Argument> arguments);

/// Such as "argument 2 of kernel saxpy (__global const float* x)", counting from 1.
std::string describe_parameter(const KernelState& kernel, size_t index);

}  // namespace sclpp::detail
