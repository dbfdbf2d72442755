#pragma once

#include "sclpp/passes/blur.hpp"

namespace sclpp::openmp {

void blur(int threads, const passes::Blur& job, const void* source, void* result);

}  // namespace sclpp::openmp
