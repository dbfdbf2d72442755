#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "sclpp/classifier.hpp"
#include "sclpp/evaluation.hpp"
#include "sclpp/volume.hpp"

namespace sclpp {

/// How the values of different scans are compared.
enum class Intensity : std::uint8_t {
  /// As they are: Hounsfield units, or any other calibrated scale.
  hu,
  /// After mapping each scan's 1st and 99th percentiles onto those of the first training scan.
  percentile
};
inline constexpr std::array<std::string_view, 2> intensity_names{"hu", "percentile"};

/// What turns a voxel's surroundings into features. Values are in the units of the first training scan.
struct FeatureScale {
  Intensity intensity = Intensity::hu;
  /// That scan's 1st and 99th percentiles.
  std::array<double, 2> reference{0, 1};
  /// Values are clamped to this range.
  std::array<double, 2> window{0, 1};
  /// The steepest gradient that is told apart from others, per millimetre.
  double steepest = 1;

  bool operator==(const FeatureScale&) const = default;
};

struct VolumeModel {
  /// By ascending id.
  std::vector<ClassInfo> classes;
  FeatureScale scale;
  Classifier classifier;

  /// Throws if the parts do not fit together.
  void validate() const;

  bool operator==(const VolumeModel&) const = default;
};

struct LabelledScan {
  Volume scan;
  LabelVolume labels;
};

/// Throws, showing both, unless the labels have the shape and, where both are known, the place of `shape` and
/// `geometry`.
void check_same_grid(const Shape& shape, const Geometry& geometry, const LabelVolume& labels);

struct VolumeTrainOptions {
  /// The share of each class to train on. By default 0.05, or 1 with `unlabelled`.
  std::optional<double> sample;
  /// The id of voxels that have no label, around brush strokes for example.
  std::optional<std::int64_t> unlabelled;
  /// By default hu if the scans look like CT, else percentile.
  std::optional<Intensity> intensity;
  ClassifierOptions classifier{};
};

/// The same model on every device and for any number of threads.
VolumeModel train_volume(const Device& device, std::span<const LabelledScan> scans,
                         const VolumeTrainOptions& options = {}, const Progress& progress = {});

/// Trains and scores as `protocol` says. Its items are the scans.
Evaluation evaluate_volume(const Device& device, std::span<const LabelledScan> scans,
                           const Protocol& protocol, const VolumeTrainOptions& options = {},
                           ecoc::Decoding decoding = ecoc::Decoding::loss_weighted,
                           const Progress& progress = {});

/// For Device::best_for().
JobCost training_cost(std::span<const LabelledScan> scans, const VolumeTrainOptions& options);
JobCost evaluation_cost(std::span<const LabelledScan> scans, const Protocol& protocol,
                        const VolumeTrainOptions& options);

/// Compares two labellings voxel by voxel, leaving out voxels whose true id is `unlabelled`.
Evaluation score_labels(const LabelVolume& truth, const LabelVolume& predicted,
                        std::optional<std::int64_t> unlabelled = {}, int threads = 0);

}  // namespace sclpp
