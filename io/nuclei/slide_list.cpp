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

std::vector<std::string> column_names(const CsvRow& row) {
  std::vector<std::string> names;
  std::ranges::transform(row.fields, std::back_inserter(names), column_name);
  return names;
}

bool is_known(const std::string& name) {
  return name == "slide" || name == "name" || name == "region" || find_setting(name) != nullptr;
}

/// The first row with the column slide; those above it are titles. A title such as "Image" has that column
/// too, but no other, and a row follows that has names where a slide should be.
std::size_t find_header(const std::vector<CsvRow>& rows) {
  std::size_t header = rows.size();
  std::vector<std::string> columns;
  for (std::size_t index = 0; index < std::min(rows.size(), header + most_title_rows); ++index) {
    const std::vector<std::string> names = column_names(rows[index]);
    if (std::ranges::count(names, "slide") == 0 || names == columns) continue;
    const bool has_others = std::ranges::count_if(names, is_known) > 1;
    const std::size_t slide = std::ranges::find(columns, "slide") - columns.begin();
    if (!columns.empty() && !has_others && column_name(rows[index].at(slide)) != "slide") continue;
    if (has_others) return index;
    header = index;
    columns = names;
  }
  return header;
}

/// Returns the columns that mean nothing here. A misspelt setting must not pass for one of them.
std::vector<std::string> check_header(const std::vector<std::string>& columns) {
  std::vector<std::string_view> settings{"region"};
  std::ranges::transform(number_settings, std::back_inserter(settings), &NumberSetting::name);
  std::vector<std::string> ignored;
  for (const std::string& name : columns) {
    if (is_known(name)) {
      if (std::ranges::count(columns, name) > 1) fail("the column {} appears twice", name);
    } else if (!name.empty()) {
      const auto like = std::ranges::find_if(settings, [&](std::string_view setting) {
        return name.size() > 1 && setting.starts_with(name.substr(0, 3));
      });
      if (like != settings.end())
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
  for (std::size_t index = 0; index < columns.size(); ++index) {
    const std::string field(row.at(index));
    if (field.empty()) continue;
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
  const std::vector<CsvRow> rows = read_csv(path);
  const std::size_t header = find_header(rows);
  if (header == rows.size()) fail("{}: expected a header with the column slide", path.string());
  const std::vector<std::string> columns = column_names(rows[header]);
  std::vector<SlideEntry> entries;
  std::vector<std::string> ignored;
  for (std::size_t index = header; index < rows.size(); ++index) {
    try {
      rows[index].check(columns.size());
      if (index == header) {
        ignored = check_header(columns);
      } else {
        SlideEntry& entry =
            entries.emplace_back(read_entry(columns, rows[index], defaults, path.parent_path()));
        entry.slide = given.slide_for(entry.slide, path.parent_path());
      }
    } catch (const Error& error) {
      fail("{}:{}: {}", path.string(), rows[index].line, error.what());
    }
  }
  given.add_others(entries, defaults);
  if (entries.empty()) fail("{}: lists no slides", path.string());
  return {entries, ignored};
}

}  // namespace sclpp::io
