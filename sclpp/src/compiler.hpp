#pragma once

#include <string>
#include <vector>

#include "owned.hpp"
#include "sclpp/kernel.hpp"

namespace sclpp::detail {

struct Signature {
  std::string kernel;
  std::vector<Parameter> parameters;
};

/// What a build yields and the cache stores.
struct Binaries {
  std::vector<std::vector<unsigned char>> by_device;
  std::vector<Signature> signatures;  ///< In alphabetical order.
};

struct KernelLimits {
  size_t largest_group = 0;
  size_t own_local_memory = 0;  ///< Bytes that the kernel declares itself.
  Group required_group;
};

/// Throws a DriverError with the compiler's log, which calls the source `name`.
Owned<cl_program> build_source(const Context& context, const std::string& source, const std::string& options,
                               const std::string& name);
/// Null if the driver refuses the binaries.
Owned<cl_program> build_binaries(const Context& context, const Binaries& binaries,
                                 const std::string& options);

/// For a program from build_source(). In alphabetical order.
std::vector<Signature> signatures_of(cl_program program);
/// In the order of the context's devices; empty if the driver gives none.
std::vector<std::vector<unsigned char>> binaries_of(const Context& context, cl_program program);

KernelLimits limits_of(cl_kernel kernel, const DeviceInfo& device);

}  // namespace sclpp::detail
