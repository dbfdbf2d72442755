// One-versus-one decoding from tables.
//
// A class meets each other class in a duel. Its duels are packed eight to a chunk, as 16-bit lanes of a
// u32x4. For each chunk and each bin of each feature, a row holds the weight of the stumps that vote against
// the class there. A point's rows add up to a tally, in which a lane's top bit says that the duel is lost.
// Lanes never overflow, so 32-bit additions serve.
#ifndef SCLPP_MATH_ECOC_H
#define SCLPP_MATH_ECOC_H

#include "math/portable.h"

MATH_BEGIN

enum { ECOC_LANES = 8, ECOC_MASKS = 256, ECOC_UNDECIDED = 255 };

typedef struct {
  u32 classes;
  u32 chunks;          // of each class
  u32 rows_per_chunk;  // the bins of all features
} EcocLayout;

/// Duel `slot` of class `own` is against this class.
MATH_FUNCTION u32 ecoc_opponent(u32 own, u32 slot) {
  return slot + (slot >= own ? 1 : 0);
}

MATH_FUNCTION bool ecoc_any_lost(u32x4 tally) {
  return ((lane_of(tally, 0) | lane_of(tally, 1) | lane_of(tally, 2) | lane_of(tally, 3)) & 0x80008000U) != 0;
}

/// A bit for each lost duel. Duels 0 to 3 are the low halves of the four words, and 4 to 7 the high halves.
MATH_FUNCTION u32 ecoc_lost(u32x4 tally) {
  const u32 spread = ((lane_of(tally, 0) >> 15) & 0x10001U) | ((lane_of(tally, 1) >> 14) & 0x20002U) |
                     ((lane_of(tally, 2) >> 13) & 0x40004U) | ((lane_of(tally, 3) >> 12) & 0x80008U);
  return (spread | (spread >> 12)) & 0xFFU;
}

MATH_FUNCTION GLOBAL const u32x4* ecoc_chunk(GLOBAL const u32x4* rows, EcocLayout layout, u32 own,
                                             u32 chunk) {
  return rows + (own * layout.chunks + chunk) * layout.rows_per_chunk;
}

MATH_END

#endif
