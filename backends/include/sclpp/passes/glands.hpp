#pragma once

#include <vector>

#include "math/glands.h"
#include "sclpp/passes/masks.hpp"
#include "sclpp/passes/sums.hpp"

namespace sclpp::passes {

/// The kernels of kernels_cl/glands.cl, which says what each does, for images of one size on one device.
/// Tables by label begin with an entry for no label. The calls that return values wait for them.
struct MapPasses {
  using Chambers = Array<math::Chamber>;

  Device device;
  math::Plane plane;

  void describe_map(const RawArray& map, const RawArray& described, const RawArray& covers, std::int32_t pale,
                    std::int32_t stain_gain, std::uint32_t cover_gain) const;
  void mark_free(const RawArray& covers, const RawArray& surroundings, const RawArray& smooth,
                 const Words& free_space, const Words& blank, const Words& faint) const;
  void mark_beyond(const RawArray& distances, const Words& mask, std::uint32_t level) const;
  void mark_by_logic(const Words& first, const Words& second, const Words& mask, std::uint32_t truth) const;
  void mark_chosen(const RawArray& labels, const Words& chosen, const Words& mask) const;
  [[nodiscard]] std::vector<math::SpaceSums> sum_spaces(const RawArray& labels, std::size_t count,
                                                        const Words& wide, const Words& deep) const;

  void add_ridges(const RawArray& relief) const;
  void list_peaks(const Words& centres, const RawArray& basins, const RawArray& relief,
                  const Words& peaks) const;
  [[nodiscard]] std::vector<math::Saddle> list_saddles(const RawArray& basins, const RawArray& relief,
                                                       const Words& peaks, std::uint32_t wide) const;

  [[nodiscard]] Words seed_cores(const RawArray& basins, const RawArray& relief, const Words& chamber_of,
                                 const Chambers& chambers) const;
  [[nodiscard]] Words seed_squares(const Words& mask, std::uint32_t shift) const;
  /// `reach` is at most LONGEST_REACH.
  [[nodiscard]] Words nearest_seeds(const Words& seeds, std::uint32_t reach) const;

  [[nodiscard]] std::vector<math::ChamberSums> sum_chambers(const Words& keys, const Chambers& chambers,
                                                            const RawArray& smooth, const Words& free_space,
                                                            const Words& blank, const Words& glass,
                                                            math::WallSizes sizes) const;
  [[nodiscard]] std::vector<math::Profile> sum_profiles(const Words& keys, const Chambers& chambers,
                                                        const RawArray& covers, math::WallSizes sizes) const;
  void paint_walls(const Words& keys, const Chambers& chambers, const RawArray& smooth,
                   const RawArray& painted, math::WallSizes sizes) const;
  void mark_glands(const RawArray& painted, const Words& keys, const Chambers& chambers,
                   const RawArray& described, const Words& glands, const Words& lumina) const;
};

}  // namespace sclpp::passes
