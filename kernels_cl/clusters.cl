// Hierarchical k-means; see math/clusters.h. A group takes a part. `places` and `sides` have room for all the
// pixels of each part, and `counts` says how many of those are members.
#include "kernel.h"
#include "math/clusters.h"

KERNEL assign_clusters(GLOBAL const float* RESTRICT values, GLOBAL const u8* RESTRICT links,
                       GLOBAL const float* RESTRICT centres, GLOBAL u8* RESTRICT clusters, u32 pixels,
                       u32 bands) {
  if (ITEM_X < pixels)
    clusters[ITEM_X] = (u8)follow_splits(values + (u64)ITEM_X * bands, links, centres, bands);
}

/// Each item lists a run of pixels, after those of the items before it. It has a word of local memory.
KERNEL list_members(GLOBAL const u8* RESTRICT clusters, GLOBAL u16* RESTRICT places,
                    GLOBAL u32* RESTRICT counts, u32 pixels, u32 part, u32 cluster SCRATCH_PARAMETER) {
  DECLARE_SCRATCH;
  const u32 first = GROUP_X * part;
  const u32 run = (part + GROUP_SIZE - 1) / GROUP_SIZE;
  const u32 end = smaller((ITEM_IN_GROUP + 1) * run, smaller(part, pixels - first));
  u32 found = 0;
#pragma unroll 8
  for (u32 place = ITEM_IN_GROUP * run; place < end; ++place)
    found += clusters[first + place] == cluster ? 1 : 0;
  scratch[ITEM_IN_GROUP] = found;
  BARRIER();
  u32 member = 0;
#pragma unroll 8
  for (u32 item = 0; item < ITEM_IN_GROUP; ++item) member += scratch[item];
  for (u32 place = ITEM_IN_GROUP * run; place < end; ++place) {
    if (clusters[first + place] == cluster) places[first + member++] = (u16)place;
  }
  if (ITEM_IN_GROUP == GROUP_SIZE - 1) counts[GROUP_X] = member;
}

KERNEL pack_members(GLOBAL const float* RESTRICT values, GLOBAL const u16* RESTRICT places,
                    GLOBAL const u32* RESTRICT counts, GLOBAL float* RESTRICT packed, u32 bands) {
  const u64 first = GROUP_X * PACKED_PART;
  for (u32 member = ITEM_IN_GROUP; member < counts[GROUP_X]; member += GROUP_SIZE) {
    GLOBAL const float* spectrum = values + (first + places[first + member]) * bands;
    GLOBAL float* target = packed + first * bands + packed_place(member, bands);
    for (u32 lot = 0; lot < bands; lot += SPECTRUM_LANES) {
      float held[SPECTRUM_LANES];
      UNROLL
      for (u32 at = 0; at < SPECTRUM_LANES; ++at) held[at] = spectrum[smaller(lot + at, bands - 1)];
      UNROLL
      for (u32 at = 0; at < SPECTRUM_LANES; ++at) {
        if (lot + at < bands) target[(lot + at) * PACKED_LANES] = held[at];
      }
    }
  }
}

KERNEL move_members(GLOBAL const u16* RESTRICT places, GLOBAL const u32* RESTRICT counts,
                    GLOBAL const u8* RESTRICT sides, GLOBAL u8* RESTRICT clusters, u32 part, u32 cluster) {
  const u32 first = GROUP_X * part;
  for (u32 member = ITEM_IN_GROUP; member < counts[GROUP_X]; member += GROUP_SIZE) {
    if (sides[first + member] != 0) clusters[first + places[first + member]] = (u8)cluster;
  }
}

/// An item takes a lane, a few tiles at a time. Its sums stay in registers, so a group keeps only those of
/// the SPECTRUM_LANES bands that GROUP_Y names.
KERNEL sum_packed_sides(GLOBAL const float* RESTRICT packed, GLOBAL const u32* RESTRICT counts,
                        GLOBAL u8* RESTRICT sides, GLOBAL float* RESTRICT sums, PackedCentres given,
                        u32 bands) {
  // A band has four sums: the differences and the squares of each side. The counts follow the last.
  enum { TILES = 4, BAND_SUMS = 4 * SPECTRUM_LANES, OWN_SUMS = BAND_SUMS + 2 };
  GROUP_SHARED float centres[2 * MOST_PACKED_BANDS];
  GROUP_SHARED float lane_sums[OWN_SUMS][PACKED_LANES + 1];
  if (ITEM_IN_GROUP == 0) {
    // With any but constant indices, each item might copy the argument.
    UNROLL
    for (u32 at = 0; at < 2 * MOST_PACKED_BANDS; ++at) centres[at] = given.values[at];
  }
  BARRIER();
  const u32 count = counts[GROUP_X];
  GLOBAL const float* part = packed + (u64)GROUP_X * PACKED_PART * bands;
  for (u32 lane = ITEM_IN_GROUP; lane < PACKED_LANES; lane += GROUP_SIZE) {
    float own[OWN_SUMS];
    UNROLL
    for (u32 at = 0; at < OWN_SUMS; ++at) own[at] = 0.0f;
    for (u32 first = lane; first < count; first += TILES * PACKED_LANES) {
      GLOBAL const float* spectra[TILES];
      float to_first[TILES], to_second[TILES];
      UNROLL
      for (u32 tile = 0; tile < TILES; ++tile) {
        spectra[tile] = part + packed_place(smaller(first + tile * PACKED_LANES, count - 1), bands);
        to_first[tile] = to_second[tile] = 0.0f;
      }
#pragma unroll 8
      for (u32 band = 0; band < bands; ++band) {
        UNROLL
        for (u32 tile = 0; tile < TILES; ++tile) {
          const float value = spectra[tile][band * PACKED_LANES];
          to_first[tile] += square(value - centres[band]);
          to_second[tile] += square(value - centres[bands + band]);
        }
      }
      UNROLL
      for (u32 tile = 0; tile < TILES; ++tile) {
        const u32 member = first + tile * PACKED_LANES;
        const u32 found = member >= count ? 2 : to_second[tile] < to_first[tile] ? 1 : 0;
        if (member < count && GROUP_Y == 0) sides[GROUP_X * PACKED_PART + member] = (u8)found;
        UNROLL
        for (u32 side = 0; side < 2; ++side) {
          own[BAND_SUMS + side] += found == side ? 1.0f : 0.0f;
          UNROLL
          for (u32 at = 0; at < SPECTRUM_LANES; ++at) {
            const u32 band = smaller(GROUP_Y * SPECTRUM_LANES + at, bands - 1);
            add_to_side(found == side, spectra[tile][band * PACKED_LANES], centres[side * bands + band],
                        own + 4 * at + 2 * side, own + 4 * at + 2 * side + 1);
          }
        }
      }
    }
    UNROLL
    for (u32 at = 0; at < OWN_SUMS; ++at) lane_sums[at][lane] = own[at];
  }
  BARRIER();

  const u32 per_side = cluster_sums_per_side(bands);
  for (u32 at = ITEM_IN_GROUP; at < OWN_SUMS; at += GROUP_SIZE) {
    const u32 band = GROUP_Y * SPECTRUM_LANES + at / 4;
    if (at < BAND_SUMS ? band >= bands : GROUP_Y > 0) continue;
    float lanes[PACKED_LANES];
    UNROLL
    for (u32 lane = 0; lane < PACKED_LANES; ++lane) lanes[lane] = lane_sums[at][lane];
    const u32 place = at < BAND_SUMS ? at / 2 % 2 * per_side + at % 2 * bands + band
                                     : (at - BAND_SUMS) * per_side + 2 * bands;
    sums[(u64)GROUP_X * 2 * per_side + place] = sum_of_packed_lanes(lanes);
  }
}

/// See SHARED_SUM.
MATH_FUNCTION float total_of(LOCAL const float* shared, u32 bands) {
  float sum = SUM_OF_LANES(shared);
  for (u32 band = 0; band < bands % SPECTRUM_LANES; ++band) sum += shared[SPECTRUM_LANES + band];
  return sum;
}

/// Finds each member's side, with SPECTRUM_LANES items a pixel if the group divides so, and then sums with an
/// item a band.
KERNEL sum_sides(GLOBAL const float* RESTRICT values, GLOBAL const float* RESTRICT centres,
                 GLOBAL const u16* RESTRICT places, GLOBAL const u32* RESTRICT counts,
                 GLOBAL u8* RESTRICT sides, GLOBAL float* RESTRICT sums, u32 bands SCRATCH_PARAMETER) {
  DECLARE_SCRATCH;
  // A pixel of the part, plus CLUSTER_PART once it is known to be on the second side.
  GROUP_SHARED u32 members[CLUSTER_PART];
  const u32 first = GROUP_X * CLUSTER_PART;
  GLOBAL const float* part = values + (u64)first * bands;
  const u32 count = counts[GROUP_X];
  const bool shares = GROUP_SIZE % SPECTRUM_LANES == 0;
  for (u32 member = ITEM_IN_GROUP; member < count; member += GROUP_SIZE) {
    const u32 place = places[first + member];
    members[member] =
        place + (!shares && is_nearer_second(part + place * bands, centres, bands) ? CLUSTER_PART : 0);
  }
  BARRIER();

  const u32 lane = ITEM_IN_GROUP % SPECTRUM_LANES;
  const u32 last = smaller(bands / SPECTRUM_LANES * SPECTRUM_LANES + lane, bands - 1);
  LOCAL float* shared = (LOCAL float*)scratch + ITEM_IN_GROUP / SPECTRUM_LANES * SHARED_SUMS;
  for (u32 done = 0; done < (shares ? count : 0); done += GROUP_SIZE / SPECTRUM_LANES) {
    const u32 member = done + ITEM_IN_GROUP / SPECTRUM_LANES;
    if (member < count) {
      GLOBAL const float* row = part + members[member] * bands;
      const float left_over = row[last];
      float to_first = 0.0f;
      float to_second = 0.0f;
#pragma unroll 12
      for (u32 step = 0; step < bands / SPECTRUM_LANES; ++step) {
        const float value = (row + lane)[step * SPECTRUM_LANES];
        to_first += square(value - (centres + lane)[step * SPECTRUM_LANES]);
        to_second += square(value - (centres + bands + lane)[step * SPECTRUM_LANES]);
      }
      shared[lane] = to_first;
      shared[SPECTRUM_LANES + lane] = square(left_over - centres[last]);
      shared[SHARED_SUM + lane] = to_second;
      shared[SHARED_SUM + SPECTRUM_LANES + lane] = square(left_over - centres[bands + last]);
    }
    BARRIER();
    if (member < count && lane == 0)
      members[member] += total_of(shared + SHARED_SUM, bands) < total_of(shared, bands) ? CLUSTER_PART : 0;
    BARRIER();
  }

  for (u32 member = ITEM_IN_GROUP; member < count; member += GROUP_SIZE)
    sides[first + member] = (u8)(members[member] / CLUSTER_PART);
  const u32 per_side = cluster_sums_per_side(bands);
  GLOBAL float* own = sums + (u64)GROUP_X * 2 * per_side;
  for (u32 band = ITEM_IN_GROUP; band < bands; band += GROUP_SIZE) {
    const float pair[2] = {centres[band], centres[bands + band]};
    float differences[2] = {0.0f, 0.0f};
    float squares[2] = {0.0f, 0.0f};
    u32 moved = 0;
#pragma unroll 16
    for (u32 member = 0; member < count; ++member) {
      const float value = part[members[member] % CLUSTER_PART * bands + band];
      UNROLL
      for (u32 side = 0; side < 2; ++side)
        add_to_side(members[member] / CLUSTER_PART == side, value, pair[side], differences + side,
                    squares + side);
      moved += members[member] / CLUSTER_PART;
    }
    UNROLL
    for (u32 side = 0; side < 2; ++side) {
      own[side * per_side + band] = differences[side];
      own[side * per_side + bands + band] = squares[side];
      if (band == 0) own[side * per_side + 2 * bands] = (float)(side == 0 ? count - moved : moved);
    }
  }
}
