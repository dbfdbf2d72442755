#pragma once

#include "sclpp/cube.hpp"
#include "sclpp/passes/cube.hpp"

namespace sclpp::cube {

/// Other work on every pixel of the same cube. A GPU does it while the host finds an eigenvector, and the CPU
/// can do it while the pixels are in its cache.
struct Companion {
  passes::SpectraVisitor work;
  /// Whether small blocks suit it, from several threads at once.
  bool in_blocks = false;

  void work_alone(const Device& device, const passes::Spectra& spectra) const {
    if (work) in_blocks ? passes::visit_in_blocks(device, spectra, work) : work(spectra, 0);
  }
};

/// Projects a cube on its first principal component, without the whole covariance where that is quicker.
/// Returns the passes over the cube that it took, or 0 if it took the whole covariance.
int project_on_first(const Device& device, const DeviceCube& cube, const Array<float>& projected,
                     Companion companion = {});

}  // namespace sclpp::cube
