#pragma once

#include <map>
#include <string>

namespace sclpp::opencl {

/// The text of every file in kernels_cl/, by its path there. The build generates the definition.
std::map<std::string, std::string> kernel_sources();

}  // namespace sclpp::opencl
