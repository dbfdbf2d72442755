// The commands that need no model.
#include <fmt/format.h>

#include <set>

#include "commands.hpp"
#include "cube_options.hpp"
#include "sclpp/cube_model.hpp"

namespace sclpp::cli {
namespace {

/// A job that prepares one cube and works on the result.
class StageJob : public Job {
 protected:
  void add_options(Command& command) override {
    command.option("DATA", data_, cube_help).required();
    reader_.add_options(command);
    add_preparation_options(command, preparation_);
  }

  /// Throws if the outputs cannot be written.
  virtual void check(JobFiles& files) const = 0;
  /// Most of what work() does.
  [[nodiscard]] virtual cube::Work kind() const = 0;
  virtual void work(const Device& device, const Cube& cube, const io::MapFields& map, Report& report,
                    Stopwatch& stopwatch) const = 0;

 private:
  Report run() final {
    Stopwatch stopwatch;
    JobFiles files;
    const CubeReader::Input input = reader_.open(data_, files, threads());
    check(files);
    stopwatch.lap("open");
    const Device device = open_device(cube::stage_cost(input.raw.cube.shape, kind()));
    stopwatch.lap("start");
    Cube cube = cube::prepare(device, input.raw, preparation_);
    // These go over the cube more than once.
    if (kind() == cube::Work::covariance || kind() == cube::Work::clusters) {
      cube = loaded(cube);
      stopwatch.lap("read");
    }
    Report report;
    add_cube(report, cube);
    add_device(report, device);
    work(device, cube, input.map, report, stopwatch);
    stopwatch.lap("write");
    stopwatch.add_to(report);
    return report;
  }

  Path data_;
  CubeReader reader_;
  cube::Preparation preparation_;
};

class PrepareJob final : public StageJob {
  void add_options(Command& command) override {
    StageJob::add_options(command);
    command.option("--out", output_, "The prepared cube: ENVI (.hdr or .img) or .npy").required();
  }

  void check(JobFiles& files) const override { files.add_outputs(io::cube_output_files(output_)); }
  [[nodiscard]] cube::Work kind() const override { return cube::Work::preparation; }

  void work(const Device& /*device*/, const Cube& cube, const io::MapFields& map, Report& /*report*/,
            Stopwatch& /*stopwatch*/) const override {
    io::write_cube(output_, cube, {.map = map}, progress_bar("preparing"));
  }

  Path output_;
};

class PcaJob final : public StageJob {
  void add_options(Command& command) override {
    StageJob::add_options(command);
    command.option("--components", components_, "How many; 3 by default, if there are as many bands")
        .within(1, 4096);
    command.option("--out", output_, "A band for each component: ENVI (.hdr or .img) or .npy");
  }

  void check(JobFiles& files) const override {
    if (!output_.empty()) files.add_outputs(io::cube_output_files(output_));
  }
  [[nodiscard]] cube::Work kind() const override { return cube::Work::covariance; }

  void work(const Device& device, const Cube& cube, const io::MapFields& map, Report& report,
            Stopwatch& stopwatch) const override {
    const std::size_t bands = cube.shape.bands;
    const cube::Pca pca = cube::fit_pca(device, cube, components_.value_or(std::min<std::size_t>(3, bands)),
                                        progress_bar("fitting"));
    stopwatch.lap("fit");
    report.json["invalid_pixels"] = cube.shape.pixels() - pca.valid_pixels;
    report.json["total_variance"] = pca.total_variance;
    report.json["variances"] = pca.variances;
    report.json["mean"] = pca.mean;
    io::CubeNotes notes{.map = map};
    std::vector<std::vector<std::string>> rows{{"component", "variance", "share"}};
    for (std::size_t index = 0; index < pca.variances.size(); ++index) {
      const double share = pca.total_variance > 0 ? pca.variances[index] / pca.total_variance : 0;
      report.json["variance_shares"].push_back(share);
      report.json["components"].push_back(std::span(pca.components).subspan(index * bands, bands));
      notes.band_names.push_back(fmt::format("PC {}", index + 1));
      rows.push_back({notes.band_names.back(), fmt::format("{:.6g}", pca.variances[index]),
                      fmt::format("{:.4f}", share)});
    }
    report.text += fmt::format("invalid pixels: {}\n\n{}\n", cube.shape.pixels() - pca.valid_pixels,
                               format_table(rows, 1));
    if (!output_.empty())
      io::write_cube(output_, cube::project(device, cube, pca), notes, progress_bar("projecting"));
  }

  std::optional<std::size_t> components_;
  Path output_;
};

class LabellingJob : public StageJob {
 protected:
  void add_options(Command& command) override {
    StageJob::add_options(command);
    output_.add_options(command);
    looks_.add_options(command);
  }

  void check(JobFiles& files) const override {
    looks_.check(files);
    output_.check(files);
  }

  void write(const Cube& cube, std::span<const std::uint8_t> indices, std::vector<ClassInfo> classes,
             const io::MapFields& map, const std::string& unlabelled, Report& report) const {
    looks_.apply(classes);
    output_.write(cube.shape, indices, classes, map, unlabelled, report);
  }

 private:
  LabelOutput output_;
  ClassLooks looks_;
};

class AngleJob final : public LabellingJob {
  void add_options(Command& command) override {
    LabellingJob::add_options(command);
    command
        .option("--pixel", pixels_,
                "A reference pixel, counted from 0, and its class: by default 1 for the first, and so on")
        .repeated()
        .called("LINE,SAMPLE[,ID]")
        .required();
    command.option("--degrees", degrees_, "The widest angle that is labelled").within(0, 180);
  }

  [[nodiscard]] cube::Work kind() const override { return cube::Work::angles; }

  void work(const Device& device, const Cube& cube, const io::MapFields& map, Report& report,
            Stopwatch& stopwatch) const override {
    std::vector<cube::PixelPlace> places;
    std::vector<std::int64_t> ids;
    for (const std::string& text : pixels_) {
      const std::vector<std::size_t> numbers = parse_whole_numbers(text, ',', 2, 3, "LINE,SAMPLE[,ID]");
      places.push_back({numbers[0], numbers[1]});
      ids.push_back(static_cast<std::int64_t>(numbers.size() == 3 ? numbers[2] : places.size()));
      if (ids.back() <= 0) throw UsageError(fmt::format("'{}': an id is from 1 up; 0 is unlabelled", text));
    }
    std::vector<std::uint8_t> indices =
        cube::label_by_angle(device, cube, places, degrees_, progress_bar("labelling"));
    stopwatch.lap("label");

    const std::set distinct(ids.begin(), ids.end());
    const std::vector<ClassInfo> classes = cube_classes(std::vector(distinct.begin(), distinct.end()));
    const std::vector<std::uint8_t> class_of = class_indices(classes, ids);
    for (std::uint8_t& index : indices) index = index == no_class ? no_class : class_of[index];
    write(cube, indices, classes, map, "unlabelled", report);
  }

  std::vector<std::string> pixels_;
  double degrees_ = 3;
};

class ClusterJob final : public LabellingJob {
  void add_options(Command& command) override {
    LabellingJob::add_options(command);
    command.option("--clusters", clusters_, "How many").within(1, most_classes);
  }

  [[nodiscard]] cube::Work kind() const override { return cube::Work::clusters; }

  void work(const Device& device, const Cube& cube, const io::MapFields& map, Report& report,
            Stopwatch& stopwatch) const override {
    const std::vector<std::uint8_t> indices =
        cube::cluster(device, cube, clusters_, progress_bar("clustering"));
    stopwatch.lap("cluster");
    std::vector<ClassInfo> classes;
    for (const std::uint8_t index : indices) {
      while (index != no_class && classes.size() <= index)
        classes.push_back(default_class(std::ssize(classes) + 1, classes.size()));
    }
    write(cube, indices, classes, map, "invalid", report);
  }

  std::size_t clusters_ = 24;
};

}  // namespace

void add_cube_stages(Command cube) {
  Job::attach(cube.command("prepare", "Calibrate, smooth, crop, average and normalise"),
              std::make_shared<PrepareJob>());
  Job::attach(cube.command("pca", "Find the principal components"), std::make_shared<PcaJob>());
  Job::attach(cube.command("angle", "Label the pixels whose spectra are like those of chosen pixels"),
              std::make_shared<AngleJob>());
  Job::attach(cube.command("cluster", "Group the pixels by hierarchical k-means"),
              std::make_shared<ClusterJob>());
}

}  // namespace sclpp::cli
