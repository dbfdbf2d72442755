#include <algorithm>

#include "cases.hpp"
#include "sclpp/sclpp.hpp"

namespace sclpp::bench {
namespace {

constexpr std::size_t items = 1024;
constexpr const char* source = R"(
__kernel void saxpy(float a, __global const float* x, __global float* y) {
  y[get_global_id(0)] += a * x[get_global_id(0)];
})";

void time_launches(const DeviceDescription& device, std::vector<Result>& rows) {
  const Context context(opencl_devices().at(device.index));
  const Program program(context, source);
  const std::vector<float> ones(items, 1);
  const Buffer<float> x(context, ones);
  const Buffer<float> y(context, ones);

  // The plain way has a kernel object of its own, so that neither disturbs the other's arguments.
  const Program twin(context, source);
  cl_kernel kernel = twin["saxpy"].handle();
  cl_command_queue queue = context.queue().handle();
  const std::array<cl_mem, 2> memory{x.handle(), y.handle()};
  const auto raw = [&] {
    const float a = 1;
    const cl_int status = clSetKernelArg(kernel, 0, sizeof a, &a) |
                          clSetKernelArg(kernel, 1, sizeof(cl_mem), memory.data()) |
                          clSetKernelArg(kernel, 2, sizeof(cl_mem), &memory[1]);
    check_status(status, "set the arguments");
    check_status(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &items, nullptr, 0, nullptr, nullptr),
                 "launch");
    check_status(clFinish(queue), "wait");
  };
  const std::vector<Timing> timings =
      time_together({raw, [&] { launch(program["saxpy"], items, 1.0F, x, y); }});
  if (y.read() != std::vector<float>(items, static_cast<float>(3 + 2 * timings[0].runs))) {
    fail("{} lost a launch", device.id());
  }

  std::vector<float> host = ones;
  const Timing copying = time_call([&] { launch(program["saxpy"], items, 1.0F, in(ones), inout(host)); });
  rows.push_back({"raw OpenCL launch and wait", device.id(), timings[0]});
  rows.push_back({"level 1, resident buffers", device.id(), timings[1], 0, timings[0].median});
  rows.push_back({"level 1, host ranges", device.id(), copying});
}

}  // namespace

Results launch_case(const Setup& setup) {
  Results results{fmt::format("saxpy on {} floats", items), {}};
  for (const Device& device : setup.devices) {
    if (device.description().api == Api::opencl) time_launches(device.description(), results.rows);
  }
  return results;
}

}  // namespace sclpp::bench
