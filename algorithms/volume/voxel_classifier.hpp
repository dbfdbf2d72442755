#pragma once

#include <memory>
#include <vector>

#include "sclpp/passes/device_volume.hpp"
#include "sclpp/volume_labeller.hpp"
#include "volume/voxel_frame.hpp"

namespace sclpp {

/// Which classes to find, and what to write for each. Those not selected share one label.
struct ClassChoice {
  std::vector<bool> selected;
  std::vector<std::uint8_t> label_of_class;

  bool operator==(const ClassChoice&) const = default;
};

/// A classifier of any method, prepared on a device for the voxels of one scan.
class VoxelClassifier {
 public:
  virtual ~VoxelClassifier() = default;

  virtual void choose(const ClassChoice& choice) = 0;
  virtual void label(const passes::Slab& slab) const = 0;
};

std::unique_ptr<VoxelClassifier> prepare_for_voxels(const Device& device, const ecoc::Model& model,
                                                    const Shape& shape, const VoxelFrame& frame,
                                                    const LabelOptions& options);

}  // namespace sclpp
