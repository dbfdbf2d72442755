#include "plain_ecoc.hpp"

#include <algorithm>

#include "math/voxel_slab.h"
#include "sclpp/parallel.hpp"
#include "volume/voxel_frame.hpp"

namespace sclpp::bench {
namespace {

std::uint8_t decide(const ecoc::Model& model, const std::array<float, math::VOXEL_FEATURES>& features,
                    std::span<const double> recall_sums) {
  std::array<double, most_classes> scores;
  std::fill_n(scores.begin(), model.classes, 0);
  const ecoc::Duel* duel = model.duels.data();
  for (std::size_t lower = 0; lower < model.classes; ++lower) {
    for (std::size_t upper = lower + 1; upper < model.classes; ++upper, ++duel) {
      std::int32_t margin = duel->bias;
      for (const ecoc::Stump& stump : duel->stumps) {
        margin += (2 * static_cast<int>(features[stump.feature] > stump.threshold) - 1) * stump.weight;
      }
      const double sign = margin >= 0 ? 1 : -1;
      scores[lower] += sign * duel->lower_recall;
      scores[upper] -= sign * duel->upper_recall;
    }
  }
  for (std::size_t index = 0; index < model.classes; ++index) scores[index] /= recall_sums[index];
  return std::max_element(scores.begin(), scores.begin() + model.classes) - scores.begin();
}

}  // namespace

std::vector<std::uint8_t> label_plainly(const Volume& scan, const VolumeModel& model,
                                        std::span<const std::size_t> slices, int threads) {
  const auto& classifier = std::get<ecoc::Model>(model.classifier);
  std::vector<double> recall_sums(classifier.classes);
  for (std::size_t lower = 0; lower < classifier.classes; ++lower) {
    for (std::size_t upper = lower + 1; upper < classifier.classes; ++upper) {
      recall_sums[lower] += classifier.duel(lower, upper).lower_recall;
      recall_sums[upper] += classifier.duel(lower, upper).upper_recall;
    }
  }
  const VoxelFrame frame(scan, {}, model.scale);
  const Shape& shape = scan.shape;
  const auto at = [&](std::size_t x, std::size_t y, std::size_t z) {
    const auto* voxels = static_cast<const std::int16_t*>(scan.voxels.get());
    return math::voxel_in_window(voxels[(z * shape[1] + y) * shape[0] + x], frame.voxel_scale());
  };

  std::vector<std::uint8_t> labels(slices.size() * shape[1] * shape[0]);
  parallel_for(slices.size() * shape[1], threads, [&](std::size_t row, int) {
    using math::index_after;
    using math::index_before;
    const std::size_t y = row % shape[1];
    const std::size_t z = slices[row / shape[1]];
    for (std::size_t x = 0; x < shape[0]; ++x) {
      const math::VoxelLevels levels = math::voxel_levels(
          at(x, y, z), at(index_after(x, shape[0]), y, z) - at(index_before(x), y, z),
          at(x, index_after(y, shape[1]), z) - at(x, index_before(y), z),
          at(x, y, index_after(z, shape[2])) - at(x, y, index_before(z)), frame.voxel_scale());
      labels[row * shape[0] + x] = decide(classifier, frame.features({x, y, z}, levels), recall_sums);
    }
  });
  return labels;
}

}  // namespace sclpp::bench
