// A table's row as a point for ecoc_decode.h.
#ifndef SCLPP_MATH_ECOC_ROW_H
#define SCLPP_MATH_ECOC_ROW_H

#include "math/ecoc.h"
#include "math/scores.h"

MATH_BEGIN

/// A feature that the tables depend on. Thresholds are stored by row, so they start at `first_row` too.
typedef struct {
  u32 feature, first_row, thresholds;
} EcocColumn;

/// The table row of each EcocColumn.
typedef struct {
  GLOBAL const u32* rows;
  u32 count;
} EcocRow;

MATH_FUNCTION u32 ecoc_row_of(EcocColumn column, GLOBAL const float* thresholds, GLOBAL const float* values) {
  return column.first_row + bin_of(thresholds + column.first_row, column.thresholds, values[column.feature]);
}

MATH_FUNCTION u32x4 ecoc_tally(GLOBAL const u32x4* chunk, EcocRow point) {
  u32x4 tally = chunk[point.rows[0]];
  for (u32 column = 1; column < point.count; ++column) tally = tally + chunk[point.rows[column]];
  return tally;
}

/// The weight of the duels won. A class's shares add up to 2^24, give or take their rounding.
MATH_FUNCTION u32 ecoc_score(u32 loss) {
  const u32 all = (1 << 24) + 256;
  return all - smaller(loss, all);
}

MATH_END

#endif
