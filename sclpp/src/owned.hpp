#pragma once

#include <memory>
#include <type_traits>

#include "sclpp/status.hpp"

namespace sclpp::detail {

struct Release {
  void operator()(cl_context handle) const { clReleaseContext(handle); }
  void operator()(cl_command_queue handle) const { clReleaseCommandQueue(handle); }
  void operator()(cl_mem handle) const { clReleaseMemObject(handle); }
  void operator()(cl_program handle) const { clReleaseProgram(handle); }
  void operator()(cl_kernel handle) const { clReleaseKernel(handle); }
};

/// One reference to an OpenCL object.
template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Release>;

inline bool is_out_of_memory(cl_int status) {
  return status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_RESOURCES ||
         status == CL_OUT_OF_HOST_MEMORY;
}

inline Owned<cl_command_queue> create_queue(cl_context context, cl_device_id device, bool profiling) {
  cl_int status = CL_SUCCESS;
  Owned<cl_command_queue> queue(
      clCreateCommandQueue(context, device, profiling ? CL_QUEUE_PROFILING_ENABLE : 0, &status));
  check_status(status, "create a queue");
  return queue;
}

}  // namespace sclpp::detail
