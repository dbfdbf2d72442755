#pragma once

#include "gpu/launcher.hpp"
#include "sclpp/passes/svm.hpp"

namespace sclpp::gpu {

/// CLASSES and BLOCK of kernels_cl/svm.cl.
struct SvmShape {
  std::uint32_t classes;
  std::uint32_t block;
};

SvmShape svm_shape(std::size_t classes);

void svm_scores(const Device& device, Launcher& launcher, const passes::SvmTables& tables,
                const Array<float>& values, std::uint32_t rows, const Array<std::uint32_t>& scores);

}  // namespace sclpp::gpu
