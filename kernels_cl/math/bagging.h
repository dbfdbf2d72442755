// Which rows each tree of a forest draws.
#ifndef SCLPP_MATH_BAGGING_H
#define SCLPP_MATH_BAGGING_H

#include "math/random.h"

MATH_BEGIN

typedef struct {
  u64 seed;
  u32 rows;
  u32 draws;  // for each tree
  u32 replace;
  u32 padding;
} Bagging;

enum { STREAM_OF_ROWS, STREAM_OF_NODES, STREAM_OF_SHUFFLES };

MATH_FUNCTION u64 tree_key(Bagging bagging, u32 tree, u32 stream) {
  return random_bits(random_bits(random_bits(bagging.seed, 0), tree), stream);
}

/// The row of a tree's draw number `draw`. `key` is that of its STREAM_OF_ROWS, and `order` the permutation
/// of the rows with that key.
MATH_FUNCTION u32 drawn_row(Bagging bagging, u64 key, const Permutation* order, u32 draw) {
  return bagging.replace != 0 ? random_below(key, draw, bagging.rows) : permuted(order, draw);
}

MATH_END

#endif
