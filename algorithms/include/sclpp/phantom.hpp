#pragma once

#include <cstdint>

#include "sclpp/volume_model.hpp"

namespace sclpp {

struct PhantomOptions {
  Shape shape{128, 96, 80};
  /// Background and 1 to 254 organs.
  std::size_t classes = 9;
  /// The standard deviation, in Hounsfield units.
  double noise = 12;
  std::uint64_t seed = 0;
};

/// A synthetic 16-bit CT with its true labels: a trunk in air, 360x270x225 mm, around overlapping ellipsoidal
/// organs. Some organs are as dense as others, so that intensity alone cannot label it.
LabelledScan make_phantom(const PhantomOptions& options = {}, int threads = 0);

/// Nearly normal, with mean 0 and deviation 1: the noise of item `index` of a generated image.
double phantom_noise(std::uint64_t seed, std::uint64_t index);

}  // namespace sclpp
