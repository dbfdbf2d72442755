#include "cube_options.hpp"

#include <fmt/format.h>

#include <charconv>
#include <sstream>

#include "image_info.hpp"
#include "model_report.hpp"
#include "sclpp/io/class_file.hpp"
#include "sclpp/io/mat_file.hpp"
#include "sclpp/io/output_group.hpp"
#include "sclpp/io/output_name.hpp"

namespace sclpp::cli {
namespace {

std::vector<std::string> parts_of(const std::string& text, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream(text + separator);
  for (std::string part; std::getline(stream >> std::ws, part, separator);) parts.push_back(part);
  return parts;
}

std::string wavelength_range(const Cube& cube) {
  if (cube.wavelengths.empty()) return "not given";
  return fmt::format("{:.6g} to {:.6g} nm", cube.wavelengths.front(), cube.wavelengths.back());
}

std::string shape_text(const CubeShape& shape) {
  return fmt::format("{} lines x {} samples x {} bands", shape.lines, shape.samples, shape.bands);
}

}  // namespace

std::vector<std::size_t> parse_whole_numbers(const std::string& text, char separator, std::size_t least,
                                             std::size_t most, std::string_view form) {
  std::vector<std::size_t> numbers;
  bool valid = true;
  for (const std::string& part : parts_of(text, separator)) {
    const auto result = std::from_chars(part.data(), part.data() + part.size(), numbers.emplace_back());
    valid = valid && result.ec == std::errc{} && result.ptr == part.data() + part.size();
  }
  if (!valid || numbers.size() < least || numbers.size() > most)
    throw UsageError(fmt::format("'{}' is not {}, in whole numbers from 0 up", text, form));
  return numbers;
}

void add_preparation_options(Command& command, cube::Preparation& preparation) {
  const auto parse_width = [&preparation](const std::string& text) {
    preparation.smooth = parse_whole_numbers(text, ',', 1, 1, "a width")[0];
    if (preparation.smooth % 2 == 0) throw UsageError(fmt::format("{} is not odd", text));
  };
  const auto parse_crop = [&preparation](const std::string& text) {
    const std::vector<std::size_t> ends = parse_whole_numbers(text, ':', 2, 2, "FIRST:END");
    if (ends[0] >= ends[1]) throw UsageError(fmt::format("'{}' keeps no band", text));
    preparation.first_band = ends[0];
    preparation.end_band = ends[1];
  };
  command.parsed("--smooth", parse_width, "The odd width of a moving mean along the bands").called("N");
  command
      .parsed("--crop", parse_crop, "Keep the bands from FIRST up to but not including END, counted from 0")
      .called("FIRST:END");
  command.option("--bands", preparation.bands,
                 "Average neighbours down to this many bands; 0 keeps them all");
  command.flag("--normalise,--normalize", preparation.normalise, "Scale each spectrum to run from 0 to 1");
}

std::vector<Option> add_filter_options(Command& command, cube::FilterOptions& filter) {
  static constexpr std::array<std::string_view, 2> distances{"euclidean", "manhattan"};
  return {
      command.option("--neighbours,--neighbors", filter.neighbours, "filter: how many nearest pixels (K)")
          .within(0, 256),
      command.option("--lambda", filter.lambda, "filter: the weight of a pixel's place against its spectrum")
          .within(0.01, 1000),
      command.choice<cube::Distance>("--distance", filter.distance, distances,
                                     "filter: how nearness is measured"),
      command.option("--window", filter.window, "filter: search only this many rows; 0 is the whole image")};
}

Cube loaded(const Cube& cube) {
  if (cube.shape.values() > (std::size_t{1} << 30) / sizeof(float)) return cube;
  Cube held = cube;
  held.read = Cube::in_memory(cube.shape, cube.read(0, cube.shape.lines)).read;
  return held;
}

void JobFiles::add_inputs(const std::vector<Path>& files) {
  inputs_.insert(inputs_.end(), files.begin(), files.end());
}

void JobFiles::add_outputs(const std::vector<Path>& files) {
  for (const Path& file : files) {
    check_output(file, inputs_);
    const Path target = std::filesystem::weakly_canonical(std::filesystem::absolute(file));
    if (std::ranges::count(outputs_, target) > 0)
      throw UsageError(fmt::format("two outputs would both write {}", file.string()));
    outputs_.push_back(target);
  }
}

void CubeReader::add_options(Command& command) {
  command.option("--white", white_.path,
                 "The white reference, to calibrate as (raw - dark) / (white - dark)");
  command.option("--dark", dark_.path, "The dark reference");
  command.option("--variable", variable_, "Which array of a MAT file is the cube").called("NAME");
  command.option("--white-variable", white_.variable, "Which is the white reference").called("NAME");
  command.option("--dark-variable", dark_.variable, "Which is the dark reference").called("NAME");
}

CubeReader::Input CubeReader::open(const io::ScanEntry& entry, JobFiles& files, int threads) const {
  const io::CubeFile data = io::open_cube(entry.data, {.variable = variable_, .threads = threads});
  files.add_inputs(data.files);
  const auto open_reference = [&](const Path& own, const Reference& common,
                                  const char* option) -> std::optional<Cube> {
    // A variable without a file of its own lies beside the cube's.
    const Path& path = !own.empty()                                      ? own
                       : common.path.empty() && !common.variable.empty() ? entry.data
                                                                         : common.path;
    if (&path == &entry.data && !io::is_mat_file(path))
      throw UsageError(fmt::format("{} needs a MAT file", option));
    if (path.empty()) return {};
    const io::CubeFile file = io::open_cube(path, {common.variable, option, data.good_bands, threads});
    files.add_inputs(file.files);
    if (file.cube.shape.samples != data.cube.shape.samples ||
        file.cube.shape.bands != data.cube.shape.bands) {
      fail("the reference {} has {}, but {} has {}", path.string(), shape_text(file.cube.shape),
           entry.data.string(), shape_text(data.cube.shape));
    }
    return file.cube;
  };
  return {{data.cube, open_reference(entry.white, white_, "--white-variable"),
           open_reference(entry.dark, dark_, "--dark-variable")},
          data.map};
}

void ClassLooks::add_options(Command& command) {
  const auto parse_palette = [this](const std::string& text) {
    for (const std::string& part : parts_of(text, ',')) {
      const std::optional<Colour> colour = io::from_hex(part.starts_with('#') ? part : '#' + part);
      if (!colour) throw UsageError(fmt::format("'{}' is not a colour such as 00ff00", part));
      palette_.push_back(*colour);
    }
  };
  command.option("--classes", class_file_, "A JSON file of class names and colours");
  command.parsed("--palette", parse_palette, "A colour for each class, by ascending id").called("RRGGBB,...");
}

void ClassLooks::check(JobFiles& files) const {
  files.add_inputs({class_file_});
  if (!class_file_.empty()) io::read_class_names(class_file_, {});
}

void ClassLooks::apply(std::span<ClassInfo> classes) const {
  if (!class_file_.empty()) io::read_class_names(class_file_, classes);
  if (palette_.empty()) return;
  if (palette_.size() < classes.size())
    fail("the palette has {} colours, but there are {} classes", palette_.size(), classes.size());
  for (std::size_t index = 0; index < classes.size(); ++index) classes[index].colour = palette_[index];
}

void LabelOutput::add_options(Command& command) {
  command.option("--out", labels_, "The labels: ENVI (.hdr or .img), .npy, .png or .tif").required();
  const Option picture = command.option("--picture", picture_, "The colour map; NAME.colour.png by default");
  command.flag("--no-picture", no_picture_, "Write no colour map").excludes(picture);
}

Path LabelOutput::picture() const {
  if (no_picture_) return {};
  return picture_.empty() ? Path(labels_).replace_extension(".colour.png") : picture_;
}

void LabelOutput::check(JobFiles& files) const {
  files.add_outputs(io::label_output_files(labels_));
  if (no_picture_) return;
  io::check_png_name(picture());
  files.add_outputs({picture()});
}

void LabelOutput::write(const CubeShape& shape, std::span<const std::uint8_t> indices,
                        std::span<const ClassInfo> classes, const io::MapFields& map,
                        const std::string& unlabelled, Report& report) const {
  io::OutputGroup outputs;
  io::write_label_image(labels_, shape, indices, classes, map);
  if (!no_picture_) io::write_colour_map(picture(), shape, indices, classes);
  outputs.commit();

  std::array<std::size_t, 256> counts{};
  for (const std::uint8_t index : indices) ++counts[index];
  std::vector<std::vector<std::string>> rows{{"class", "colour", "pixels"}};
  for (std::size_t index = 0; index < classes.size(); ++index) {
    Json entry = to_json(classes[index]);
    entry["pixels"] = counts[index];
    report.json["classes"].push_back(entry);
    rows.push_back({title_of(classes[index]), entry["colour"], std::to_string(counts[index])});
  }
  rows.push_back({"0 " + unlabelled, "", std::to_string(counts[no_class])});
  report.json[unlabelled + "_pixels"] = counts[no_class];
  report.text += "\n" + format_table(rows, 2) + "\n";
  if (no_picture_) return;
  report.json["picture"] = picture().string();
  report.text += fmt::format("picture: {}\n", picture().string());
}

void add_cube(Report& report, const Cube& cube) {
  report.json["shape"] = {cube.shape.lines, cube.shape.samples, cube.shape.bands};
  report.text += fmt::format("cube: {}{}\n", shape_text(cube.shape),
                             cube.wavelengths.empty() ? "" : ", " + wavelength_range(cube));
}

Report describe_cube(const Path& file, int threads) {
  const io::CubeFile opened = io::open_cube(file, {.threads = threads});
  const Cube& cube = opened.cube;
  const std::size_t bad_bands = opened.good_bands.size() - cube.shape.bands;
  Report report{{{"format", opened.format}}, {}};
  add_cube(report, cube);
  report.json["type"] = name_of(opened.type);
  report.json["wavelengths"] = cube.wavelengths;
  report.json["bad_bands"] = bad_bands;
  std::vector<std::vector<std::string>> rows{{"format", opened.format},
                                             {"shape", shape_text(cube.shape)},
                                             {"type", std::string(name_of(opened.type))},
                                             {"wavelengths", wavelength_range(cube)}};
  if (bad_bands > 0) rows.push_back({"bad bands", fmt::format("{} more, left out", bad_bands)});
  if (const auto place = opened.map.find("map info"); place != opened.map.end()) {
    report.json["map_info"] = place->second;
    rows.push_back({"map info", place->second});
  }
  std::ranges::copy(add_statistics(report.json, opened.statistics(), cube.shape.values()),
                    std::back_inserter(rows));
  report.text = format_table(rows, 2);
  return report;
}

}  // namespace sclpp::cli
