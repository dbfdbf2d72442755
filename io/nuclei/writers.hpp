#pragma once

#include <cmath>

#include "sclpp/io/nucleus_files.hpp"
#include "sclpp/nucleus_measures.hpp"

namespace sclpp::io {

constexpr std::string_view table_suffix = ".nuclei.csv";
constexpr std::string_view outlines_suffix = ".geojson";
constexpr std::string_view overlay_suffix = ".overlay.png";
constexpr std::string_view gland_table_suffix = ".glands.csv";
constexpr std::string_view tissue_table_suffix = ".tissue.csv";
constexpr std::string_view tissue_outlines_suffix = ".tissue.geojson";

/// A label image is a PNG if it is small.
struct LabelSuffixes {
  std::string_view small;
  std::string_view large;
};

constexpr LabelSuffixes nucleus_label_suffixes{".labels.png", ".labels.tif"};
constexpr LabelSuffixes gland_label_suffixes{".glands.png", ".glands.tif"};
constexpr LabelSuffixes epithelium_suffixes{".epithelium.png", ".epithelium.tif"};

/// By NucleusOutput.
constexpr std::array<LabelSuffixes, nucleus_output_names.size()> output_suffixes{
    {{table_suffix, table_suffix},
     nucleus_label_suffixes,
     {outlines_suffix, outlines_suffix},
     {overlay_suffix, overlay_suffix},
     gland_label_suffixes,
     epithelium_suffixes,
     {gland_table_suffix, gland_table_suffix},
     {tissue_table_suffix, tissue_table_suffix},
     {tissue_outlines_suffix, tissue_outlines_suffix}}};

constexpr std::array<int, 5> powers_of_ten{1, 10, 100, 1000, 10000};

inline double rounded(double value, int decimals) {
  return std::round(value * powers_of_ten[decimals]) / powers_of_ten[decimals];
}

/// Of a value from 0 up.
void append_number(std::string& text, double value, int decimals);
/// A GeoJSON polygon's coordinates.
void append_polygon(std::string& text, std::span<const Ring> rings);

template <class Measures>
std::string names_of(const Measures& table) {
  std::string names;
  for (const auto& measure : table) names.append(",").append(measure.name);
  return names;
}

/// Each with a comma before it.
template <class Measures, class Subject>
void append_fields(std::string& text, const Measures& table, const Subject& subject) {
  for (const auto& measure : table) {
    text += ',';
    if (const std::optional<double> value = measure.of(subject))
      append_number(text, *value, measure.decimals);
  }
}

/// Ends a GeoJSON feature. QuPath wants a UUID for a feature's own id, and a number for every measurement.
template <class Measures, class Subject>
void append_measurements(std::string& text, const Measures& table, const Subject& subject) {
  append_number(text += R"(,"id":)", subject.id, 0);
  for (const auto& measure : table) {
    if (!measure.of(subject)) text.append(",\"").append(measure.name).append("\":null");
  }
  append_number(text += R"(,"measurements":{"id":)", subject.id, 0);
  for (const auto& measure : table) {
    if (const std::optional<double> value = measure.of(subject))
      append_number(text.append(",\"").append(measure.name).append("\":"), *value, measure.decimals);
  }
  text += "}}}";
}

constexpr std::string_view features_head = R"({"type":"FeatureCollection","features":[)";
constexpr std::string_view features_tail = "\n]}\n";

std::unique_ptr<NucleusWriter> open_label_writer(NucleusOutput kind, const NucleusFileOptions& options);
std::unique_ptr<NucleusWriter> open_tissue_text_writer(NucleusOutput kind, const NucleusFileOptions& options);
std::unique_ptr<NucleusWriter> open_overlay_writer(const NucleusFileOptions& options);

}  // namespace sclpp::io
