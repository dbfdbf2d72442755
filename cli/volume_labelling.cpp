#include <fmt/core.h>

#include "classifier_options.hpp"
#include "commands.hpp"
#include "model_report.hpp"
#include "sclpp/io/class_file.hpp"
#include "sclpp/io/image_file.hpp"
#include "sclpp/io/model_file.hpp"
#include "sclpp/io/output_name.hpp"
#include "sclpp/volume_labeller.hpp"
#include "volume_options.hpp"

namespace sclpp::cli {
namespace {

/// What classify and render share: they label the selected classes of a scan on a device.
class LabellingJob : public Job {
 protected:
  void add_options(Command& command) override {
    command.option("DATA", data_, "A scan").required();
    command.option("--model", model_, "A model from volume train").required();
    const Option select =
        command.option("--select", selected_, "Only these classes, by id or name").list().called("3,6");
    command.option("--map", map_, "A JSON file that groups classes and sets their looks").excludes(select);
    command.choice<Intensity>("--intensity", options_.intensity, intensity_names, "Override the model's");
    add_decoding_option(command, options_.decoding);
    reader_.add_options(command, false);
  }

  VolumeLabeller label(const Path& output, const std::optional<View>& view, Report& report,
                       Stopwatch& stopwatch) const {
    if (options_.decoding == ecoc::Decoding::hamming && !selected_.empty()) {
      throw UsageError("Hamming decoding needs every classifier, so it cannot go with --select");
    }
    check_output(output, {data_, model_, map_});
    const VolumeModel model = io::read_volume_model(model_);
    check_decoding(options_.decoding, method_of(model.classifier));
    const Selection selection = !map_.empty()        ? io::read_class_map(map_, model.classes)
                                : !selected_.empty() ? select_classes(model.classes, selected_)
                                                     : select_all(model.classes);
    std::vector<Path> data_files;
    const Volume scan = reader_.placed_scan(data_, threads(), &data_files);
    check_output(output, data_files);
    stopwatch.lap("read");
    const Device device = open_device(labelling_cost(scan, model, view));
    stopwatch.lap("start");
    VolumeLabeller labeller(device, scan, model, options_);
    labeller.select(selection);
    labeller.label(progress_bar("labelling"));
    device.finish();
    stopwatch.lap("label");

    add_device(report, device);
    if (method_of(model.classifier) == Method::ecoc) {
      std::size_t chosen = 0;
      for (const ClassGroup& group : selection) chosen += group.classes.size();
      const std::size_t used = ecoc::duels_in_use(model.classes.size(), chosen);
      const std::size_t all = ecoc::duels_in_use(model.classes.size(), model.classes.size());
      report.json["classifiers"] = all;
      report.json["classifiers_used"] = used;
      report.text += fmt::format("classifiers: {} of {}\n", used, all);
    }
    return labeller;
  }

 private:
  Path data_;
  Path model_;
  Path map_;
  std::vector<std::string> selected_;
  LabelOptions options_;
  VolumeReader reader_;
};

class ClassifyJob final : public LabellingJob {
  void add_options(Command& command) override {
    LabellingJob::add_options(command);
    command.option("--out", output_, "The labels: .nii, .nii.gz or .nrrd").required();
  }

  Report run() override {
    Report report;
    Stopwatch stopwatch;
    io::check_volume_output(output_);
    VolumeLabeller labeller = label(output_, {}, report, stopwatch);
    const LabelVolume labels = labeller.labels();
    const std::vector<std::size_t> counts = count_labels(labels, threads());
    io::write_labels(output_, labels, threads());
    stopwatch.lap("write");

    std::vector<std::vector<std::string>> rows{{"class", "voxels", "mL"}};
    for (std::size_t index = 0; index < counts.size(); ++index) {
      const ClassInfo& info = labeller.legend()[index].label;
      const double millilitres = static_cast<double>(counts[index]) * labels.geometry.voxel_millilitres();
      Json entry = to_json(info);
      entry["voxels"] = counts[index];
      entry["millilitres"] = millilitres;
      report.json["classes"].push_back(entry);
      rows.push_back({title_of(info), std::to_string(counts[index]), fmt::format("{:.3f}", millilitres)});
    }
    report.text += format_table(rows, 1);
    stopwatch.add_to(report);
    return report;
  }

  Path output_;
};

class RenderJob final : public LabellingJob {
  void add_options(Command& command) override {
    LabellingJob::add_options(command);
    command.option("--out", output_, "The picture: .png").required();
    const auto parse_size = [this](const std::string& text) {
      const std::vector<std::size_t> sides = parse_extents<std::size_t>(text, 2);
      if (std::ranges::max(sides) > View::longest_side)
        throw UsageError(fmt::format("a side is at most {}", View::longest_side));
      view_.width = sides[0];
      view_.height = sides[1];
    };
    command.parsed("--size", parse_size, "In pixels; 700x650 by default").called("WxH");
    command.option("--azimuth", view_.azimuth, "Degrees from the front towards the patient's left")
        .within(-360, 360);
    command.option("--elevation", view_.elevation, "Degrees towards the head").within(-360, 360);
    command.option("--zoom", view_.zoom, "1 fits the whole volume").within(0.001, 1000);
  }

  Report run() override {
    io::check_png_name(output_);
    Report report;
    Stopwatch stopwatch;
    const Picture picture = label(output_, view_, report, stopwatch).render(view_);
    stopwatch.lap("draw");
    io::write_png(output_, picture);
    stopwatch.lap("write");
    stopwatch.add_to(report);
    return report;
  }

  Path output_;
  View view_;
};

}  // namespace

void add_volume_labelling(Command volume) {
  Job::attach(volume.command("classify", "Label a scan"), std::make_shared<ClassifyJob>());
  Job::attach(volume.command("render", "Label a scan and draw its classes"), std::make_shared<RenderJob>());
}

}  // namespace sclpp::cli
