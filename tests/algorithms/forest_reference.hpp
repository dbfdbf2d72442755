#pragma once

#include <optional>
#include <span>
#include <vector>

#include "sclpp/forest.hpp"

/// Slow, obvious forests. They share nothing with the library but its random numbers.
namespace reference {

/// Tries every midpoint of every candidate on `rows`, which may repeat, with missing values on either side.
/// `weights` are whole numbers, or empty.
std::optional<sclpp::forest::BestSplit> best_split(const sclpp::TrainingSet& set,
                                                   const std::vector<std::size_t>& rows,
                                                   std::span<const std::size_t> candidates,
                                                   const std::vector<double>& weights);

std::vector<std::size_t> drawn_rows(std::size_t rows, const sclpp::forest::Options& options,
                                    std::uint64_t seed, std::size_t tree);

/// In exact mode.
sclpp::forest::Model grow_forest(const sclpp::TrainingSet& set, const sclpp::forest::Options& options,
                                 std::uint64_t seed);

std::size_t tree_vote(const sclpp::forest::Model& model, std::size_t tree, std::span<const float> row);

}  // namespace reference
