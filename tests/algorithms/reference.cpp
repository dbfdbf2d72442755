#include "algorithms/reference.hpp"

#include <cmath>
#include <numeric>
#include <set>

#include "algorithms/fixtures.hpp"

namespace reference {

using namespace sclpp;

std::vector<std::array<float, 8>> voxel_features(const Volume& scan, const FeatureScale& scale) {
  const double first = (scale.window[0] - scan.intercept) / scan.slope;
  const double last = (scale.window[1] - scan.intercept) / scan.slope;
  std::vector<float> values = test::values_of(scan);
  for (float& value : values) {
    value = std::fmin(std::fmax(value, static_cast<float>(std::min(first, last))),
                      static_cast<float>(std::max(first, last)));
  }
  const auto level = [](float scaled) { return std::nearbyint(std::clamp(scaled, -2047.0F, 2047.0F)); };

  std::vector<std::array<float, 8>> all(values.size());
  const std::array<std::size_t, 3> strides{1, scan.shape[0], scan.shape[0] * scan.shape[1]};
  for (std::size_t voxel = 0; voxel < values.size(); ++voxel) {
    std::array<float, 8>& features = all[voxel];
    double square = 1;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const std::size_t at = voxel / strides[axis] % scan.shape[axis];
      features[axis] =
          std::floor((static_cast<double>(at) + 0.5) * 4096 / static_cast<double>(scan.shape[axis]));
      const float difference = values[at + 1 < scan.shape[axis] ? voxel + strides[axis] : voxel] -
                               values[at > 0 ? voxel - strides[axis] : voxel];
      const double per_unit = scan.slope / (2 * scan.geometry.spacing()[axis]) / scale.steepest * 2047;
      const float gradient = level(difference * static_cast<float>(per_unit));
      features[3 + axis] = gradient + 2048;
      square += static_cast<double>(gradient) * gradient;
    }
    int octave = 0;
    const double fraction = std::frexp(square, &octave);
    features[6] = static_cast<float>((octave - 1) * 128 + std::floor((2 * fraction - 1) * 128));
    features[7] = level((values[voxel] - static_cast<float>((first + last) / 2)) *
                        static_cast<float>(4094 / (last - first))) +
                  2048;
  }
  return all;
}

std::vector<double> ecoc_scores(const ecoc::Model& model, std::span<const float> features,
                                const std::vector<bool>& selected, ecoc::Decoding decoding) {
  std::vector<double> scores(model.classes);
  std::vector<double> row_sums(model.classes);
  const bool weighted = decoding == ecoc::Decoding::loss_weighted;
  auto duel = model.duels.begin();
  for (std::size_t lower = 0; lower < model.classes; ++lower) {
    for (std::size_t upper = lower + 1; upper < model.classes; ++upper, ++duel) {
      if (!selected[lower] && !selected[upper]) continue;
      int margin = duel->bias;
      for (const ecoc::Stump& stump : duel->stumps)
        margin += features[stump.feature] > stump.threshold ? stump.weight : -stump.weight;
      const auto vote = [&](std::size_t index, double code, double recall) {
        scores[index] += (weighted ? recall : 1) * code * (margin >= 0 ? 1 : -1);
        row_sums[index] += weighted ? recall : 1;
      };
      vote(lower, 1, duel->lower_recall);
      vote(upper, -1, duel->upper_recall);
    }
  }
  for (std::size_t index = 0; index < model.classes; ++index) scores[index] /= row_sums[index];
  return scores;
}

std::vector<double> adaboost_margins(const TrainingSet& set, std::size_t rounds) {
  const std::size_t rows = set.samples.rows;
  const auto sign_of = [&](std::size_t row) { return set.classes[row] == 0 ? 1.0 : -1.0; };
  std::vector<double> weights(rows);
  for (std::size_t row = 0; row < rows; ++row)
    weights[row] = 1 / std::sqrt(std::ranges::count(set.classes, set.classes[row]));

  std::vector<double> margins(rows);
  double alphas = 0;
  for (std::size_t round = 0; round < rounds; ++round) {
    const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
    double least = 1;
    std::vector<double> best;
    for (std::size_t feature = 0; feature < set.samples.features; ++feature) {
      std::set<float> thresholds;
      for (std::size_t row = 0; row < rows; ++row) thresholds.insert(set.samples.row(row)[feature]);
      for (const float threshold : thresholds) {
        for (const double sign : {1.0, -1.0}) {
          std::vector<double> votes(rows);
          double error = 0;
          for (std::size_t row = 0; row < rows; ++row) {
            votes[row] = set.samples.row(row)[feature] > threshold ? sign : -sign;
            if (votes[row] != sign_of(row)) error += weights[row] / total;
          }
          if (error < least) std::tie(least, best) = std::pair(error, votes);
        }
      }
    }
    const double alpha = std::log((1 - least) / least) / 2;
    alphas += alpha;
    for (std::size_t row = 0; row < rows; ++row) {
      margins[row] += alpha * best[row];
      weights[row] *= std::exp(-alpha * best[row] * sign_of(row));
    }
  }
  for (double& margin : margins) margin /= alphas;
  return margins;
}

}  // namespace reference
