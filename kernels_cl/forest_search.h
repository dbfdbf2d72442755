// How the kernels that grow nodes read a feature. Code is the type of the coded features.
#ifndef SCLPP_FOREST_SEARCH_H
#define SCLPP_FOREST_SEARCH_H

#include "forest_tasks.h"

/// One feature as a node's search sees it.
typedef struct {
  u32 feature;
  u32 missing_first;  // see sort_key_of()
  bool needed;        // false for the second order of a feature without missing values
} Search;

MATH_FUNCTION Search plan_search(GrowthRules rules, GLOBAL const u32* missing_codes, const Permutation* order,
                                 u32 search) {
  const u32 feature = drawn_feature(rules, order, search / 2);
  const u32 missing_first = search % 2 != 0 ? missing_codes[feature] : NO_MISSING_CODE;
  const Search plan = {feature, missing_first, search % 2 == 0 || missing_first != NO_MISSING_CODE};
  return plan;
}

GENERIC(Code)
MATH_FUNCTION u32 code_at(GLOBAL const Code* codes, GrowthRules rules, u32 row, u32 feature) {
  return codes[(u64)row * rules.features + feature];
}

#endif
