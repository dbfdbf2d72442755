// Stands for the CUDA back end in a build without it.
#include "backend.hpp"
#include "sclpp/error.hpp"

namespace sclpp::cuda {

std::vector<DeviceDescription> describe() {
  return {missing_api(Api::cuda, "this build has no CUDA; build with nvcc on the PATH")};
}

std::shared_ptr<Backend> open(const DeviceDescription& device, const DeviceOptions& /*options*/) {
  throw Error(device.problem);
}

}  // namespace sclpp::cuda
