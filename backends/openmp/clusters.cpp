// The formulas of math/clusters.h, once for each of Highway's targets. Vectors run along the bands of a long
// spectrum, and across the members where those are packed.
#include <algorithm>
#include <bit>
#include <cstring>

#include "openmp/cube.hpp"
#include "openmp/sum_in_parts.hpp"
#include "sclpp/host_memory.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "openmp/clusters.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sclpp::openmp::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
constexpr std::size_t packed_lanes = math::PACKED_LANES;

void assign_block(const passes::Spectra& spectra, const std::uint8_t* links, const float* centres,
                  std::uint8_t* clusters, std::size_t begin, std::size_t end) {
  const float* values = spectra.values.data();
  const std::size_t bands = spectra.bands;
  for (std::size_t pixel = begin; pixel < end; ++pixel) {
    for (std::size_t band = 0; band < bands; band += 16)
      __builtin_prefetch(values + (pixel + 8) * bands + band, 0, 2);
    clusters[pixel] = math::follow_splits(values + pixel * bands, links, centres, bands);
  }
}

/// Returns their count.
std::size_t list_part(std::span<const std::uint8_t> clusters, std::uint8_t cluster, std::uint16_t* places) {
  const hn::CappedTag<std::uint8_t, 64> tag;
  std::size_t count = 0;
  std::size_t place = 0;
  for (; place + hn::Lanes(tag) <= clusters.size(); place += hn::Lanes(tag)) {
    std::uint64_t bits = 0;
    hn::StoreMaskBits(tag, hn::Eq(hn::LoadU(tag, &clusters[place]), hn::Set(tag, cluster)),
                      reinterpret_cast<std::uint8_t*>(&bits));
    for (; bits != 0; bits &= bits - 1) places[count++] = place + std::countr_zero(bits);
  }
  for (; place < clusters.size(); ++place) {
    if (clusters[place] == cluster) places[count++] = place;
  }
  return count;
}

/// Calls `visit(member, spectrum)` in order. Members lie scattered, so they are fetched a few ahead.
template <class Visit>
HWY_INLINE void for_each_member(const float* values, std::size_t bands, std::span<const std::uint16_t> places,
                                Visit visit) {
  const std::size_t ahead = std::max<std::size_t>(4, 1024 / bands);
  for (std::size_t member = 0, fetched = 0; member < places.size(); ++member) {
    for (; fetched < std::min(member + ahead, places.size()); ++fetched) {
      const float* coming = values + places[fetched] * bands;
      for (std::size_t band = 0; band < bands; band += 16) __builtin_prefetch(coming + band, 0, 2);
      __builtin_prefetch(coming + bands - 1, 0, 2);
    }
    visit(member, values + places[member] * bands);
  }
}

void pack_part(const float* values, std::size_t bands, std::span<const std::uint16_t> places, float* packed) {
  // The last tile is read whole.
  if (places.size() % packed_lanes != 0)
    std::fill_n(packed + places.size() / packed_lanes * packed_lanes * bands, packed_lanes * bands, 0.0F);
  for_each_member(values, bands, places, [&](std::size_t member, const float* spectrum) HWY_ATTR {
    float* target = packed + math::packed_place(member, bands);
    for (std::size_t band = 0; band < bands; ++band) target[band * packed_lanes] = spectrum[band];
  });
}

/// `sum_of(kind, band)` has four kinds: the differences and the squares of one side, and then of the other.
template <class SumOf>
HWY_INLINE void add_to_totals(std::size_t bands, std::size_t count, std::size_t moved, double* totals,
                              SumOf sum_of) {
  const std::size_t per_side = math::cluster_sums_per_side(bands);
  for (std::size_t kind = 0; kind < 4; ++kind) {
    double* own = totals + kind / 2 * per_side + kind % 2 * bands;
    for (std::size_t band = 0; band < bands; ++band) own[band] += sum_of(kind, band);
  }
  totals[2 * bands] += static_cast<double>(count - moved);
  totals[per_side + 2 * bands] += static_cast<double>(moved);
}

void sum_part(const float* values, std::size_t bands, std::span<const std::uint16_t> places,
              const float* centres, std::uint8_t* sides, double* totals) {
  // The differences and the squares of each side, in whole cache lines.
  const std::size_t pitch = (bands + 15) / 16 * 16;
  const auto sums = allocate_host<float>(4 * pitch);
  std::fill_n(sums.get(), 4 * pitch, 0.0F);
  std::size_t moved = 0;
  for_each_member(values, bands, places, [&](std::size_t member, const float* spectrum) HWY_ATTR {
    const std::size_t side = math::is_nearer_second(spectrum, centres, bands) ? 1 : 0;
    sides[member] = side;
    moved += side;
    float* own = &sums[2 * side * pitch];
#pragma omp simd
    for (std::size_t band = 0; band < bands; ++band)
      math::add_to_side(true, spectrum[band], centres[side * bands + band], own + band, own + pitch + band);
  });
  add_to_totals(bands, places.size(), moved, totals,
                [&](std::size_t kind, std::size_t band) HWY_ATTR { return sums[kind * pitch + band]; });
}

void sum_packed_part(const float* packed, std::size_t bands, std::uint32_t count, const float* centres,
                     std::uint8_t* sides, double* totals) {
  constexpr hn::CappedTag<float, 16> tag;
  constexpr hn::RebindToSigned<decltype(tag)> ints;
  constexpr hn::Rebind<std::uint8_t, decltype(tag)> bytes;
  constexpr std::uint32_t lanes = hn::MaxLanes(tag);
  // For each band, the differences and the squares of each side.
  HWY_ALIGN float sums[math::MOST_PACKED_BANDS][4][packed_lanes];
  std::memset(sums, 0, bands * sizeof(sums[0]));
  HWY_ALIGN std::uint8_t found[math::PACKED_PART];
  std::size_t moved = 0;
  for (std::uint32_t first = 0; first < count; first += lanes) {
    const float* spectra = packed + math::packed_place(first, bands);
    const auto difference = [&](std::size_t side, std::size_t band) HWY_ATTR {
      return hn::Sub(hn::LoadU(tag, spectra + band * packed_lanes),
                     hn::Set(tag, centres[side * bands + band]));
    };
    auto to_first = hn::Zero(tag), to_second = to_first;
    for (std::size_t band = 0; band < bands; ++band) {
      __builtin_prefetch(spectra + (bands + band) * packed_lanes + 512);
      to_first = hn::Add(to_first, hn::Mul(difference(0, band), difference(0, band)));
      to_second = hn::Add(to_second, hn::Mul(difference(1, band), difference(1, band)));
    }
    const auto is_member = hn::FirstN(tag, std::min(lanes, count - first));
    const auto on_second = hn::And(is_member, hn::Lt(to_second, to_first));
    const auto on_first = hn::AndNot(on_second, is_member);
    moved += hn::CountTrue(tag, on_second);
    hn::StoreU(hn::DemoteTo(bytes, hn::IfThenElseZero(hn::RebindMask(ints, on_second), hn::Set(ints, 1))),
               bytes, found + first);
    const auto add_to_side = [&](std::size_t side, std::size_t band, hn::Vec<decltype(tag)> own) HWY_ATTR {
      float* differences = &sums[band][2 * side][first % packed_lanes];
      float* squares = &sums[band][2 * side + 1][first % packed_lanes];
      hn::Store(hn::Add(hn::Load(tag, differences), own), tag, differences);
      hn::Store(hn::Add(hn::Load(tag, squares), hn::Mul(own, own)), tag, squares);
    };
    for (std::size_t band = 0; band < bands; ++band) {
      add_to_side(0, band, hn::IfThenElseZero(on_first, difference(0, band)));
      add_to_side(1, band, hn::IfThenElseZero(on_second, difference(1, band)));
    }
  }
  std::copy_n(found, count, sides);
  add_to_totals(bands, count, moved, totals, [&](std::size_t kind, std::size_t band) HWY_ATTR {
    return math::sum_of_packed_lanes(sums[band][kind]);
  });
}

}  // namespace sclpp::openmp::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sclpp::openmp {
namespace {

std::span<const std::uint16_t> places_of(const passes::ClusterMembers& members, std::size_t first) {
  return {members.places.data() + first, members.counts.data()[first / members.part]};
}

/// Calls `visit(first pixel)`.
template <class Visit>
void for_each_part(const Device& device, const passes::ClusterMembers& members, Visit visit) {
  parallel_blocks(members.places.size(), math::PACKED_PART, device.threads(),
                  [&](std::size_t begin, std::size_t end, int) {
                    for (std::size_t first = begin; first < end; first += members.part) visit(first);
                  });
}

}  // namespace

HWY_EXPORT(assign_block);
HWY_EXPORT(list_part);
HWY_EXPORT(pack_part);
HWY_EXPORT(sum_part);
HWY_EXPORT(sum_packed_part);

void assign_clusters(const Device& device, const passes::Spectra& spectra, const Array<std::uint8_t>& links,
                     const Array<float>& centres, const Array<std::uint8_t>& clusters) {
  parallel_blocks(spectra.pixels, 2048, device.threads(), [&](std::size_t begin, std::size_t end, int) {
    HWY_DYNAMIC_DISPATCH(assign_block)
    (spectra, links.data(), centres.data(), clusters.data(), begin, end);
  });
}

void list_members(const Device& device, const passes::Spectra& spectra, const Array<std::uint8_t>& clusters,
                  std::uint32_t cluster, const passes::ClusterMembers& members) {
  const std::size_t bands = spectra.bands;
  for_each_part(device, members, [&](std::size_t first) {
    members.counts.data()[first / members.part] = HWY_DYNAMIC_DISPATCH(list_part)(
        {clusters.data() + first, std::min<std::size_t>(members.part, spectra.pixels - first)}, cluster,
        members.places.data() + first);
    if (!members.are_packed()) return;
    HWY_DYNAMIC_DISPATCH(pack_part)
    (spectra.values.data() + first * bands, bands, places_of(members, first),
     members.packed.data() + first * bands);
  });
}

std::vector<double> sum_sides(const Device& device, const passes::Spectra& spectra,
                              const passes::ClusterMembers& members, std::span<const float> centres) {
  const std::size_t bands = spectra.bands;
  const auto add = [&](std::size_t first, std::size_t, double* totals) {
    const std::span places = places_of(members, first);
    std::uint8_t* sides = members.sides.data() + first;
    __builtin_prefetch(places.data() + members.part);
    __builtin_prefetch(sides + members.part, 1);
    if (places.empty()) return;
    if (members.are_packed()) {
      HWY_DYNAMIC_DISPATCH(sum_packed_part)
      (members.packed.data() + first * bands, bands, places.size(), centres.data(), sides, totals);
    } else {
      HWY_DYNAMIC_DISPATCH(sum_part)
      (spectra.values.data() + first * bands, bands, places, centres.data(), sides, totals);
    }
  };
  return sum_in_parts(spectra.pixels, members.part, std::size_t{2} * math::cluster_sums_per_side(bands),
                      device.threads(), add);
}

void move_members(const Device& device, const passes::ClusterMembers& members,
                  const Array<std::uint8_t>& clusters, std::uint32_t cluster) {
  for_each_part(device, members, [&](std::size_t first) {
    const std::uint8_t* side = members.sides.data() + first;
    std::uint8_t* own = clusters.data() + first;
    // A branch on the side could not be foreseen.
    for (const std::uint16_t place : places_of(members, first))
      own[place] += *side++ * (cluster - own[place]);
  });
}

}  // namespace sclpp::openmp
#endif
