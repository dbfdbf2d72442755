#include "compiler.hpp"

#include <algorithm>

#include "bindings.hpp"
#include "includes.hpp"
#include "type_names.hpp"

namespace sclpp::detail {
namespace {

constexpr bool retain = true;

std::vector<cl::Device> devices_of(const Context& context) {
  std::vector<cl::Device> devices;
  for (const DeviceInfo& device : context.devices()) devices.emplace_back(device.id, retain);
  return devices;
}

Owned<cl_program> take(cl::Program& program) {
  return Owned<cl_program>(std::exchange(program(), nullptr));
}

std::string without_nulls(std::string text) {
  std::erase(text, '\0');
  return text;
}

std::string failure_log(const cl::Program& program, const Context& context) {
  std::string log;
  for (const cl::Device& device : devices_of(context)) {
    if (program.getBuildInfo<CL_PROGRAM_BUILD_STATUS>(device) == CL_BUILD_SUCCESS) continue;
    const std::string part = without_nulls(program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device));
    if (log.find(part) == std::string::npos) log += part;
  }
  return log.erase(log.find_last_not_of(" \n") + 1);
}

Parameter::Kind kind_of(cl_kernel_arg_address_qualifier space) {
  switch (space) {
    case CL_KERNEL_ARG_ADDRESS_GLOBAL:
      return Parameter::Kind::global;
    case CL_KERNEL_ARG_ADDRESS_CONSTANT:
      return Parameter::Kind::constant;
    case CL_KERNEL_ARG_ADDRESS_LOCAL:
      return Parameter::Kind::local;
    default:
      return Parameter::Kind::value;
  }
}

Parameter parameter_of(const cl::Kernel& kernel, cl_uint index) {
  cl_int status = CL_SUCCESS;
  const std::string type = without_nulls(kernel.getArgInfo<CL_KERNEL_ARG_TYPE_NAME>(index, &status));
  if (status != CL_SUCCESS) return {};
  Parameter parameter{without_nulls(kernel.getArgInfo<CL_KERNEL_ARG_NAME>(index)), plain_type_name(type)};
  // PoCL's headers put this before any name that a built-in function has, such as "step".
  if (parameter.name.starts_with("_cl_")) parameter.name.erase(0, 4);
  const bool is_image =
      kernel.getArgInfo<CL_KERNEL_ARG_ACCESS_QUALIFIER>(index) != CL_KERNEL_ARG_ACCESS_NONE &&
      type.find('*') == std::string::npos && type.find("image") != std::string::npos;
  if (is_image || parameter.type == "sampler_t") return parameter;
  parameter.kind = kind_of(kernel.getArgInfo<CL_KERNEL_ARG_ADDRESS_QUALIFIER>(index));
  const bool is_const =
      (kernel.getArgInfo<CL_KERNEL_ARG_TYPE_QUALIFIER>(index) & CL_KERNEL_ARG_TYPE_CONST) != 0;
  parameter.read_only =
      parameter.kind == Parameter::Kind::constant || (is_const && parameter.kind != Parameter::Kind::value);
  return parameter;
}

}  // namespace

Owned<cl_program> build_source(const Context& context, const std::string& source, const std::string& options,
                               const std::string& name) {
  cl_int status = CL_SUCCESS;
  cl::Program program(cl::Context(context.handle(), retain), source, false, &status);
  check_status(status, "create a program from " + name);
  status = program.build(devices_of(context), (options + " -cl-kernel-arg-info").c_str());
  if (status != CL_SUCCESS) {
    const std::string with_options = options.empty() ? "" : fmt::format(" with the options '{}'", options);
    throw DriverError(status, fmt::format("build {} for {}{}", name, context.device().name, with_options),
                      relocate_log(failure_log(program, context), source));
  }
  return take(program);
}

Owned<cl_program> build_binaries(const Context& context, const Binaries& binaries,
                                 const std::string& options) {
  const std::vector<cl::Device> devices = devices_of(context);
  cl_int status = CL_SUCCESS;
  cl::Program program(cl::Context(context.handle(), retain), devices, binaries.by_device, nullptr, &status);
  if (status != CL_SUCCESS || program.build(devices, options.c_str()) != CL_SUCCESS) return nullptr;
  return take(program);
}

std::vector<Signature> signatures_of(cl_program program) {
  cl::Program built(program, retain);
  if (built.getInfo<CL_PROGRAM_NUM_KERNELS>() == 0) return {};
  std::vector<cl::Kernel> kernels;
  check_status(built.createKernels(&kernels), "create a program's kernels");
  std::vector<Signature> signatures;
  for (const cl::Kernel& kernel : kernels) {
    Signature& signature = signatures.emplace_back();
    signature.kernel = without_nulls(kernel.getInfo<CL_KERNEL_FUNCTION_NAME>());
    const cl_uint count = kernel.getInfo<CL_KERNEL_NUM_ARGS>();
    for (cl_uint index = 0; index < count; ++index)
      signature.parameters.push_back(parameter_of(kernel, index));
  }
  std::sort(signatures.begin(), signatures.end(),
            [](const auto& a, const auto& b) { return a.kernel < b.kernel; });
  return signatures;
}

std::vector<std::vector<unsigned char>> binaries_of(const Context& context, cl_program program) {
  const cl::Program built(program, retain);
  cl_int status = CL_SUCCESS;
  cl::Program::Binaries binaries = built.getInfo<CL_PROGRAM_BINARIES>(&status);
  const std::vector<cl::Device> order = built.getInfo<CL_PROGRAM_DEVICES>();
  if (status != CL_SUCCESS || binaries.size() != order.size()) return {};
  cl::Program::Binaries by_device;
  for (const DeviceInfo& device : context.devices()) {
    const auto found =
        std::find_if(order.begin(), order.end(), [&](const cl::Device& d) { return d() == device.id; });
    if (found == order.end() || binaries[found - order.begin()].empty()) return {};
    by_device.push_back(std::move(binaries[found - order.begin()]));
  }
  return by_device;
}

KernelLimits limits_of(cl_kernel kernel, const DeviceInfo& device) {
  const cl::Kernel subject(kernel, retain);
  const cl::Device on(device.id, retain);
  cl_int status = CL_SUCCESS;
  const size_t largest = subject.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(on, &status);
  check_status(status, "query a kernel's limits");
  const auto required = subject.getWorkGroupInfo<CL_KERNEL_COMPILE_WORK_GROUP_SIZE>(on);
  const Group group = required[0] != 0 ? Group(required[0], required[1], required[2]) : Group();
  // A kernel that was compiled for a group can run it, whatever the driver estimates.
  return {std::min(std::max(largest, group.items()), device.largest_group),
          subject.getWorkGroupInfo<CL_KERNEL_LOCAL_MEM_SIZE>(on), group};
}

}  // namespace sclpp::detail
