#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "sclpp/passes/forest.hpp"

namespace sclpp::openmp {

/// A node to search. The classes that it holds are renumbered from 0, as ranks.
struct SearchNode {
  std::span<const math::Entry> entries;
  math::NodeSummary summary;
  bool narrow;
  /// Whether any of its classes has a weight other than 1.
  bool weighted;
  std::array<std::uint8_t, 256> rank_of_class;
  /// By rank. The total after the last is 0.
  std::array<std::uint32_t, 256> totals;
  std::array<std::uint32_t, 256> weights;
};

/// One feature in one order; see Candidate and sort_key_of() in math/tree_growth.h.
struct Search {
  std::uint32_t number;
  std::uint32_t feature;
  std::uint32_t missing_first;
};

/// A thread's working memory. The histograms are all zero between searches.
struct SearchScratch {
  std::vector<std::int32_t> cells;
  std::vector<std::uint64_t> words;
};

/// Offers `best` every split that could be the best of these searches.
void search_splits(const passes::CodedSet& set, const SearchNode& node, std::span<const Search> searches,
                   SearchScratch& scratch, math::Candidate& best);

}  // namespace sclpp::openmp
