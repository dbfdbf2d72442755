#pragma once

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#include <CL/cl.h>

#include <string>
#include <string_view>

#include "sclpp/error.hpp"

namespace sclpp {

/// The CL_* name of a status code, or its number if it has none.
std::string status_name(cl_int status);

/// A failure that the OpenCL driver reported.
class DriverError : public Error {
 public:
  /// The message reads "cannot ACTION: CL_NAME", with `details` on the lines below.
  DriverError(cl_int status, std::string_view action, std::string_view details = {});

  [[nodiscard]] cl_int status() const { return status_; }

 private:
  cl_int status_;
};

/// Throws a DriverError unless `status` is CL_SUCCESS.
inline void check_status(cl_int status, std::string_view action) {
  if (status != CL_SUCCESS) throw DriverError(status, action);
}

}  // namespace sclpp
