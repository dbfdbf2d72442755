#include "plain_ecoc.hpp"

#include <algorithm>

#include "sclpp/parallel.hpp"
#include "volume/voxel_axes.hpp"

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
  const math::VoxelAxes axes = voxel_axes(scan, {}, model.scale);
  const auto* voxels = static_cast<const std::int16_t*>(scan.voxels.get());
  const Shape& shape = scan.shape;

  std::vector<std::uint8_t> labels(slices.size() * shape[1] * shape[0]);
  parallel_for(slices.size() * shape[1], threads, [&](std::size_t row, int) {
    const std::size_t first = (slices[row / shape[1]] * shape[1] + row % shape[1]) * shape[0];
    for (std::size_t x = 0; x < shape[0]; ++x) {
      std::array<float, math::VOXEL_FEATURES> features{};
      math::write_voxel_row(voxels, 0, first + x, &axes, features.data());
      labels[row * shape[0] + x] = decide(classifier, features, recall_sums);
    }
  });
  return labels;
}

}  // namespace sclpp::bench
