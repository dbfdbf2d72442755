#include "sclpp/io/slide_list.hpp"

#include <algorithm>
#include <map>

#include "bytes/text.hpp"
#include "nuclei/region_file.hpp"
#include "sclpp/io/csv.hpp"

namespace sclpp::io {
namespace {

namespace fs = std::filesystem;

/// "Min area" and "--min-area" mean min_area.
std::string column_name(std::string_view field) {
  std::string name;
  for (const std::string_view word : split(field, " -_"))
    name.append(name.empty() ? "" : "_").append(lower_case(word));
  return name == "file" || name == "path" || name == "image" || name == "input" ? "slide" : name;
}

const NumberSetting* find_setting(std::string_view name) {
  const auto* found = std::ranges::find(number_settings, name, &NumberSetting::name);
  return found != number_settings.end() ? found : nullptr;
}

/// Returns the columns that mean nothing here. A misspelt setting must not pass for one of them.
std::vector<std::string> check_header(const std::vector<std::string>& columns) {
  std::vector<std::string_view> known{"slide", "name", "region"};
  std::ranges::transform(number_settings, std::back_inserter(known), &NumberSetting::name);
  std::vector<std::string> ignored;
  for (const std::string& name : columns) {
    if (std::ranges::count(known, name) > 0) {
      if (std::ranges::count(columns, name) > 1) fail("the column {} appears twice", name);
    } else if (!name.empty()) {
      const auto like = std::ranges::find_if(known.begin() + 2, known.end(), [&](std::string_view setting) {
        return name.size() > 1 && setting.starts_with(name.substr(0, 3));
      });
      if (like != known.end())
        fail("the column \"{}\" is no setting, but looks like {}; rename it", name, *like);
      ignored.push_back(name);
    }
  }
  return ignored;
}

double read_number(const NumberSetting& setting, std::string text) {
  // No setting reaches the thousands, so a comma is a decimal one.
  std::ranges::replace(text, ',', '.');
  const double value = parse_numbers<double>(text, "", setting.name).at(0);
  if (!(value >= setting.low && value <= setting.high))
    fail("{} is from {} to {}, not {}", setting.name, setting.low, setting.high, text);
  return value;
}

SlideEntry read_entry(const std::vector<std::string>& columns, const CsvRow& row,
                      const SlideSettings& defaults, const fs::path& folder) {
  SlideEntry entry{.slide = {}, .settings = defaults};
  for (std::size_t index = 0; index < row.fields.size(); ++index) {
    const std::string field(trim(row.fields[index]));
    if (field.empty()) continue;
    if (index >= columns.size())
      fail("the row has {} fields, but the header has {}", row.fields.size(), columns.size());
    const std::string& column = columns[index];
    if (column == "slide") entry.slide = field;
    if (column == "name") entry.name = field;
    if (column == "region") entry.settings.region = is_rectangle(field) ? field : (folder / field).string();
    if (const NumberSetting* setting = find_setting(column))
      entry.settings.*setting->value = read_number(*setting, field);
  }
  if (entry.slide.empty()) fail("the column slide is empty");
  if (entry.name.find('/') != std::string::npos) fail("the name \"{}\" holds a slash", entry.name);
  return entry;
}

/// Finds the inputs that rows speak of.
class Inputs {
 public:
  explicit Inputs(const std::vector<fs::path>& inputs) : inputs_(inputs), has_row_(inputs.size()) {
    for (std::size_t index = 0; index < inputs.size(); ++index) {
      by_path_.emplace(resolved(inputs[index]), index);
      by_name_.emplace(inputs[index].filename(), index);
      if (inputs[index].has_extension()) by_name_.emplace(inputs[index].stem(), index);
    }
  }

  fs::path slide_for(const fs::path& field, const fs::path& folder) {
    auto [first, last] = by_path_.equal_range(resolved(folder / field));
    if (first == last) {
      std::tie(first, last) = by_name_.equal_range(field);
      if (std::distance(first, last) > 1) fail("several inputs are called {}; give its path", field.string());
    }
    for (auto match = first; match != last; ++match) has_row_[match->second] = true;
    return first != last ? inputs_[first->second] : folder / field;
  }

  void add_others(std::vector<SlideEntry>& entries, const SlideSettings& defaults) const {
    for (std::size_t index = 0; index < inputs_.size(); ++index) {
      if (!has_row_[index]) entries.push_back({.slide = inputs_[index], .settings = defaults});
    }
  }

 private:
  static fs::path resolved(const fs::path& path) {
    std::error_code error;
    fs::path result = fs::weakly_canonical(fs::path(".") / path, error);
    return error ? path : result;
  }

  const std::vector<fs::path>& inputs_;
  std::vector<bool> has_row_;
  std::multimap<fs::path, std::size_t> by_path_;
  std::multimap<fs::path, std::size_t> by_name_;
};

}  // namespace

NucleiOptions options_of(const SlideSettings& settings) {
  NucleiOptions options{.microns_per_pixel = settings.mpp,
                        .least_area = settings.min_area.value_or(NucleusSizes::default_least_area)};
  if (settings.hue_min || settings.hue_max || settings.saturation_min || settings.saturation_max ||
      settings.value_min || settings.value_max) {
    options.colours = {settings.hue_min.value_or(0),        settings.hue_max.value_or(360),
                       settings.saturation_min.value_or(0), settings.saturation_max.value_or(1),
                       settings.value_min.value_or(0),      settings.value_max.value_or(1)};
    options.colours->validate();
  }
  if (!settings.region.empty()) options.region = read_region(settings.region);
  return options;
}

SlideList read_slide_list(const fs::path& path, const SlideSettings& defaults,
                          const std::vector<fs::path>& inputs) {
  Inputs given(inputs);
  std::vector<std::string> columns;
  const auto has_header = [&] { return std::ranges::count(columns, "slide") > 0; };
  std::vector<SlideEntry> entries;
  std::vector<std::string> ignored;
  read_csv(path, [&](const CsvRow& row) {
    try {
      if (has_header()) {
        SlideEntry& entry = entries.emplace_back(read_entry(columns, row, defaults, path.parent_path()));
        entry.slide = given.slide_for(entry.slide, path.parent_path());
      } else {
        // Rows above the header are titles or notes.
        columns.clear();
        std::ranges::transform(row.fields, std::back_inserter(columns), column_name);
        if (has_header()) ignored = check_header(columns);
      }
    } catch (const Error& error) {
      fail("{}:{}: {}", path.string(), row.line, error.what());
    }
  });
  if (!has_header()) fail("{}: expected a header with the column slide", path.string());
  given.add_others(entries, defaults);
  if (entries.empty()) fail("{}: lists no slides", path.string());
  return {entries, ignored};
}

}  // namespace sclpp::io
