#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sclpp/nuclei.hpp"

namespace sclpp::io {

/// What a user may set for a slide, on the command line or in a row of a list.
struct SlideSettings {
  std::optional<double> mpp{};
  std::optional<double> min_area{};
  std::optional<double> hue_min{}, hue_max{};
  std::optional<double> saturation_min{}, saturation_max{};
  std::optional<double> value_min{}, value_max{};
  /// As read_region() takes it, or empty.
  std::string region{};

  bool operator==(const SlideSettings&) const = default;
};

struct NumberSetting {
  std::string_view name;
  std::optional<double> SlideSettings::*value;
  double low;
  double high;
  std::string_view help;
};

constexpr std::array<NumberSetting, 8> number_settings{{
    {"mpp", &SlideSettings::mpp, NucleusSizes::finest_microns, NucleusSizes::coarsest_microns,
     "µm a pixel, in place of the file's"},
    {"min_area", &SlideSettings::min_area, 0, 1000, "In µm²; 2.5 by default"},
    {"hue_min", &SlideSettings::hue_min, 0, 360,
     "In degrees. Any HSV bound replaces the automatic thresholds"},
    {"hue_max", &SlideSettings::hue_max, 0, 360, "Below the minimum, it wraps round"},
    {"saturation_min", &SlideSettings::saturation_min, 0, 1, "From 0 to 1"},
    {"saturation_max", &SlideSettings::saturation_max, 0, 1, "From 0 to 1"},
    {"value_min", &SlideSettings::value_min, 0, 1, "From 0 to 1"},
    {"value_max", &SlideSettings::value_max, 0, 1, "From 0 to 1"},
}};

/// Reads the region too. Throws Error for bounds that contradict each other.
NucleiOptions options_of(const SlideSettings& settings);

/// "X,Y,WIDTH,HEIGHT" in pixels, or the name of a GeoJSON file, whose polygons are joined.
Region read_region(const std::string& text);

struct SlideEntry {
  std::filesystem::path slide;
  /// What its outputs' names begin with. Empty for the file's own stem.
  std::string name{};
  SlideSettings settings{};
};

struct SlideList {
  std::vector<SlideEntry> entries;
  std::vector<std::string> ignored_columns;
};

/// A CSV with the column slide, and any of name, region and number_settings. An empty field takes the
/// default, and paths count from the list's folder. A row that gives only the file name or stem of one of
/// `inputs` means that input. The inputs without a row follow the rows. Throws Error, naming the line, for a
/// bad field.
SlideList read_slide_list(const std::filesystem::path& path, const SlideSettings& defaults,
                          const std::vector<std::filesystem::path>& inputs = {});

}  // namespace sclpp::io
