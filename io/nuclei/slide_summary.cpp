#include "sclpp/io/slide_summary.hpp"

#include <fstream>
#include <nlohmann/json.hpp>

#include "bytes/text.hpp"
#include "nuclei/writers.hpp"
#include "sclpp/io/output_file.hpp"

namespace sclpp::io {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

constexpr std::string_view summary_suffix = ".summary.json";
/// Raise it when the same input gives other results, so that no batch resumes across the change.
constexpr int method_version = 2;

std::string dump(const Json& value, int indent = -1) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

std::string fingerprint_of(const fs::path& slide, const SlideSettings& settings, const NucleiOptions& options,
                           std::string_view command) {
  std::error_code error;
  const std::uintmax_t bytes = fs::file_size(slide, error);
  if (error) fail("{}: cannot open: {}", slide.string(), error.message());
  std::string text = fmt::format("command={} method={} bytes={} modified={}", command, method_version, bytes,
                                 fs::last_write_time(slide).time_since_epoch().count());
  for (const NumberSetting& setting : number_settings) {
    if (settings.*setting.value) text += fmt::format(" {}={}", setting.name, *(settings.*setting.value));
  }
  return options.region ? fmt::format("{} region={:016x}", text, options.region->digest()) : text;
}

/// Empty for an empty path.
fs::path real_path(const fs::path& path) {
  std::error_code ignored;
  return fs::weakly_canonical(fs::absolute(path, ignored), ignored);
}

bool lists(const SlideSummary& summary, const std::string& file) {
  return std::ranges::any_of(summary.files,
                             [&](const auto& entry) { return dump(entry.second) == dump(file); });
}

/// The plain members, for writing and for reading.
template <class Summary, class Visit>
void visit_members(Summary& summary, Visit visit) {
  visit("slide", summary.slide);
  visit("name", summary.name);
  visit("complete", summary.complete);
  visit("nuclei", summary.nuclei);
  visit("width", summary.width);
  visit("height", summary.height);
  visit("bounds_x", summary.bounds_x);
  visit("bounds_y", summary.bounds_y);
  visit("mpp", summary.mpp);
  visit("mpp_source", summary.mpp_source);
  visit("files", summary.files);
  visit("fingerprint", summary.fingerprint);
}

}  // namespace

void SlideSummary::describe(const SlideDescription& about, const SlideSettings& settings,
                            const NucleusMethod& method) {
  width = static_cast<std::int64_t>(about.width);
  height = static_cast<std::int64_t>(about.height);
  bounds_x = about.bounds_x;
  bounds_y = about.bounds_y;
  mpp = method.sizes.microns_per_pixel;
  mpp_source = settings.mpp ? "user" : about.microns_per_pixel ? "file" : "assumed";
  const HsvBounds& colours = method.colours;
  parameters = {{"mpp", mpp},
                {"min_area", settings.min_area.value_or(NucleusSizes::default_least_area)},
                {"hue_min", colours.hue_min},
                {"hue_max", colours.hue_max},
                {"saturation_min", colours.saturation_min},
                {"saturation_max", colours.saturation_max},
                {"value_min", colours.value_min},
                {"value_max", colours.value_max},
                {"reach_px", static_cast<std::int64_t>(method.sizes.reach())}};
  if (!settings.region.empty()) parameters["region"] = settings.region;
  if (method.levels) {
    parameters["threshold_od"] = rounded(method.levels->threshold * optical_density_step, 4);
    parameters["pale_od"] = rounded(method.levels->pale * optical_density_step, 4);
    parameters["dark_od"] = rounded(method.levels->dark * optical_density_step, 4);
  }
}

void SlideSummary::describe(const Tissue& tissue) {
  parameters["map_factor"] = static_cast<std::int64_t>(tissue.factor);
  for (const NamedMeasure<Tissue>& measure : slide_measures()) {
    const std::optional<double> value = measure.of(tissue);
    measures[std::string(measure.name)] = value ? rounded(*value, measure.decimals) : value;
  }
}

OutputFolder::OutputFolder(fs::path folder, const std::vector<fs::path>& inputs, std::string command,
                           std::vector<std::string> kinds)
    : folder_(std::move(folder)), command_(std::move(command)), kinds_(std::move(kinds)) {
  std::error_code error;
  fs::create_directories(folder_, error);
  if (error) fail("{}: cannot make this folder: {}", folder_.string(), error.message());
  for (const fs::path& input : inputs) inputs_.insert(real_path(input));
  inputs_.erase(fs::path());
  for (const fs::path& input : inputs_) {
    if (input.parent_path() != real_path(folder_)) continue;
    // An image's suffix has two parts, as in .labels.png.
    const std::optional<SlideSummary> earlier = load(input.stem().stem());
    if (earlier && inputs_.contains(earlier->slide) && lists(*earlier, input.filename()))
      own_outputs_.insert(input);
  }
  for (const fs::path& output : own_outputs_) inputs_.erase(output);
}

bool OutputFolder::is_own_output(const fs::path& path) const {
  return own_outputs_.contains(real_path(path));
}

bool OutputFolder::is_free(const SlideSummary& wanted) const {
  const std::string& name = wanted.name;
  // Some file systems ignore case.
  if (names_.contains(lower_case(name))) return false;
  // A.tissue.geojson is a file both of A and of A.tissue.
  if (load(name + ".tissue")) return false;
  const std::optional<SlideSummary> earlier = load(name);
  if (earlier ? dump(earlier->slide) != dump(wanted.slide) : fs::exists(prefix(name) += summary_suffix))
    return false;
  if (inputs_.contains(real_path(prefix(name) += summary_suffix))) return false;
  for (std::size_t index = 0; index < output_suffixes.size(); ++index) {
    const std::string kind(nucleus_output_names[index]);
    // The same job writes the same names, and one that broke off may not have listed its files.
    const bool is_own =
        earlier &&
        (!earlier->complete || (earlier->fingerprint == wanted.fingerprint && earlier->files.contains(kind)));
    const bool may_replace = std::ranges::count(kinds_, kind) > 0 && !is_own;
    for (const std::string_view suffix : {output_suffixes[index].small, output_suffixes[index].large}) {
      const std::string file = name + std::string(suffix);
      if (inputs_.contains(real_path(folder_ / file))) return false;
      // Such as a user's ground truth, or the annotations that QuPath saves as NAME.geojson.
      if (may_replace && fs::exists(folder_ / file) && !(earlier && lists(*earlier, file))) return false;
    }
  }
  return true;
}

std::optional<SlideSummary> OutputFolder::claim(const SlideEntry& entry, const NucleiOptions& options) {
  const std::string fingerprint = fingerprint_of(entry.slide, entry.settings, options, command_);
  const std::string slide = fs::canonical(entry.slide).string();
  const std::string stem = entry.name.empty() ? entry.slide.stem().string() : entry.name;
  if (!entries_.insert({slide, stem, fingerprint}).second) return std::nullopt;
  SlideSummary summary{slide, stem, fingerprint};
  for (int copy = 2; !is_free(summary); ++copy) summary.name = fmt::format("{}-{}", stem, copy);
  names_.insert(lower_case(summary.name));
  return summary;
}

std::optional<SlideSummary> OutputFolder::load(const std::string& name) const {
  const fs::path path = prefix(name) += summary_suffix;
  if (!fs::is_regular_file(path)) return std::nullopt;
  try {
    const Json stored = Json::parse(std::ifstream(path));
    SlideSummary summary;
    visit_members(summary, [&](const char* key, auto& member) { stored.at(key).get_to(member); });
    const Json measured = stored.value("measures", Json::object());
    for (const auto& item : measured.items())
      summary.measures[item.key()] =
          item.value().is_null() ? std::nullopt : std::optional(item.value().get<double>());
    return summary;
  } catch (const Json::exception&) {
    return std::nullopt;
  }
}

std::optional<SlideSummary> OutputFolder::finished(const SlideSummary& claimed) const {
  std::optional<SlideSummary> stored = load(claimed.name);
  if (!stored || !stored->complete || stored->fingerprint != claimed.fingerprint) return std::nullopt;
  for (const std::string& kind : kinds_) {
    if (!stored->files.contains(kind) || !fs::exists(folder_ / stored->files[kind])) return std::nullopt;
  }
  return stored;
}

void OutputFolder::settle_earlier_files(SlideSummary& summary, OutputGroup& outputs) const {
  const std::optional<SlideSummary> stored = load(summary.name);
  if (!stored) return;
  for (const auto& [kind, name] : stored->files) {
    if (lists(summary, name) || !name.starts_with(summary.name + ".") || fs::path(name).has_parent_path())
      continue;
    if (stored->complete && stored->fingerprint == summary.fingerprint && !summary.files.contains(kind)) {
      summary.files[kind] = name;
    } else {
      outputs.remove(folder_ / name);
    }
  }
}

void OutputFolder::reserve(SlideSummary summary) const {
  if (const std::optional<SlideSummary> stored = load(summary.name)) summary.files = stored->files;
  store(summary);
}

void OutputFolder::store(const SlideSummary& summary) const {
  Json stored;
  visit_members(summary, [&](const char* key, const auto& member) { stored[key] = member; });
  for (const auto& parameter : summary.parameters)
    std::visit([&](const auto& value) { stored["parameters"][parameter.first] = value; }, parameter.second);
  for (const auto& [name, value] : summary.measures) stored["measures"][name] = value ? Json(*value) : Json();
  OutputFile file(prefix(summary.name) += summary_suffix);
  file.write(dump(stored, 2) + "\n");
  file.commit();
}

}  // namespace sclpp::io
