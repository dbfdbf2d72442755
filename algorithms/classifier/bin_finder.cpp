#include "classifier/bin_finder.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "classifier/bin_finder.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sclpp::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
constexpr hn::CappedTag<float, BinFinder::multiple> floats;
constexpr hn::RebindToSigned<decltype(floats)> ints;
constexpr std::size_t lanes = hn::MaxLanes(floats);

/// Picking from a few vectors is faster than gathering from memory.
HWY_INLINE auto thresholds_at(const float* level, std::size_t size, hn::Vec<decltype(ints)> places) {
  if (size > 8 * lanes) return hn::GatherIndex(floats, level, places);
  const auto within = hn::IndicesFromVec(floats, hn::And(places, hn::Set(ints, lanes - 1)));
  auto picked = hn::TableLookupLanes(hn::LoadU(floats, level), within);
  for (std::size_t first = lanes; first < size; first += lanes) {
    picked = hn::IfThenElse(hn::RebindMask(floats, hn::Lt(places, hn::Set(ints, first))), picked,
                            hn::TableLookupLanes(hn::LoadU(floats, level + first), within));
  }
  return picked;
}

/// All searches advance together, since each step of one waits for the last.
void descend_tree(const float* tree, std::size_t leaves, const float* values, std::size_t count,
                  std::int32_t* bins) {
  std::fill_n(bins, (count + lanes - 1) / lanes * lanes, 0);
  for (std::size_t size = 1; size < leaves; size *= 2) {
    for (std::size_t at = 0; at < count; at += lanes) {
      const auto places = hn::LoadU(ints, bins + at);
      const auto above = hn::Gt(hn::LoadU(floats, values + at), thresholds_at(tree + size, size, places));
      hn::StoreU(hn::Sub(hn::Add(places, places), hn::VecFromMask(ints, hn::RebindMask(ints, above))), ints,
                 bins + at);
    }
  }
}

}  // namespace sclpp::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sclpp {

HWY_EXPORT(descend_tree);

BinFinder::BinFinder(std::span<const float> thresholds) : leaves_(std::bit_ceil(thresholds.size() + 1)) {
  tree_.assign(leaves_ + multiple, INFINITY);
  for (std::size_t rank = 1; rank <= thresholds.size(); ++rank)
    tree_[(leaves_ + rank) >> (std::countr_zero(rank) + 1)] = thresholds[rank - 1];
}

void BinFinder::find(const float* values, std::size_t count, std::int32_t* bins) const {
  HWY_DYNAMIC_DISPATCH(descend_tree)(tree_.data(), leaves_, values, count, bins);
}

}  // namespace sclpp
#endif
