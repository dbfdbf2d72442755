// Finds the class whose lost duels weigh least. The includer first declares ecoc_tally(chunk, point), which
// adds up a point's rows of one chunk (see ecoc.h).
#ifndef SCLPP_MATH_ECOC_DECODE_H
#define SCLPP_MATH_ECOC_DECODE_H

#include "math/ecoc.h"

MATH_BEGIN

/// A class that loses no duel has the best score there is, so it settles the point without the duels between
/// other classes. This walks from `guess` to a class that beats it, and on. An undefeated class beats every
/// class on the way, so trying challengers in ascending order cannot pass it by. Returns ECOC_UNDECIDED if
/// the walk ends without one.
GENERIC(Point)
MATH_FUNCTION u32 ecoc_undefeated(GLOBAL const u32x4* rows, EcocLayout layout, Point point, u32 guess) {
  u32 own = guess;
  u32 first_untried = 0;  // a slot of `own`
  u32 chunk = 0;
  bool defeated = false;
  while (chunk < layout.chunks) {
    const u32x4 tally = ecoc_tally(ecoc_chunk(rows, layout, own, chunk), point);
    const u32 first_slot = chunk * ECOC_LANES;
    ++chunk;
    if (!ecoc_any_lost(tally)) continue;
    defeated = true;
    const u32 tried = smaller(larger(first_untried, first_slot) - first_slot, ECOC_LANES);
    const u32 challengers = ecoc_lost(tally) >> tried;
    if (challengers == 0) continue;
    own = ecoc_opponent(own, first_slot + tried + lowest_bit(challengers));
    first_untried = own;
    chunk = 0;
    defeated = false;
  }
  return defeated ? (u32)ECOC_UNDECIDED : own;
}

/// The weight of the duels that `own` loses; exact only while it stays below `bound`. `losses` holds, for
/// each chunk, the weight of every set of lost duels.
GENERIC(Point)
MATH_FUNCTION u32 ecoc_loss(GLOBAL const u32x4* rows, GLOBAL const u32* losses, EcocLayout layout,
                            Point point, u32 own, u32 bound) {
  u32 loss = 0;
  for (u32 chunk = 0; chunk < layout.chunks && loss < bound; ++chunk) {
    const u32 lost = ecoc_lost(ecoc_tally(ecoc_chunk(rows, layout, own, chunk), point));
    loss += losses[(own * layout.chunks + chunk) * ECOC_MASKS + lost];
  }
  return loss;
}

/// The full decoding. Ties go to the lower class.
GENERIC(Point)
MATH_FUNCTION u32 ecoc_least_loss(GLOBAL const u32x4* rows, GLOBAL const u32* losses, EcocLayout layout,
                                  Point point) {
  u32 best = 0;
  u32 least = 0xFFFFFFFFU;
  for (u32 own = 0; own < layout.classes; ++own) {
    const u32 loss = ecoc_loss(rows, losses, layout, point, own, least);
    if (loss < least) {
      least = loss;
      best = own;
    }
  }
  return best;
}

/// `guess` changes the cost alone, and which of several undefeated classes outside a selection is returned.
GENERIC(Point)
MATH_FUNCTION u32 ecoc_decode(GLOBAL const u32x4* rows, GLOBAL const u32* losses, EcocLayout layout,
                              Point point, u32 guess) {
  const u32 undefeated = ecoc_undefeated(rows, layout, point, guess);
  return undefeated != ECOC_UNDECIDED ? undefeated : ecoc_least_loss(rows, losses, layout, point);
}

MATH_END

#endif
