// The calls on OpenCL's objects are in opencl/backend.cpp.
#include "hosted.hpp"

namespace sclpp {
namespace {

cuda::Hosted& cuda_backend(const Device& device) {
  require_api(device, Api::cuda);
  return dynamic_cast<cuda::Hosted&>(device.backend());
}

}  // namespace

void require_api(const Device& device, Api api) {
  if (device.description().api != api)
    fail("{} is not {} device", device.description().id(), api == Api::cuda ? "a CUDA" : "an OpenCL");
}

Device adopt_cuda_stream(int device, CUstream_st* stream, const DeviceOptions& options,
                         const std::shared_ptr<const void>& owner) {
  return Device(cuda::adopt(device, stream, options, owner));
}

RawArray adopt_pointer(const Device& device, void* pointer, std::size_t bytes,
                       std::shared_ptr<const void> owner) {
  if (bytes == 0) return {device, 0};
  if (pointer == nullptr) fail("a null pointer cannot hold {} bytes", bytes);
  if (device.description().api == Api::cpu)
    return {device, {std::const_pointer_cast<void>(std::move(owner)), pointer}, bytes};
  return {device, cuda_backend(device).adopt(pointer, bytes, std::move(owner)), bytes};
}

int cuda_device_of(const void* pointer) {
  return cuda::device_of(pointer);
}

CUstream_st* cuda_stream_of(const Device& device) {
  return cuda_backend(device).stream();
}

void* pointer_of(const Device& device, const RawArray& array) {
  array.check_device(device);
  if (device.description().api != Api::cpu) cuda_backend(device).lend(array.handle());
  return array.bytes() > 0 ? array.handle() : nullptr;
}

void order_after_stream(const Device& device, CUstream_st* stream) {
  cuda_backend(device).order(stream, cuda_stream_of(device));
}

void order_before_stream(const Device& device, CUstream_st* stream) {
  cuda_backend(device).order(cuda_stream_of(device), stream);
}

}  // namespace sclpp
