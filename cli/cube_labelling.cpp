#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "commands.hpp"
#include "cube_options.hpp"
#include "model_report.hpp"
#include "sclpp/cube_limits.hpp"
#include "sclpp/host_memory.hpp"
#include "sclpp/io/libsvm_model.hpp"
#include "sclpp/io/model_file.hpp"
#include "sclpp/io/output_group.hpp"
#include "table_options.hpp"

namespace sclpp::cli {
namespace {

/// What classify and filter share: a cube in, and labels, a picture and perhaps probabilities out.
class LabellingJob : public Job {
 protected:
  void add_options(Command& command) override {
    command.option("DATA", data_, cube_help).required();
    output_.add_options(command);
    command.option("--probabilities", probabilities_, "Also write a band for each class: ENVI or .npy");
    looks_.add_options(command);
    reader_.add_options(command);
  }

  /// Checks the outputs too. `files` has the job's other inputs.
  CubeReader::Input open(JobFiles& files) const {
    CubeReader::Input input = reader_.open(data_, files, threads());
    looks_.check(files);
    output_.check(files);
    if (wants_probabilities()) files.add_outputs(io::cube_output_files(probabilities_));
    return input;
  }

  [[nodiscard]] bool wants_probabilities() const { return !probabilities_.empty(); }
  void set_looks(std::span<ClassInfo> classes) const { looks_.apply(classes); }

  Report write(const Device& device, const CubeReader::Input& input, const CubeLabels& labels,
               std::span<const ClassInfo> classes, Stopwatch& stopwatch) const {
    const CubeShape& shape = input.raw.cube.shape;
    io::OutputGroup outputs;
    if (wants_probabilities()) {
      io::CubeNotes notes{.map = input.map};
      for (const ClassInfo& info : classes) notes.band_names.push_back(info.name);
      io::write_cube(
          probabilities_,
          Cube::in_memory({shape.lines, shape.samples, classes.size()}, borrow(labels.probabilities.data())),
          notes);
    }
    Report report;
    add_cube(report, input.raw.cube);
    add_device(report, device);
    output_.write(shape, labels.classes, classes, input.map, "invalid", report);
    outputs.commit();
    stopwatch.lap("write");
    stopwatch.add_to(report);
    return report;
  }

 private:
  Path data_;
  Path probabilities_;
  CubeReader reader_;
  LabelOutput output_;
  ClassLooks looks_;
};

CubeModel read_model_for(const Path& path, const cube::RawCube& raw) {
  CubeModel model = io::read_cube_model(path);
  if (io::is_libsvm_model(path)) {
    // It does not say how its data was calibrated.
    model.white = raw.white.has_value();
    model.dark = raw.dark.has_value();
  }
  return model;
}

/// The guide's one band, with NaN wherever a probability is not finite.
DeviceCube marked_guide(const Device& device, const Cube& guide, const Cube& probabilities) {
  const CubeShape& shape = probabilities.shape;
  const auto unmarked = guide.read(0, shape.lines);
  std::vector<float> marked(unmarked.get(), unmarked.get() + shape.pixels());
  const auto values = probabilities.read(0, shape.lines);
  for (std::size_t cell = 0; cell < shape.values(); ++cell) {
    if (!std::isfinite(values.get()[cell])) marked[cell / shape.bands] = NAN;
  }
  return {guide.shape, {device, marked}};
}

/// Whether the bands are shares of one total, such as 1 or 255, in all pixels that are not empty or invalid.
bool holds_shares(const Cube& cube) {
  double total = 0;
  for (std::size_t line = 0; line < cube.shape.lines; ++line) {
    const auto values = cube.read(line, 1);
    for (std::size_t sample = 0; sample < cube.shape.samples; ++sample) {
      const std::span shares(values.get() + sample * cube.shape.bands, cube.shape.bands);
      const double sum = std::accumulate(shares.begin(), shares.end(), 0.0);
      if (sum == 0 || !std::isfinite(sum)) continue;
      if (total == 0) total = sum;
      if (std::abs(sum - total) > 0.1 * total || std::ranges::min(shares) < 0) return false;
    }
  }
  return total > 0;
}

class ClassifyJob final : public LabellingJob {
  void add_options(Command& command) override {
    LabellingJob::add_options(command);
    command.option("--model", model_, "A model from cube train, or a linear one from libsvm").required();
    Option unfiltered = command.flag("--no-filter", no_filter_, "Give each pixel its own class");
    for (const Option& option : add_filter_options(command, options_.filter)) unfiltered.excludes(option);
    const Option vote =
        command.flag("--vote", vote_, "Give each cluster of like spectra its commonest class");
    command.option("--clusters", clusters_, "How many clusters vote").within(1, most_classes).needs(vote);
    command.flag("--any-scale", options_.any_scale, "Accept values far larger or smaller than in training");
  }

  Report run() override {
    Stopwatch stopwatch;
    JobFiles files;
    files.add_inputs({model_});
    CubeReader::Input input = open(files);
    CubeModel model = read_model_for(model_, input.raw);
    set_looks(model.classes);
    // Reading a larger cube's strips twice costs about as much as fresh memory for all of them.
    if (input.raw.cube.shape.values() * sizeof(float) <= cube::most_strip_bytes)
      input.raw.cube = loaded(input.raw.cube);
    stopwatch.lap("read");

    CubeOptions options = options_;
    options.probabilities = wants_probabilities();
    if (no_filter_) options.filter.neighbours = 0;
    if (vote_) options.vote_clusters = clusters_;
    const Device device = open_device(classifying_cost(input.raw.cube.shape, model, options));
    stopwatch.lap("start");
    const CubeLabels labels = classify_cube(device, input.raw, model, options, progress_bar("classifying"));
    stopwatch.lap("classify");
    Report report = write(device, input, labels, model.classes, stopwatch);
    add_caveats(report, model.classifier);
    if (std::ranges::count(model.classes, 0, &ClassInfo::id) > 0)
      add_note(report, "the model has a class 0, which the labels do not tell from invalid pixels");
    return report;
  }

  Path model_;
  CubeOptions options_;
  bool no_filter_ = false;
  bool vote_ = false;
  std::size_t clusters_ = 24;
};

class FilterJob final : public LabellingJob {
  void add_options(Command& command) override {
    command.option("PROBABILITIES", unfiltered_, "A cube with a band for each class").required();
    LabellingJob::add_options(command);
    command.option("--model", model_, "Take the classes and the preparation from this model");
    add_filter_options(command, filter_);
  }

  [[nodiscard]] CubeModel model(std::size_t bands, const cube::RawCube& guide) const {
    CubeModel model;
    if (!model_.empty()) model = read_model_for(model_, guide);
    if (guide.cube.shape.bands == 1) {
      model.preparation = {};  // it is g itself
    } else if (!model_.empty()) {
      check_fits(guide, model);
    }
    if (bands > most_classes || (!model_.empty() && bands != model.classes.size())) {
      fail("{} has {} bands, but there are {} classes", unfiltered_.string(), bands,
           model_.empty() ? fmt::format("at most {}", most_classes) : std::to_string(model.classes.size()));
    }
    if (model_.empty()) {
      std::vector<std::int64_t> ids(bands);
      std::iota(ids.begin(), ids.end(), 1);
      model.classes = cube_classes(ids);
    }
    set_looks(model.classes);
    return model;
  }

  Report run() override {
    Stopwatch stopwatch;
    JobFiles files;
    const io::CubeFile unfiltered = io::open_cube(unfiltered_, {.threads = threads()});
    files.add_inputs(unfiltered.files);
    files.add_inputs({model_});
    CubeReader::Input input = open(files);
    if (input.map.empty()) input.map = unfiltered.map;
    const CubeShape& shape = unfiltered.cube.shape;
    const CubeShape guide_shape = input.raw.cube.shape;
    if (shape.lines != guide_shape.lines || shape.samples != guide_shape.samples) {
      fail("{} has {}x{} pixels, but the cube has {}x{}", unfiltered_.string(), shape.lines, shape.samples,
           guide_shape.lines, guide_shape.samples);
    }
    const CubeModel settings = model(shape.bands, input.raw);
    input.raw.cube = loaded(input.raw.cube);
    const Cube probabilities = loaded(unfiltered.cube);
    if (guide_shape.bands > 1 && guide_shape.bands < shape.bands && holds_shares(input.raw.cube) &&
        !holds_shares(probabilities))
      fail("DATA holds probabilities, and {} does not; give the probabilities first", unfiltered_.string());
    stopwatch.lap("read");

    const Device device = open_device(cube::stage_cost(guide_shape, cube::Work::covariance));
    stopwatch.lap("start");
    Cube guide = cube::prepare(device, input.raw, settings.preparation);
    if (guide.shape.bands > 1) guide = cube::project(device, guide, cube::fit_pca(device, guide, 1));
    const DeviceCube first_component = marked_guide(device, guide, probabilities);
    stopwatch.lap("pca");
    const cube::Filtered result =
        cube::filter(device, upload(device, probabilities), first_component, filter_);
    CubeLabels labels{result.classes.read(), {}};
    if (wants_probabilities()) labels.probabilities = result.probabilities.values.read();
    stopwatch.lap("filter");
    return write(device, input, labels, settings.classes, stopwatch);
  }

  Path unfiltered_;
  Path model_;
  cube::FilterOptions filter_;
};

}  // namespace

void add_cube_labelling(Command cube) {
  Job::attach(cube.command("classify", "Label a cube"), std::make_shared<ClassifyJob>());
  Job::attach(cube.command("filter", "Smooth class probabilities among like pixels, and label them"),
              std::make_shared<FilterJob>());
}

}  // namespace sclpp::cli
