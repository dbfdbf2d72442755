// Ranks the splits of a node by Gini impurity, exactly.
//
// With S the sum over classes of weight * count^2 and n the count, on each side, the better split has the
// greater S_below / n_below + S_above / n_above. Fractions are compared by cross-multiplying. The host keeps
// weight * n^2 below 2^63, so that takes at most 192 bits, and 64 in a small node.
#ifndef SCLPP_MATH_GINI_H
#define SCLPP_MATH_GINI_H

#include "math/portable.h"

MATH_BEGIN

enum { GAIN_FRACTION_BITS = 22 };

/// The two sides of a node, as samples move from above to below.
typedef struct {
  u64 squares_below, squares_above;
  u32 below, above;
} GiniSides;

/// Adds a class that has `below` of its `total` samples below.
MATH_FUNCTION void gini_add_class(GiniSides* sides, u32 class_weight, u32 below, u32 total) {
  sides->squares_below += (u64)below * below * class_weight;
  sides->squares_above += (u64)(total - below) * (total - below) * class_weight;
  sides->below += below;
  sides->above += total - below;
}

/// Moves `moved` more samples of such a class below.
MATH_FUNCTION void gini_move(GiniSides* sides, u32 class_weight, u32 below, u32 total, u32 moved) {
  sides->squares_below += (u64)moved * (2 * below + moved) * class_weight;
  sides->squares_above -= (u64)moved * (2 * (total - below) - moved) * class_weight;
  sides->below += moved;
  sides->above -= moved;
}

typedef struct {
  u64 low, middle, high;
} Wide;

/// The numerator of `sides` times the denominator of `other`.
MATH_FUNCTION Wide gini_cross_product(GiniSides sides, GiniSides other) {
  const u64 first = sides.squares_below * sides.above;
  const u64 low = first + sides.squares_above * sides.below;
  const u64 high = high_product(sides.squares_below, sides.above) +
                   high_product(sides.squares_above, sides.below) + (low < first ? 1 : 0);
  const u64 denominator = (u64)other.below * other.above;
  const u64 carried = high_product(low, denominator);
  const u64 middle = carried + high * denominator;
  const Wide product = {low * denominator, middle,
                        high_product(high, denominator) + (middle < carried ? 1 : 0)};
  return product;
}

/// Above 0 if `first` is the better split, below 0 if `second` is. `narrow` promises that 64 bits suffice.
MATH_FUNCTION int gini_compare(GiniSides first, GiniSides second, bool narrow) {
  if (narrow) {
    const u64 a = (first.squares_below * first.above + first.squares_above * first.below) *
                  (second.below * second.above);
    const u64 b = (second.squares_below * second.above + second.squares_above * second.below) *
                  (first.below * first.above);
    return a > b ? 1 : a < b ? -1 : 0;
  }
  const Wide a = gini_cross_product(first, second);
  const Wide b = gini_cross_product(second, first);
  if (a.high != b.high) return a.high > b.high ? 1 : -1;
  if (a.middle != b.middle) return a.middle > b.middle ? 1 : -1;
  return a.low > b.low ? 1 : a.low < b.low ? -1 : 0;
}

MATH_FUNCTION u64 gini_quotient(u64 squares, u32 count) {
  if (squares >> (64 - GAIN_FRACTION_BITS) == 0) return (squares << GAIN_FRACTION_BITS) / count;
  return (squares / count << GAIN_FRACTION_BITS) + (squares % count << GAIN_FRACTION_BITS) / count;
}

/// The fall in impurity times the node's size, in fixed point. `whole` has every sample above.
MATH_FUNCTION u64 gini_gain(GiniSides whole, GiniSides split) {
  const u64 before = gini_quotient(whole.squares_above, whole.above);
  const u64 after =
      gini_quotient(split.squares_below, split.below) + gini_quotient(split.squares_above, split.above);
  return after > before ? after - before : 0;
}

MATH_END

#endif
