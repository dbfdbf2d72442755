#include <algorithm>

#include "forest/device_forest.hpp"
#include "forest/settings.hpp"
#include "math/scores.h"

namespace sclpp::forest {
namespace {

std::optional<double> error_of(const std::vector<std::uint32_t>& votes, const TrainingSet& set) {
  std::size_t judged = 0;
  std::size_t wrong = 0;
  for (std::size_t row = 0; row < set.samples.rows; ++row) {
    const std::uint32_t* own = &votes[row * set.class_count];
    const std::uint32_t best = math::best_class(own, set.class_count);
    if (own[best] == 0) continue;
    ++judged;
    wrong += best != set.classes[row] ? 1 : 0;
  }
  if (judged == 0) return std::nullopt;
  return static_cast<double>(wrong) / static_cast<double>(judged);
}

/// Adds each tree's falls in accuracy to `sums`, and returns how many trees left any row undrawn.
std::size_t add_falls(const std::vector<std::uint32_t>& losses, std::vector<double>& sums) {
  std::size_t trees = 0;
  for (std::size_t first = 0; first < losses.size(); first += sums.size() + 1) {
    const double undrawn = losses[first + sums.size()];
    if (undrawn == 0) continue;
    ++trees;
    for (std::size_t feature = 0; feature < sums.size(); ++feature)
      sums[feature] += static_cast<std::int32_t>(losses[first + feature]) / undrawn;
  }
  return trees;
}

}  // namespace

OutOfBag out_of_bag(const Device& device, const Model& model, const TrainingSet& set, const Options& options,
                    std::uint64_t seed, bool permutation_importance, const Progress& progress) {
  check_settings(set, options);
  model.validate(device.threads());
  if (model.features != set.samples.features || model.classes != set.class_count) {
    fail("the forest was not trained on these samples: it has {} features and {} classes", model.features,
         model.classes);
  }
  const math::Bagging bagging = bagging_of(set.samples.rows, options, seed);
  const auto values = Array<float>::mirror(device, set.samples.values, set.samples.rows * model.features);
  const Array<std::uint8_t> classes(device, set.classes);
  const Array<std::uint32_t> votes(device, set.samples.rows * model.classes);
  votes.set_to_zero();

  OutOfBag result;
  if (permutation_importance) result.permutation_importance.resize(model.features);
  std::size_t judging_trees = 0;
  const std::size_t batch_bytes = std::min(device.memory().largest_array / 4, std::size_t{32} << 20);
  const std::size_t batch_trees = std::max<std::size_t>(
      batch_bytes / (4 * (set.samples.rows + model.features)), permutation_importance ? device.threads() : 1);
  DeviceForest(device, model).for_each_batch(batch_trees, [&](passes::TreeBatch& batch) {
    passes::draw_rows(device, bagging, batch);
    passes::add_votes(device, batch, values, bagging.rows, votes);
    if (permutation_importance) {
      judging_trees += add_falls(passes::shuffle_losses(device, batch, values, classes, bagging).read(),
                                 result.permutation_importance);
    }
    report(progress, static_cast<double>(batch.array.first_in_forest + batch.first + batch.count) /
                         static_cast<double>(model.trees()));
  });
  if (permutation_importance && judging_trees == 0)
    fail("permutation importance needs rows that a tree did not draw");
  for (double& importance : result.permutation_importance) importance /= static_cast<double>(judging_trees);
  result.error = error_of(votes.read(), set);
  return result;
}

}  // namespace sclpp::forest
