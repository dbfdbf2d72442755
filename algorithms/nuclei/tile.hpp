#pragma once

#include "sclpp/nuclei.hpp"
#include "sclpp/slide_windows.hpp"

namespace sclpp {

/// Whether 8-bit RGB is too bright throughout for any pixel to count as stained.
bool is_blank(const Image& rgb, const NucleusMethod& method);

/// What comes back from the device for a window, specks and all.
struct WindowSums {
  std::vector<math::NucleusSums> sums;
  /// Only if pixels are wanted.
  std::span<const math::LabelRun> runs;
  std::shared_ptr<const void> run_memory;
};

WindowSums segment_window(const DeviceImage& rgb, const NucleusMethod& method, bool pixels);

/// The nuclei whose peaks lie in the tile's core, and whose centres lie in the region if there is one, in the
/// order of comes_before.
std::vector<Nucleus> nuclei_of_tile(const WindowSums& found, const WindowGrid& grid, std::size_t tile,
                                    const NucleusMethod& method, const Region* region, int threads = 1);

/// Where the pixels and centres of a tile's nuclei can be.
Box span_of_tile(const WindowGrid& grid, std::size_t tile, const NucleusMethod& method);

}  // namespace sclpp
