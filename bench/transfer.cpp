#include <numeric>

#include "cases.hpp"
#include "sclpp/array.hpp"
#include "sclpp/sclpp.hpp"

#ifdef SCLPP_HAS_CUDA
#include <cuda_runtime_api.h>
#endif

namespace sclpp::bench {
namespace {

/// The API's own blocking copies between ordinary memory and a buffer of their own.
struct PlainCopies {
  std::function<void(const void*)> upload;
  std::function<void(void*)> download;
};

PlainCopies plain_copies(const DeviceDescription& device, std::size_t bytes) {
#ifdef SCLPP_HAS_CUDA
  if (device.api == Api::cuda) {
    const auto check = [](cudaError_t status) {
      if (status != cudaSuccess) throw Error(cudaGetErrorString(status));
    };
    void* allocated = nullptr;
    check(cudaSetDevice(static_cast<int>(device.index)));
    check(cudaMalloc(&allocated, bytes));
    const std::shared_ptr<void> memory(allocated, cudaFree);
    return {[=](const void* host) {
              check(cudaMemcpy(memory.get(), host, bytes, cudaMemcpyHostToDevice));
              check(cudaStreamSynchronize(nullptr));
            },
            [=](void* host) { check(cudaMemcpy(host, memory.get(), bytes, cudaMemcpyDeviceToHost)); }};
  }
#endif
  const Context context(opencl_devices().at(device.index));
  const RawBuffer buffer(context, bytes);
  return {[=](const void* host) {
            cl_command_queue queue = context.queue().handle();
            check_status(
                clEnqueueWriteBuffer(queue, buffer.handle(), CL_TRUE, 0, bytes, host, 0, nullptr, nullptr),
                "copy");
            check_status(clFinish(queue), "wait");
          },
          [=](void* host) {
            cl_command_queue queue = context.queue().handle();
            check_status(
                clEnqueueReadBuffer(queue, buffer.handle(), CL_TRUE, 0, bytes, host, 0, nullptr, nullptr),
                "copy");
          }};
}

}  // namespace

Results transfer_case(const Setup& setup) {
  std::vector<std::uint32_t> sent(static_cast<std::size_t>(setup.scale * (64 << 20)));
  std::iota(sent.begin(), sent.end(), 1);
  std::vector<std::uint32_t> received(sent.size());
  const auto bytes = static_cast<double>(sent.size() * sizeof sent[0]);

  Results results{fmt::format("{:.4g} MiB of ordinary host memory", bytes / 0x1p20), {}};
  for (const Device& device : setup.devices) {
    const std::string id = device.description().id();
    if (device.description().api == Api::cpu) continue;
    const PlainCopies plain = plain_copies(device.description(), sent.size() * sizeof sent[0]);
    const Array<std::uint32_t> array(device, sent.size());
    const auto add = [&](const char* direction, const std::vector<Timing>& timings) {
      results.rows.push_back({fmt::format("plain copy {}", direction), id, timings[0], bytes});
      results.rows.push_back({fmt::format("sclpp {}", direction), id, timings[1], bytes, timings[0].median});
    };
    add("to the device", time_together({[&] { plain.upload(sent.data()); },
                                        [&] {
                                          array.write(sent);
                                          device.finish();
                                        }}));
    add("to the host",
        time_together({[&] { plain.download(received.data()); }, [&] { array.read(received); }}));
    if (array.read() != sent) fail("{} changed the data in a transfer", id);
  }
  return results;
}

}  // namespace sclpp::bench
