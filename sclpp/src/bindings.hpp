#pragma once

// Khronos's C++ bindings, for their typed queries. They are slow to compile, so few files include this.

#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#include <CL/opencl.hpp>
