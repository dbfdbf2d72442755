// Splitting a cluster of spectra between two centres.
//
// The pixels go in parts, and each part lists its members of the cluster once. A round then finds each
// member's side, and gives for each side, by band, the sums of the differences from that side's centre, then
// those of their squares, and then one count. A part's sums are added in one order on every device.
#ifndef SCLPP_MATH_CLUSTERS_H
#define SCLPP_MATH_CLUSTERS_H

#include "math/spectrum.h"

MATH_BEGIN

/// The pixels of a part whose spectra are read from the cube, and summed one after another.
enum { CLUSTER_PART = 256 };

/// Short spectra are packed first: a part copies its members into tiles of PACKED_LANES, band after band.
/// Each lane sums its own member of every tile.
enum { MOST_PACKED_BANDS = 32, PACKED_PART = 4096, PACKED_LANES = 64 };

/// Where a member's first band is, from the start of its part. The next bands are PACKED_LANES apart.
MATH_FUNCTION u32 packed_place(u32 member, u32 bands) {
  return member / PACKED_LANES * PACKED_LANES * bands + member % PACKED_LANES;
}

/// Both centres, as a kernel's argument.
typedef struct {
  float values[2 * MOST_PACKED_BANDS];
} PackedCentres;

MATH_FUNCTION u32 cluster_sums_per_side(u32 bands) {
  return 2 * bands + 1;
}

MATH_FUNCTION void add_to_side(bool is_on_side, float value, float centre, float* differences,
                               float* squares) {
  const float difference = is_on_side ? value - centre : 0.0f;
  *differences += difference;
  *squares += square(difference);
}

/// Of PACKED_LANES values, which it overwrites.
MATH_FUNCTION float sum_of_packed_lanes(float* lanes) {
  UNROLL
  for (int first = SPECTRUM_LANES; first < PACKED_LANES; first += SPECTRUM_LANES) {
    SIDE_BY_SIDE
    for (int lane = 0; lane < SPECTRUM_LANES; ++lane) lanes[lane] += lanes[first + lane];
  }
  return SUM_OF_LANES(lanes);
}

/// `pair` holds the two centres of a split.
MATH_FUNCTION bool is_nearer_second(GLOBAL const float* spectrum, GLOBAL const float* pair, u32 bands) {
  return squared_distance(spectrum, 1.0f, pair + bands, 1.0f, bands) <
         squared_distance(spectrum, 1.0f, pair, 1.0f, bands);
}

enum { NO_SPLIT = 255 };

/// Takes a pixel down a ClusterTree. `links` has the first split, and then the next one for each side of
/// each.
MATH_FUNCTION u32 follow_splits(GLOBAL const float* spectrum, GLOBAL const u8* links,
                                GLOBAL const float* centres, u32 bands) {
  if (!is_finite_value(squared_distance(spectrum, 0.0f, spectrum, 0.0f, bands))) return NO_CLASS;
  u32 cluster = 0;
  for (u32 split = links[0]; split != NO_SPLIT;) {
    const u32 side = is_nearer_second(spectrum, centres + 2 * split * bands, bands) ? 1 : 0;
    // Later splits make higher clusters. A branch could not be foreseen.
    cluster = larger(cluster, side * (split + 1));
    split = links[1 + 2 * split + side];
  }
  return cluster;
}

/// When SPECTRUM_LANES items of a GPU share a squared_distance(), each leaves in local memory its sum and its
/// square from the bands left over. A pixel has room for two such distances.
enum { SHARED_SUM = 2 * SPECTRUM_LANES, SHARED_SUMS = 2 * SHARED_SUM + SPECTRUM_LANES };

MATH_END

#endif
