#pragma once

#include <memory>
#include <vector>

#include "sclpp/passes/device_volume.hpp"
#include "sclpp/volume_labeller.hpp"
#include "volume/voxel_axes.hpp"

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
  /// About as many as it labels in a moment.
  [[nodiscard]] virtual std::size_t voxels_between_reports() const = 0;
};

std::unique_ptr<VoxelClassifier> prepare_for_voxels(const Device& device, const Classifier& classifier,
                                                    const math::VoxelAxes& axes, ecoc::Decoding decoding);

/// ECOC has a kernel that computes the features itself.
std::unique_ptr<VoxelClassifier> prepare_ecoc_for_voxels(const Device& device, const ecoc::Model& model,
                                                         const math::VoxelAxes& axes,
                                                         ecoc::Decoding decoding);

}  // namespace sclpp
