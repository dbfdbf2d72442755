#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "hyperspectral/filter.hpp"
#include "hyperspectral/first_component.hpp"
#include "hyperspectral/level.hpp"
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

/// The chain for one cube. Its prepared strips are each given to classify() and then to guide(), on any
/// member of the device; the probabilities and the guide are gathered on the lead, for the filter.
class Chain {
 public:
  Chain(const Device& device, const CubeShape& shape, const CubeModel& model,
        const cube::FilterOptions& options)
      : shape_(shape),
        classes_(model.classes.size()),
        is_small_model_(std::holds_alternative<svm::Model>(model.classifier)),
        guided_(options.neighbours > 0),
        filter_(device, {shape.lines, shape.samples, classes_}, options),
        covariances_(device, [this](const Device&) { return cube::Covariance(shape_.bands); }),
        bases_(device, [this](const Device& member) { return cube::basis_of(member, pca_, shape_.bands); }),
        probabilities_(device, shape.pixels() * classes_),
        guide_(device, shape.pixels()) {}
  Chain(const Chain&) = delete;
  Chain& operator=(const Chain&) = delete;

  /// The classifier goes last, so that a GPU runs it while the host finds the eigenvector.
  void classify(const Member& on, const Predictor& predictor, const DeviceCube& strip,
                std::size_t first_line) {
    gather(on, strip, first_line, probabilities_, [&](const Array<float>& target, std::size_t first_pixel) {
      const auto score = [&](const passes::Spectra& spectra, std::uint32_t first) {
        passes::score_shares(on.device, predictor.scores(spectra.values, spectra.pixels), classes_, target,
                             first_pixel + first);
      };
      const cube::Companion scoring{score, is_small_model_};
      if (guided_ && strip.shape.lines == shape_.lines) {
        gather(on, strip, 0, guide_, [&](const Array<float>& guide, std::size_t) {
          cube::project_on_first(on.device, strip, guide, scoring);
        });
        has_guide_ = true;
        return;
      }
      if (guided_) covariances_[on].add(on.device, strip);
      scoring.work_alone(on.device, cube::spectra_of(on.device, strip));
    });
  }

  /// Between the two passes.
  void find_direction() {
    if (has_guide_) return;
    if (!guided_) {
      // Any direction will do: the guide only marks the invalid pixels.
      pca_.mean = pca_.components = std::vector<double>(shape_.bands);
      return;
    }
    pca_ = cube::pca_of(cube::Covariance::of_all(covariances_).sums(), 1);
  }

  void guide(const Member& on, const DeviceCube& strip, std::size_t first_line) {
    if (has_guide_) return;
    gather(on, strip, first_line, guide_, [&](const Array<float>& target, std::size_t first_pixel) {
      passes::project(on.device, cube::spectra_of(on.device, strip), bases_[on], 1, target, first_pixel);
    });
  }

  [[nodiscard]] cube::Filtered finish(const Progress& progress = {}) const {
    return filter_(probabilities_, guide_, progress);
  }

 private:
  /// Has `fill(target, first pixel there)` write the strip's part of `whole`.
  void gather(const Member& on, const DeviceCube& strip, std::size_t first_line, const Array<float>& whole,
              const std::function<void(const Array<float>&, std::size_t)>& fill) const {
    const std::size_t first_pixel = first_line * shape_.samples;
    if (on.member == 0) return fill(whole, first_pixel);
    const std::size_t width = whole.size() / shape_.pixels();
    const Array<float> own(on.device, strip.shape.pixels() * width);
    fill(own, 0);
    whole.write_bytes(first_pixel * width * sizeof(float), own.on_host().get(), own.bytes());
  }

  CubeShape shape_;
  std::size_t classes_;
  /// Whether it can share the cache with a block of pixels.
  bool is_small_model_;
  bool guided_;
  cube::Filter filter_;
  /// A cube in one strip gets it at once, and needs no second pass.
  bool has_guide_ = false;
  PerMember<cube::Covariance> covariances_;
  cube::Pca pca_;
  PerMember<Array<float>> bases_;
  Array<float> probabilities_;
  Array<float> guide_;
};

}  // namespace

void CubeModel::validate() const {
  if (std::ranges::adjacent_find(classes, std::greater_equal{}, &ClassInfo::id) != classes.end())
    fail("the model's class ids do not ascend");
  if (!wavelengths.empty() && wavelengths.size() != bands)
    fail("the model has {} wavelengths for {} bands", wavelengths.size(), bands);
  for (const auto& [median, peak] : levels) {
    if (!(median > 0 && median <= peak)) fail("the model has a level of {} to {}", median, peak);
  }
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
      cube::spectra_of(device_, prepared).bands != bands) {
    fail("the prepared cube has {} bands, but the model has {}", prepared.shape.bands, bands);
  }
  const Member lead{0, device_};
  Chain chain(device_, prepared.shape, model_, filter_);
  chain.classify(lead, predictor_, prepared, 0);
  chain.find_direction();
  chain.guide(lead, prepared, 0);
  return chain.finish();
}

cube::Filtered CubeClassifier::operator()(const cube::RawCube& raw, const Progress& progress) const {
  check_fits(raw, model_);
  const CubeShape& shape = raw.cube.shape;
  const cube::Preparer preparer(device_, raw, model_.preparation);
  const JobCost cost = classifying_cost(shape, model_, {.filter = filter_});
  const bool stays = std::ranges::all_of(taking_part(device_, cost).members(), [&](const Device& member) {
    // A GPU has the room more often, and is then spared a second reading and upload.
    return cube::strip_lines(member, shape) == shape.lines ||
           (member.description().is_gpu && shape.values() * sizeof(float) <= member.memory().total / 4);
  });
  struct Worker {
    cube::Preparer preparer;
    Predictor predictor;
    /// Prepared strips by their first lines, if all can stay for the second pass.
    std::map<std::size_t, DeviceCube> strips{};
  };
  PerMember<Worker> workers(device_, [&](const Device& member) -> Worker {
    if (&member.backend() == &device_.backend()) return {preparer, predictor_};
    return {{member, raw, model_.preparation}, {member, model_.classifier}};
  });

  // The filter has the last fifth.
  const Progress reading = part_of(progress, 0, 5.0 / 4);
  Chain chain(device_, {shape.lines, shape.samples, preparer.bands()}, model_, filter_);
  cube::for_each_strip(device_, raw.cube, cost, part_of(reading, 0, stays ? 1 : 2),
                       [&](const Piece& piece, const DeviceCube& strip, std::size_t first) {
                         Worker& worker = workers[piece];
                         const DeviceCube prepared = worker.preparer(strip, first);
                         chain.classify(piece, worker.predictor, prepared, first);
                         if (stays) worker.strips.emplace(first, prepared);
                       });
  chain.find_direction();
  if (stays) {
    workers.for_each([&](const Member& on, const Worker& worker) {
      for (const auto& [first, strip] : worker.strips) chain.guide(on, strip, first);
    });
  } else {
    cube::for_each_strip(device_, raw.cube, cost, part_of(reading, 1, 2),
                         [&](const Piece& piece, const DeviceCube& strip, std::size_t first) {
                           chain.guide(piece, workers[piece].preparer(strip, first), first);
                         });
  }
  return chain.finish(part_of(progress, 4, 5));
}

CubeLabels classify_cube(const Device& device, const cube::RawCube& raw, const CubeModel& model,
                         const CubeOptions& options, const Progress& progress) {
  std::optional<cube::LevelSample> sample;
  if (!options.any_scale && !model.levels.empty()) sample.emplace(raw);
  const double parts = options.vote_clusters > 0 ? 2 : 1;
  const cube::Filtered filtered = CubeClassifier(device, model, options.filter)(
      sample ? sample->watched() : raw, part_of(progress, 0, parts));
  if (const auto level = sample ? sample->level() : std::nullopt) check_level(*level, model);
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
  using cube::Work;
  const CubeShape prepared{shape.lines, shape.samples, cube::prepared_bands(model.preparation, model.bands)};
  const auto on_cpu = [](const CubeShape& own, Work work) {
    return cube::stage_cost(own, work).cpu_core_seconds;
  };
  const JobCost pass = cube::stage_cost(shape, Work::projection);
  const bool stays = shape.values() * sizeof(float) <= cube::most_strip_bytes;
  const double passes = stays ? 1 : 2;

  JobCost cost = prediction_cost(shape.pixels(), model.classifier);
  // It counts an upload too, and a slower one.
  cost.gpu_seconds = std::max(cost.gpu_seconds, passes * pass.gpu_seconds);
  if (model.white || model.dark || model.preparation != cube::Preparation{})
    cost.cpu_core_seconds += passes * on_cpu(shape, Work::preparation);
  cost.cpu_core_seconds += on_cpu(prepared, Work::projection);
  if (const cube::FilterOptions& filter = options.filter; filter.neighbours > 0) {
    // Any but the usual filter searches for each pixel, and further the smaller lambda is.
    const bool usual = filter.neighbours == cube::FilterOptions{}.neighbours && filter.lambda >= 1 &&
                       filter.distance == cube::Distance::euclidean;
    const double visits = usual ? 0 : static_cast<double>(filter.neighbours) * (1 + 1 / filter.lambda);
    cost.cpu_core_seconds += on_cpu(prepared, stays ? Work::projection : Work::covariance) +
                             on_cpu({shape.lines, shape.samples, model.classes.size()}, Work::filter) +
                             static_cast<double>(shape.pixels()) * visits * 1.5e-9;
  }
  if (options.vote_clusters > 0) {
    const JobCost clusters = cube::stage_cost(prepared, Work::clusters);
    cost = {cost.cpu_core_seconds + clusters.cpu_core_seconds, cost.gpu_seconds + clusters.gpu_seconds};
  }
  return cost;
}

}  // namespace sclpp
