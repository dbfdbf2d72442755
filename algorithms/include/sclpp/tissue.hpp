#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "sclpp/nucleus_measures.hpp"

// The glands, the surface epithelium and the stroma of an H&E section of colon. They depend neither on the
// device nor on the tile size. Lengths are in µm and areas in µm²; docs/tissue.md defines each measure.
namespace sclpp {

struct TissueMethod {
  static constexpr std::size_t usual_block = 640;

  NucleusMethod nuclei;
  /// On the map.
  StainLevels levels;
  /// Shapes are found on a map, whose pixels are squares of this many of the slide's: about 2 µm.
  std::size_t factor = 1;
  /// The side of the pieces in which the map is read, in its pixels: a multiple of 32, at most 1024. It
  /// changes only structures that are over 230 µm wide.
  std::size_t block = usual_block;
  /// The slide's glass. The map's colours are scaled to make it 255.
  Colour white{255, 255, 255};

  /// Throws Error if a member is out of range.
  void validate() const;
  [[nodiscard]] double map_microns() const {
    return nuclei.sizes.microns_per_pixel * static_cast<double>(factor);
  }
};

/// `nuclei` is from plan_nuclei(). If it has no levels or no white, the slide is sampled for them.
TissueMethod plan_tissue(const Slide& slide, const NucleusMethod& nuclei, int threads = 0);

struct Gland {
  /// From 1, in the raster order of the glands' first pixels.
  std::uint32_t id = 0;
  /// In the slide's pixels.
  Point centre;
  double area = 0;
  double perimeter = 0;
  double diameter = 0;
  double major_axis = 0;
  double minor_axis = 0;
  double circularity = 0;
  double lumen_area = 0;
  /// None without a lumen.
  std::optional<double> wall_thickness;
  std::size_t cells = 0;
  /// None for the only gland.
  std::optional<double> neighbour_distance;
  /// Whether the slide's border cuts it.
  bool is_cut = false;
  /// On the map, in raster order.
  std::vector<PixelRun> pixels;

  bool operator==(const Gland&) const = default;
};

/// How much there is of a compartment, within the region if there is one.
struct Extent {
  double area = 0;
  std::size_t cells = 0;

  bool operator==(const Extent&) const = default;
};

struct Tissue {
  /// Of the slide.
  std::size_t width = 0;
  std::size_t height = 0;
  double microns_per_pixel = 0;
  std::size_t factor = 1;

  std::vector<Gland> glands;
  /// The surface epithelium, on the map and in raster order.
  std::vector<PixelRun> surface;
  double surface_length = 0;
  Extent in_glands;
  Extent in_surface;
  Extent in_stroma;
  double lumen_area = 0;
  /// With their compartments. Only find_tissue() keeps them.
  std::vector<Nucleus> nuclei;

  bool operator==(const Tissue&) const = default;
};

/// Plans and scans. With a region, it keeps the glands and nuclei whose centres lie in it.
Tissue find_tissue(const Device& device, const Slide& slide, const NucleiOptions& options = {},
                   const Progress& progress = {});

/// As scan_nuclei(), and in the same single pass over the slide; the nuclei come with their compartments.
Tissue scan_tissue(const StartingDevice& device, const Slide& slide, const TissueMethod& method,
                   const std::function<void(const NucleusBand&)>& take, const ScanOptions& options = {});

std::span<const NamedMeasure<Gland>> gland_measures();
std::span<const NamedMeasure<Tissue>> slide_measures();

/// "stroma", "gland" or "surface".
std::string_view name_of(Compartment compartment);

/// At the slide's size: u32 with each gland's id, and u8 with 255 on the surface epithelium.
Image gland_labels(const Tissue& tissue);
Image surface_mask(const Tissue& tissue);

/// The slide's pixels under runs of the map, in raster order.
std::vector<PixelRun> slide_pixels(const Tissue& tissue, std::span<const PixelRun> on_map);

/// An outer ring and then those of its holes, in the slide's pixels.
using Polygon = std::vector<Ring>;

Polygon gland_outline(const Tissue& tissue, const Gland& gland);
/// A surface that is millimetres long comes in several pieces.
std::vector<Polygon> surface_outlines(const Tissue& tissue);

}  // namespace sclpp
