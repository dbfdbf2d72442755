#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sclpp/cube.hpp"
#include "sclpp/progress.hpp"
#include "sclpp/samples.hpp"
#include "sclpp/statistics.hpp"

namespace sclpp::io {

/// The ENVI fields that place an image on a map, such as `map info`, as they were written.
using MapFields = std::map<std::string, std::string>;

struct CubeReadOptions {
  /// Which array of a MAT file, and the option that an error suggests for choosing it.
  std::string variable{};
  std::string variable_option = "--variable";
  /// Replaces the file's own choice if it has this many bands, so that a reference keeps its cube's bands.
  std::vector<bool> good_bands{};
  int threads = 0;
};

struct CubeFile {
  /// Reads the file when asked for lines. It has only the good bands, and NaN for the value to ignore.
  Cube cube;
  std::string format;
  ElementType type = ElementType::f32;
  /// For each stored band.
  std::vector<bool> good_bands;
  MapFields map;
  /// The file and, for ENVI, its header.
  std::vector<std::filesystem::path> files;
  /// Of the cube's values before they are rounded to floats. It reads them all.
  std::function<Statistics()> statistics;
};

/// Whether this is an ENVI header, or the data of one.
bool is_envi_file(const std::filesystem::path& path);

/// Whether this is a TIFF with several pages, or with bands that are not grey, RGB or CMYK.
bool is_multiband_tiff(const std::filesystem::path& path);

/// Opens ENVI, by either of its names, MAT, NPY or TIFF. An array's axes are line, sample and band; with two
/// axes it has one band. Every Error names the file, and a file that is too short is one at once.
CubeFile open_cube(const std::filesystem::path& path, const CubeReadOptions& options = {});

/// A class as a label file describes it.
struct NamedClass {
  std::string name;
  std::optional<Colour> colour;
};

struct LabelImage {
  /// With one band.
  CubeShape shape;
  /// For each pixel; 0 where the file has NaN or its value to ignore.
  std::vector<std::int64_t> ids;
  /// By id, from an ENVI classification.
  std::map<std::int64_t, NamedClass> classes;
  std::vector<std::filesystem::path> files;

  /// Gives `others` the names and colours that this file has for their ids.
  void name(std::span<ClassInfo> others) const;
  /// Throws if a class that this file uses has another id in `earlier`.
  void check_same_ids(const LabelImage& earlier) const;
};

/// Reads one band of whole numbers from any file that open_cube() takes, or from a grey or indexed PNG.
LabelImage read_label_image(const std::filesystem::path& path, const CubeReadOptions& options = {});

/// The files that writing to `path` would make or replace. Throws if they cannot be written, or unless the
/// name ends in .npy or, for ENVI, in .hdr, .img, .dat or .raw. Labels may be a .png or a .tif too.
std::vector<std::filesystem::path> cube_output_files(const std::filesystem::path& path);
std::vector<std::filesystem::path> label_output_files(const std::filesystem::path& path);

/// What only ENVI keeps.
struct CubeNotes {
  MapFields map{};
  /// One for each band, or none.
  std::vector<std::string> band_names{};
};

/// Writes floats, a strip at a time. A failure leaves the files as they were.
void write_cube(const std::filesystem::path& path, const Cube& cube, const CubeNotes& notes = {},
                const Progress& progress = {});

/// Writes the id of each pixel's class, and 0 for no_class.
void write_label_image(const std::filesystem::path& path, const CubeShape& shape,
                       std::span<const std::uint8_t> indices, std::span<const ClassInfo> classes,
                       const MapFields& map = {});

/// Writes a PNG in which each pixel has its class's colour, and no_class is transparent.
void write_colour_map(const std::filesystem::path& path, const CubeShape& shape,
                      std::span<const std::uint8_t> indices, std::span<const ClassInfo> classes);

}  // namespace sclpp::io
