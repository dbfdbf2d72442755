#include <algorithm>
#include <cmath>
#include <set>

#include "evaluation/rounds.hpp"
#include "evaluation/sampling.hpp"
#include "hyperspectral/level.hpp"
#include "hyperspectral/strips.hpp"
#include "sclpp/cube_model.hpp"
#include "sclpp/host_memory.hpp"

namespace sclpp {
namespace {

/// The valid labelled pixels of some cubes, cube after cube, with their prepared spectra.
class LabelledPixels {
 public:
  LabelledPixels(const Device& device, std::span<const LabelledCube> cubes, const CubeTrainOptions& options) {
    if (cubes.empty()) fail("there are no cubes");
    const cube::RawCube& first = cubes[0].raw;
    blank_.bands = first.cube.shape.bands;
    blank_.white = first.white.has_value();
    blank_.dark = first.dark.has_value();
    blank_.preparation = options.preparation;
    const bool scale_matters = !blank_.white && !options.preparation.normalise && !options.any_scale;
    std::vector<std::int64_t> ids;
    for (const LabelledCube& labelled : cubes) {
      try {
        check_fits(labelled.raw, blank_);
        const std::optional<CubeLevel> level = gather(device, labelled, ids);
        levels_.push_back(scale_matters ? level : std::nullopt);
        if (blank_.wavelengths.empty()) blank_.wavelengths = labelled.raw.cube.wavelengths;
        if (blank_.bad_bands.empty()) blank_.bad_bands = labelled.raw.cube.bad_bands;
      } catch (const Error& error) {
        if (cubes.size() == 1) throw;
        fail("cube {} (the first sets the model's bands): {}", starts_.size(), error.what());
      }
      starts_.push_back(places_.size());
    }
    name_classes({ids.begin(), ids.end()});
    classes_ = class_indices(blank_.classes, ids);
  }

  [[nodiscard]] Dataset dataset(double sample, std::uint64_t seed) const {
    return {blank_.classes, classes_, starts_, sample, seed};
  }
  /// The index of an entry's pixel in its cube.
  [[nodiscard]] std::size_t place(std::size_t entry) const { return places_[entry]; }

  void check_units(std::size_t cube, const CubeModel& model) const {
    try {
      if (const auto& level = levels_[cube]) check_level(*level, model);
    } catch (const Error& error) {
      fail("cube {}: {}", cube + 1, error.what());
    }
  }

  [[nodiscard]] CubeModel train(const Device& device, std::span<const std::size_t> entries,
                                const ClassifierOptions& options, const Progress& progress) const {
    const auto values = allocate_host<float>(entries.size() * bands_);
    TrainingSet set;
    set.samples = {entries.size(), bands_, values};
    set.class_count = blank_.classes.size();
    std::vector<bool> is_used(levels_.size());
    for (const std::size_t entry : entries) {
      is_used[std::ranges::upper_bound(starts_, entry) - starts_.begin() - 1] = true;
      std::copy_n(&spectra_[entry * bands_], bands_, &values[set.classes.size() * bands_]);
      set.classes.push_back(classes_[entry]);
    }
    CubeModel model = blank_;
    for (std::size_t cube = 0; cube < levels_.size(); ++cube) {
      if (const auto& own = levels_[cube]; own && is_used[cube]) model.levels.push_back(*own);
    }
    model.classifier = train_classifier(device, set, options, progress);
    return model;
  }

 private:
  /// Returns the cube's level.
  std::optional<CubeLevel> gather(const Device& device, const LabelledCube& labelled,
                                  std::vector<std::int64_t>& ids) {
    const CubeShape& shape = labelled.raw.cube.shape;
    if (labelled.ids.size() != shape.pixels())
      fail("there are {} labels for {}x{} pixels", labelled.ids.size(), shape.lines, shape.samples);
    const cube::Preparer preparer(device, labelled.raw, blank_.preparation);
    bands_ = preparer.bands();
    cube::LevelSample sample(labelled.raw);
    // On the lead alone, which keeps the pixels in order.
    cube::for_each_strip(
        device.members()[0], sample.watched().cube, {}, {},
        [&](const Piece&, const DeviceCube& strip, std::size_t first_line) {
          const auto values =
              std::static_pointer_cast<const float[]>(preparer(strip, first_line).values.on_host());
          for (std::size_t pixel = 0, place = first_line * shape.samples; pixel < strip.shape.pixels();
               ++pixel, ++place) {
            const std::span spectrum(&values[pixel * bands_], bands_);
            if (labelled.ids[place] == 0 || !std::ranges::all_of(spectrum, math::is_finite_value)) continue;
            spectra_.insert(spectra_.end(), spectrum.begin(), spectrum.end());
            places_.push_back(place);
            ids.push_back(labelled.ids[place]);
          }
        });
    return sample.level();
  }

  void name_classes(const std::set<std::int64_t>& ids) {
    if (ids.empty()) fail("no valid pixel has a label; 0 means unlabelled");
    if (ids.size() == 1)
      fail("the labels hold a single class, {}; training needs at least two", *ids.begin());
    if (ids.size() > most_classes)
      fail("the labels hold {} classes, past the limit of {}", ids.size(), most_classes);
    blank_.classes = cube_classes(std::vector(ids.begin(), ids.end()));
  }

  /// Without its classifier and levels.
  CubeModel blank_;
  std::vector<std::optional<CubeLevel>> levels_;
  std::size_t bands_ = 0;
  std::vector<float> spectra_;
  std::vector<std::uint32_t> places_;
  std::vector<std::uint8_t> classes_;
  std::vector<std::size_t> starts_{0};
};

}  // namespace

std::vector<ClassInfo> cube_classes(std::span<const std::int64_t> ids) {
  constexpr std::array<Colour, 4> surgical{{{0, 255, 0}, {255, 0, 0}, {0, 0, 255}, {0, 0, 0}}};
  std::vector<ClassInfo> classes;
  for (std::size_t index = 0; index < ids.size(); ++index) {
    classes.push_back(default_class(ids[index], index + 1));
    if (ids.size() == surgical.size()) classes.back().colour = surgical[index];
  }
  return classes;
}

CubeModel train_cube(const Device& device, std::span<const LabelledCube> cubes,
                     const CubeTrainOptions& options, const Progress& progress) {
  const LabelledPixels pixels(device, cubes, options);
  const Dataset data = pixels.dataset(options.sample.value_or(1), options.classifier.seed);
  return pixels.train(device, stratified_sample(data.truth, data.sample, data.seed), options.classifier,
                      progress);
}

CubeEvaluation evaluate_cube(const Device& device, std::span<const LabelledCube> cubes,
                             const Protocol& protocol, const CubeTrainOptions& options,
                             const cube::FilterOptions& filter, const Progress& progress) {
  const LabelledPixels pixels(device, cubes, options);
  const Dataset data =
      pixels.dataset(options.sample.value_or(protocol.scheme == Protocol::Scheme::sampling ? 0.05 : 1),
                     options.classifier.seed);
  const std::array<cube::FilterOptions, 2> variants{filter, cube::FilterOptions{.neighbours = 0}};
  std::size_t unconverged = 0;
  const auto learner = [&](const Split& split, std::span<std::uint8_t> predicted, const Progress& round) {
    ClassifierOptions seeded = options.classifier;
    seeded.seed = split.seed;
    const CubeModel model = pixels.train(device, split.train, seeded, round);
    unconverged += unconverged_pairs(model.classifier);
    for (std::size_t variant = 0; variant < variants.size(); ++variant) {
      const CubeClassifier classifier(device, model, variants[variant]);
      for (std::size_t index = 0; index < cubes.size(); ++index) {
        const std::size_t begin = data.item_starts[index];
        const std::size_t end = data.item_starts[index + 1];
        if (std::ranges::count(split.scored.subspan(begin, end - begin), 1) == 0) continue;
        pixels.check_units(index, model);
        const std::vector<std::uint8_t> classes = classifier(cubes[index].raw).classes.read();
        for (std::size_t entry = begin; entry < end; ++entry)
          predicted[variant * data.truth.size() + entry] = classes[pixels.place(entry)];
      }
    }
  };
  std::vector<Evaluation> both = run_rounds_of_variants(data, protocol, variants.size(), learner, progress);
  for (Evaluation& evaluation : both) evaluation.unconverged = unconverged;
  return {both[0], both[1]};
}

}  // namespace sclpp
