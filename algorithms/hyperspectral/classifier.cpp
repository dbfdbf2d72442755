#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "hyperspectral/filter.hpp"
#include "hyperspectral/pca.hpp"
#include "hyperspectral/prepare.hpp"
#include "hyperspectral/strips.hpp"
#include "sclpp/cube_model.hpp"
#include "sclpp/passes/scores.hpp"

namespace sclpp {
namespace {

const char* references_text(bool white, bool dark) {
  return white && dark ? "white and dark references"
         : white       ? "a white reference alone"
         : dark        ? "a dark reference alone"
                       : "no reference";
}

const CubeModel& validated(const CubeModel& model) {
  model.validate();
  return model;
}

/// The chain for one cube, whose prepared strips are each given to classify() and then to guide().
class Chain {
 public:
  Chain(const Device& device, const Predictor& predictor, const CubeShape& shape, std::size_t classes,
        const cube::FilterOptions& options)
      : device_(device),
        predictor_(predictor),
        shape_(shape),
        classes_(classes),
        guided_(options.neighbours > 0),
        filter_(device, {shape.lines, shape.samples, classes}, options),
        covariance_(guided_ ? shape.bands : 0),
        probabilities_(device, shape.pixels() * classes),
        guide_(device, shape.pixels()) {}

  /// The classifier goes last, so that a GPU runs it while the host finds the eigenvector.
  void classify(const DeviceCube& strip, std::size_t first_line) {
    if (guided_) covariance_.add(device_, strip);
    passes::score_shares(device_, predictor_.scores(strip.values, strip.shape.pixels()), classes_,
                         probabilities_, first_line * shape_.samples);
  }

  void guide(const DeviceCube& strip, std::size_t first_line) {
    if (basis_.size() == 0) {
      // Without the filter any direction will do: the guide then only marks the invalid pixels.
      const std::vector<double> zeros(shape_.bands);
      basis_ = cube::basis_of(device_, guided_ ? covariance_.principal(1) : cube::Pca{0, zeros, {}, 0, zeros},
                              shape_.bands);
    }
    passes::project(device_, cube::spectra_of(strip), basis_, 1, guide_, first_line * shape_.samples);
  }

  [[nodiscard]] cube::Filtered finish() const { return filter_(probabilities_, guide_); }

 private:
  const Device& device_;
  const Predictor& predictor_;
  CubeShape shape_;
  std::size_t classes_;
  bool guided_;
  cube::Filter filter_;
  cube::Covariance covariance_;
  Array<float> probabilities_;
  Array<float> guide_;
  Array<float> basis_;
};

}  // namespace

void CubeModel::validate() const {
  if (std::ranges::adjacent_find(classes, std::greater_equal{}, &ClassInfo::id) != classes.end())
    fail("the model's class ids do not ascend");
  if (!wavelengths.empty() && wavelengths.size() != bands)
    fail("the model has {} wavelengths for {} bands", wavelengths.size(), bands);
  sclpp::validate(classifier, classes.size(), cube::prepared_bands(preparation, bands));
}

void check_fits(const cube::RawCube& raw, const CubeModel& model) {
  const std::vector<double>& own = raw.cube.wavelengths;
  const auto describe = [](std::size_t bands, const std::vector<double>& wavelengths) {
    return fmt::format("{} bands", bands) +
           (wavelengths.empty()
                ? ""
                : fmt::format(" from {:.6g} to {:.6g} nm", wavelengths.front(), wavelengths.back()));
  };
  const std::string both =
      fmt::format("the cube has {}, but the model has {}", describe(raw.cube.shape.bands, own),
                  describe(model.bands, model.wavelengths));
  if (raw.cube.shape.bands != model.bands) throw Error(both);
  if (const auto band = cube::first_differing_band(own, model.wavelengths)) {
    fail("{}; band {} is at {:.6g} nm in the cube and at {:.6g} nm in the model", both, *band + 1, own[*band],
         model.wavelengths[*band]);
  }
  const std::vector<std::size_t>& bad = raw.cube.bad_bands;
  if (!bad.empty() && !model.bad_bands.empty() && bad != model.bad_bands) {
    fail("the cube leaves out the bad bands with the indices {}, but the model {}", fmt::join(bad, ", "),
         fmt::join(model.bad_bands, ", "));
  }
  if (raw.white.has_value() != model.white || raw.dark.has_value() != model.dark) {
    fail("the model was trained with {}, but the cube comes with {}",
         references_text(model.white, model.dark),
         references_text(raw.white.has_value(), raw.dark.has_value()));
  }
}

CubeClassifier::CubeClassifier(const Device& device, const CubeModel& model,
                               const cube::FilterOptions& filter)
    : device_(device), model_(validated(model)), filter_(filter), predictor_(device, model.classifier) {
  cube::check_options(filter);
}

cube::Filtered CubeClassifier::operator()(const DeviceCube& prepared) const {
  if (const std::size_t bands = cube::prepared_bands(model_.preparation, model_.bands);
      cube::spectra_of(prepared).bands != bands) {
    fail("the prepared cube has {} bands, but the model has {}", prepared.shape.bands, bands);
  }
  Chain chain(device_, predictor_, prepared.shape, model_.classes.size(), filter_);
  chain.classify(prepared, 0);
  chain.guide(prepared, 0);
  return chain.finish();
}

cube::Filtered CubeClassifier::operator()(const cube::RawCube& raw, const Progress& progress) const {
  check_fits(raw, model_);
  const CubeShape& shape = raw.cube.shape;
  const cube::Preparer preparer(device_, raw, model_.preparation);
  if (cube::strip_lines(device_, shape) == shape.lines) {
    cube::Filtered filtered = (*this)(preparer(upload(device_, raw.cube)));
    report(progress, 1);
    return filtered;
  }
  Chain chain(device_, predictor_, {shape.lines, shape.samples, preparer.bands()}, model_.classes.size(),
              filter_);
  cube::for_each_strip(
      device_, raw.cube, part_of(progress, 0, 2),
      [&](const DeviceCube& strip, std::size_t first) { chain.classify(preparer(strip, first), first); });
  cube::for_each_strip(
      device_, raw.cube, part_of(progress, 1, 2),
      [&](const DeviceCube& strip, std::size_t first) { chain.guide(preparer(strip, first), first); });
  return chain.finish();
}

CubeLabels classify_cube(const Device& device, const cube::RawCube& raw, const CubeModel& model,
                         const CubeOptions& options, const Progress& progress) {
  const double parts = options.vote_clusters > 0 ? 2 : 1;
  const cube::Filtered filtered =
      CubeClassifier(device, model, options.filter)(raw, part_of(progress, 0, parts));
  CubeLabels labels{filtered.classes.read(),
                    options.probabilities ? filtered.probabilities.values.read() : std::vector<float>()};
  if (options.vote_clusters > 0) {
    const Cube prepared = cube::prepare(device, raw, model.preparation);
    cube::vote_in_clusters(
        labels.classes, cube::cluster(device, prepared, options.vote_clusters, part_of(progress, 1, parts)));
  }
  return labels;
}

JobCost classifying_cost(const CubeShape& shape, const CubeModel& model, const CubeOptions& options) {
  const JobCost stage = cube::stage_cost(shape);
  const JobCost predicting = prediction_cost(shape.pixels(), model.classifier);
  const double passes = options.vote_clusters > 0 ? 20 : 2;
  const double visits = static_cast<double>(options.filter.neighbours) * (1 + 1 / options.filter.lambda);
  return {passes * stage.cpu_core_seconds + predicting.cpu_core_seconds +
              static_cast<double>(shape.pixels()) * visits * 1e-9,
          stage.gpu_seconds + predicting.gpu_seconds};
}

}  // namespace sclpp
