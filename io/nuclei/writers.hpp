#pragma once

#include <cmath>

#include "sclpp/io/nucleus_files.hpp"

namespace sclpp::io {

constexpr std::string_view table_suffix = ".nuclei.csv";
constexpr std::string_view outlines_suffix = ".geojson";
constexpr std::string_view small_labels_suffix = ".labels.png";
constexpr std::string_view large_labels_suffix = ".labels.tif";
constexpr std::string_view overlay_suffix = ".overlay.png";

/// The measures, as the CSV, the GeoJSON and the database all name and round them.
struct Measure {
  std::string_view name;
  int decimals;
  std::optional<double> (*of)(const Nucleus&);
};

template <auto Member>
std::optional<double> member_of(const Nucleus& nucleus) {
  return nucleus.*Member;
}

inline constexpr std::array<Measure, 8> measures{{
    {"x", 2, [](const Nucleus& nucleus) { return std::optional(nucleus.centre.x); }},
    {"y", 2, [](const Nucleus& nucleus) { return std::optional(nucleus.centre.y); }},
    {"area_um2", 4, member_of<&Nucleus::area>},
    {"perimeter_um", 3, member_of<&Nucleus::perimeter>},
    {"major_axis_um", 3, member_of<&Nucleus::major_axis>},
    {"minor_axis_um", 3, member_of<&Nucleus::minor_axis>},
    {"eccentricity", 4, member_of<&Nucleus::eccentricity>},
    {"haematoxylin_od", 4, member_of<&Nucleus::haematoxylin>},
}};

constexpr std::array<int, 5> powers_of_ten{1, 10, 100, 1000, 10000};

inline double rounded(double value, int decimals) {
  return std::round(value * powers_of_ten[decimals]) / powers_of_ten[decimals];
}

std::unique_ptr<NucleusWriter> open_label_writer(const NucleusFileOptions& options);
std::unique_ptr<NucleusWriter> open_overlay_writer(const NucleusFileOptions& options);

}  // namespace sclpp::io
