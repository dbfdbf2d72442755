#pragma once

#include <cuda_runtime_api.h>

#include <string_view>

#include "sclpp/error.hpp"

namespace sclpp::cuda {

inline void check(cudaError_t status, std::string_view action) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // or the host program would find it
  fail("cannot {}: {}", action, cudaGetErrorString(status));
}

/// Makes a device current for a scope, and leaves the caller's as it was.
class CurrentDevice {
 public:
  explicit CurrentDevice(int device) {
    if (cudaGetDevice(&previous_) == cudaSuccess && previous_ != device) {
      switched_ = cudaSetDevice(device) == cudaSuccess;
    }
  }
  ~CurrentDevice() {
    if (switched_) cudaSetDevice(previous_);
  }
  CurrentDevice(const CurrentDevice&) = delete;
  CurrentDevice& operator=(const CurrentDevice&) = delete;

 private:
  int previous_ = 0;
  bool switched_ = false;
};

}  // namespace sclpp::cuda
