#pragma once

#include "glands/pieces.hpp"
#include "sclpp/tissue.hpp"

namespace sclpp {

/// The compartments of some rows of the map.
struct CompartmentRuns {
  Runs glands;
  Runs lumina;
  Runs surface;
  Runs empty;
};

/// Takes the map's compartments from the top down, joins them into glands, and counts nuclei into them.
class Census {
 public:
  /// `extent` is the part of the map that will come.
  Census(const SlideDescription& slide, const TissueMethod& method, const PixelBox& extent,
         const Region* region);

  /// The next rows, up to before `bottom`.
  void add_rows(const CompartmentRuns& runs, std::size_t bottom, int threads);
  /// The rows of the map in which every gland has its id.
  [[nodiscard]] std::size_t settled_rows() const { return settled_; }
  /// Takes all of the nuclei in those rows that it has not had yet. Returns the ones that lie in the region,
  /// which it moves to the front and numbers.
  std::span<Nucleus> place(std::span<Nucleus> nuclei, int threads);
  Tissue finish();

 private:
  /// Part of a row that is not stroma.
  struct Stretch {
    std::int32_t begin;
    std::int32_t end;
    Compartment compartment;
    std::uint32_t gland;
  };

  struct Home {
    std::uint32_t gland = 0;
    Compartment compartment = Compartment::stroma;
    bool is_in_region = false;
  };

  /// Sets them in the nuclei too.
  [[nodiscard]] std::vector<Home> find_homes(std::span<Nucleus> nuclei) const;
  [[nodiscard]] Runs region_rows(std::size_t top, std::size_t bottom) const;
  [[nodiscard]] Runs lumen_of(const Runs& gland) const;
  void add_glands(std::vector<Runs> shapes, int threads);
  void add_stretches(const Runs& runs, Compartment compartment, std::uint32_t gland);

  PixelBox extent_;
  const Region* region_;
  Tissue tissue_;
  std::size_t rows_;
  std::size_t settled_;
  Pieces pieces_;
  Runs empty_;
  /// By row of the extent. A row is dropped once no gland or nucleus needs it.
  std::vector<std::vector<Stretch>> stretches_;
  std::vector<Runs> lumina_;
  /// The rows whose nuclei have come, and how many of those lay in the region.
  std::size_t placed_;
  std::uint32_t cells_ = 0;
  /// In the slide's pixels, so that no order of adding changes them.
  std::uint64_t tissue_pixels_ = 0;
  std::uint64_t gland_pixels_ = 0;
  std::uint64_t lumen_pixels_ = 0;
};

}  // namespace sclpp
