#include "ecoc/tables.hpp"
#include "math/ecoc_voxel.h"
#include "volume/voxel_classifier.hpp"

namespace sclpp {
namespace {

/// The table that math/ecoc_voxel.h describes.
std::vector<std::uint16_t> rows_by_level(const ecoc::RowIndex& index, const math::VoxelAxes& axes) {
  std::vector<std::uint16_t> row_of;
  for (std::size_t stored = math::VOXEL_GRADIENT; stored < math::VOXEL_FEATURES; ++stored) {
    const std::size_t feature = stored < math::VOXEL_MAGNITUDE
                                    ? math::VOXEL_GRADIENT + axes.anatomical[stored - math::VOXEL_GRADIENT]
                                    : stored;
    for (int level = 0; level < math::VOXEL_LEVELS; ++level) row_of.push_back(index.row(feature, level));
  }
  for (std::size_t axis = 0; axis < 3; ++axis) {
    for (std::size_t at = 0; at < axes.size[axis]; ++at) {
      row_of.push_back(index.row(math::VOXEL_POSITION + axes.anatomical[axis],
                                 math::position_level_along(&axes, axis, at)));
    }
  }
  return row_of;
}

class EcocVoxels final : public VoxelClassifier {
 public:
  EcocVoxels(const Device& device, ecoc::Model model, const math::VoxelAxes& axes, ecoc::Decoding decoding)
      : device_(device),
        model_(std::move(model)),
        index_(model_),
        decoding_(decoding),
        voxel_rows_{axes.scale, {device, rows_by_level(index_, axes)}} {}

  void choose(const ClassChoice& choice) override {
    tables_ = ecoc::make_tables(device_, model_, index_, choice.selected, choice.label_of_class, decoding_);
  }

  void label(const passes::Slab& slab) const override {
    passes::ecoc_volume(device_, slab, voxel_rows_, tables_);
  }

  [[nodiscard]] std::size_t voxels_between_reports() const override { return std::size_t{1} << 26; }

 private:
  Device device_;
  ecoc::Model model_;
  ecoc::RowIndex index_;
  ecoc::Decoding decoding_;
  passes::VoxelRows voxel_rows_;
  passes::EcocTables tables_;
};

}  // namespace

std::unique_ptr<VoxelClassifier> prepare_ecoc_for_voxels(const Device& device, const ecoc::Model& model,
                                                         const math::VoxelAxes& axes,
                                                         ecoc::Decoding decoding) {
  return std::make_unique<EcocVoxels>(device, model, axes, decoding);
}

}  // namespace sclpp
