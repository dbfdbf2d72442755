// Transposes tiles of rows, so that each lane of a vector can work on a row of its own. Included once for
// each of Highway's targets, after highway.h.
#if defined(SCLPP_OPENMP_ROW_TILES) == defined(HWY_TARGET_TOGGLE)
#ifdef SCLPP_OPENMP_ROW_TILES
#undef SCLPP_OPENMP_ROW_TILES
#else
#define SCLPP_OPENMP_ROW_TILES
#endif

#include <hwy/cache_control.h>
#include <hwy/highway.h>

#include <algorithm>

HWY_BEFORE_NAMESPACE();
namespace sclpp::openmp::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::CappedTag<float, HWY_HAVE_SCALABLE ? 4 : 16>;
constexpr std::size_t lanes = hn::MaxLanes(Floats());
constexpr std::size_t tile_rows = 2 * lanes;

#if HWY_TARGET != HWY_SCALAR
/// Four values from every fourth row.
template <class Tag>
HWY_INLINE auto load_fours(Tag tag, const float* values, std::size_t pitch) {
  if constexpr (hn::MaxLanes(Tag()) == 4) {
    return hn::LoadU(tag, values);
  } else {
    const hn::Half<Tag> half;
    return hn::Combine(tag, load_fours(half, values + hn::MaxLanes(half) * pitch, pitch),
                       load_fours(half, values, pitch));
  }
}

/// Four features of a vector of rows.
HWY_INLINE void transpose_four(const float* values, std::size_t pitch, float* tile) {
  const Floats tag;
  const auto row0 = load_fours(tag, values, pitch);
  const auto row1 = load_fours(tag, values + pitch, pitch);
  const auto row2 = load_fours(tag, values + 2 * pitch, pitch);
  const auto row3 = load_fours(tag, values + 3 * pitch, pitch);
  const auto low_even = hn::InterleaveLower(tag, row0, row2);
  const auto low_odd = hn::InterleaveLower(tag, row1, row3);
  const auto high_even = hn::InterleaveUpper(tag, row0, row2);
  const auto high_odd = hn::InterleaveUpper(tag, row1, row3);
  hn::Store(hn::InterleaveLower(tag, low_even, low_odd), tag, tile);
  hn::Store(hn::InterleaveUpper(tag, low_even, low_odd), tag, tile + tile_rows);
  hn::Store(hn::InterleaveLower(tag, high_even, high_odd), tag, tile + 2 * tile_rows);
  hn::Store(hn::InterleaveUpper(tag, high_even, high_odd), tag, tile + 3 * tile_rows);
}
#endif

/// Fills `tile` with the first `tile_rows` of `rows` rows, feature after feature, and with zeros for those
/// that are missing. It calls `finish(feature, line)` after each time that it has written a line.
template <class Finish>
HWY_INLINE void load_tile(const float* values, std::size_t rows, std::size_t features, float* tile,
                          Finish finish) {
#if HWY_TARGET != HWY_SCALAR
  if (rows >= tile_rows && features >= 4) {
    // Short rows are asked for several tiles ahead.
    const float* ahead = values + std::max<std::size_t>(tile_rows * features, 1024);
    for (std::size_t next = 0; next < features; next += 4) {
      const std::size_t feature = std::min(next, features - 4);
      for (std::size_t at = 0; at < 4 * tile_rows; at += 16) hwy::Prefetch(ahead + feature * tile_rows + at);
      transpose_four(values + feature, features, tile + feature * tile_rows);
      transpose_four(values + lanes * features + feature, features, tile + feature * tile_rows + lanes);
      for (std::size_t own = feature; own < feature + 4; ++own) finish(own, tile + own * tile_rows);
    }
    return;
  }
#endif
  for (std::size_t feature = 0; feature < features; ++feature) {
    for (std::size_t row = 0; row < tile_rows; ++row)
      tile[feature * tile_rows + row] = row < rows ? values[row * features + feature] : 0;
    finish(feature, tile + feature * tile_rows);
  }
}

}  // namespace sclpp::openmp::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
