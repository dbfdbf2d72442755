// Classifies rows of features: ECOC's scores, and the best class of any method's scores.
#include "kernel.h"
#include "math/ecoc_row.h"

#ifdef __OPENCL_VERSION__
typedef EcocRow Point;
#endif
#include "math/ecoc_decode.h"

KERNEL ecoc_find_rows(GLOBAL const float* RESTRICT values, GLOBAL const EcocColumn* RESTRICT columns,
                      GLOBAL const float* RESTRICT thresholds, GLOBAL u32* RESTRICT found, u32 rows,
                      u32 features, u32 count) {
  const u64 cell = (u64)GROUP_X * GROUP_SIZE + ITEM_IN_GROUP;
  if (cell < (u64)rows * count)
    found[cell] = ecoc_row_of(columns[cell % count], thresholds, values + cell / count * features);
}

/// GROUP_Y is the class.
KERNEL ecoc_scores(GLOBAL const u32* RESTRICT found, GLOBAL const u32x4* RESTRICT table,
                   GLOBAL const u32* RESTRICT losses, GLOBAL u32* RESTRICT scores, EcocLayout layout,
                   u32 rows, u32 count) {
  const u64 row = ITEM_X;
  if (row >= rows) return;
  const EcocRow point = {found + row * count, count};
  scores[row * layout.classes + GROUP_Y] =
      ecoc_score(ecoc_loss(table, losses, layout, point, GROUP_Y, 0xFFFFFFFFU));
}

KERNEL best_labels(GLOBAL const u32* RESTRICT scores, GLOBAL const u8* RESTRICT label_of_class,
                   GLOBAL u8* RESTRICT labels, u64 first_label, u32 rows, u32 classes) {
  const u64 row = ITEM_X;
  if (row < rows) labels[first_label + row] = label_of_class[best_class(scores + row * classes, classes)];
}

KERNEL score_shares(GLOBAL const u32* RESTRICT scores, GLOBAL float* RESTRICT shares, u32 first_row, u32 rows,
                    u32 classes) {
  const u64 row = ITEM_X;
  if (row < rows) write_shares(scores + row * classes, classes, shares + (first_row + row) * classes);
}
