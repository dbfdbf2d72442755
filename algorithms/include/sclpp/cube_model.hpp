#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "sclpp/classifier.hpp"
#include "sclpp/cube_stages.hpp"
#include "sclpp/evaluation.hpp"

namespace sclpp {

/// Named by their ids. Four classes are green, red, blue and black: normal, tumour, vessels, background.
std::vector<ClassInfo> cube_classes(std::span<const std::int64_t> ids);

/// The size of a cube's values: the median and the greatest of the positive ones, in a small sample.
using CubeLevel = std::array<double, 2>;

struct CubeModel {
  /// By ascending id. Training gives none the id 0.
  std::vector<ClassInfo> classes;
  /// Of the raw cubes. The wavelengths may be empty.
  std::size_t bands = 0;
  std::vector<double> wavelengths;
  /// Which references the training cubes had, and so which a cube to classify must have.
  bool white = false;
  bool dark = false;
  cube::Preparation preparation;
  Classifier classifier;
  /// See Cube::bad_bands.
  std::vector<std::size_t> bad_bands{};
  /// Of the training cubes. Empty if the preparation removes the scale.
  std::vector<CubeLevel> levels{};

  /// Throws if the parts do not fit together.
  void validate() const;

  bool operator==(const CubeModel&) const = default;
};

/// Throws, showing both, unless the cube has the model's bands, wavelengths and kinds of reference.
void check_fits(const cube::RawCube& raw, const CubeModel& model);

/// Nothing if the sample has no positive value. It reads the whole cube at once.
std::optional<CubeLevel> level_of(const Cube& cube);
/// Throws if a cube of this level seems to be in other units than all the model's training cubes.
void check_level(const CubeLevel& level, const CubeModel& model);

struct LabelledCube {
  cube::RawCube raw;
  /// For each pixel; 0 is unlabelled.
  std::vector<std::int64_t> ids;
};

struct CubeTrainOptions {
  /// The share of each class to train on: by default 1, but 0.05 when evaluating by sampling.
  std::optional<double> sample{};
  cube::Preparation preparation{};
  ClassifierOptions classifier{};
  /// The model keeps no levels, and so takes a cube of any.
  bool any_scale = false;
};

CubeModel train_cube(const Device& device, std::span<const LabelledCube> cubes,
                     const CubeTrainOptions& options = {}, const Progress& progress = {});

struct CubeOptions {
  /// 0 neighbours turn it off.
  cube::FilterOptions filter{};
  bool probabilities = false;
  /// If above 0, each of this many clusters takes its commonest class. The probabilities stay as they are.
  std::size_t vote_clusters = 0;
  /// Leaves out classify_cube()'s check_level(). A CubeStream never checks, since its frames may be dark.
  bool any_scale = false;
};

struct CubeLabels {
  /// For each pixel, an index into the model's classes, or no_class if it is invalid.
  std::vector<std::uint8_t> classes;
  /// If asked for, a row for each pixel.
  std::vector<float> probabilities;
};

/// The whole chain on a device: classifier, then the filter, guided by a PCA of the same cube.
class CubeClassifier {
 public:
  CubeClassifier(const Device& device, const CubeModel& model, const cube::FilterOptions& filter = {});

  /// From a prepared cube, without leaving the device.
  [[nodiscard]] cube::Filtered operator()(const DeviceCube& prepared) const;
  /// From a raw cube, in strips if it is large. Throws, showing both, if its bands or wavelengths are not the
  /// model's.
  [[nodiscard]] cube::Filtered operator()(const cube::RawCube& raw, const Progress& progress = {}) const;

 private:
  Device device_;
  CubeModel model_;
  cube::FilterOptions filter_;
  Predictor predictor_;
};

CubeLabels classify_cube(const Device& device, const cube::RawCube& raw, const CubeModel& model,
                         const CubeOptions& options = {}, const Progress& progress = {});

/// Classifies a camera's frames. One frame is uploaded while the one before is classified, and on a GPU no
/// frame after the first allocates device or pinned memory. Use it from one thread at a time.
class CubeStream {
 public:
  /// Every frame has the shape, the wavelengths and the references of `like`, whose own values are not read.
  CubeStream(const Device& device, const cube::RawCube& like, const CubeModel& model,
             const CubeOptions& options = {});
  ~CubeStream();

  /// Returns once `frame` may be reused. At most two frames can be waiting to be popped.
  void push(std::span<const float> frame);
  /// Waits for the oldest frame. The result lasts until the next push() or pop().
  const CubeLabels& pop();

 private:
  class State;
  std::unique_ptr<State> state_;
};

struct CubeEvaluation {
  Evaluation filtered;
  Evaluation unfiltered;
};

/// Trains and scores as `protocol` says. Its items are the cubes.
CubeEvaluation evaluate_cube(const Device& device, std::span<const LabelledCube> cubes,
                             const Protocol& protocol, const CubeTrainOptions& options = {},
                             const cube::FilterOptions& filter = {}, const Progress& progress = {});

/// For Device::best_for().
JobCost classifying_cost(const CubeShape& shape, const CubeModel& model, const CubeOptions& options);

}  // namespace sclpp
