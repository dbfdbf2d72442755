#include "ecoc/tables.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "math/scores.h"

namespace sclpp::ecoc {
namespace {

constexpr std::size_t lanes = math::ECOC_LANES;

/// Fills one lane of a chunk's rows with the weight against one side of a duel. `sign` is +1 for the lower
/// class.
void fill_lane(std::uint16_t* lane, const Duel& duel, int sign, const RowIndex& index, std::size_t features) {
  // First the steps from each row to the next, which wrap around freely.
  std::int32_t total = std::abs(duel.bias);
  for (const Stump& stump : duel.stumps) {
    const std::int32_t in_favour = stump.weight * sign;
    if (in_favour > 0) lane[index.first_row(stump.feature) * lanes] += in_favour;
    lane[(index.row(stump.feature, stump.threshold) + 1) * lanes] -= in_favour;
    total += std::abs(stump.weight);
  }
  // The offset lifts the least losing weight to the top bit. A tie goes to the lower class.
  const std::int32_t losing = sign > 0 ? total / 2 + 1 : (total + 1) / 2;
  lane[0] += 0x8000 - losing + std::max(0, -duel.bias * sign);
  for (std::size_t feature = 0; feature < features; ++feature) {
    for (std::size_t row = index.first_row(feature) + 1; row < index.first_row(feature + 1); ++row) {
      lane[row * lanes] += lane[(row - 1) * lanes];
    }
  }
}

/// Shares of 2^24, each at least 1 so that no defeat is free.
std::vector<std::uint32_t> whole_shares(const std::vector<double>& recalls, const std::vector<bool>& used) {
  double sum = 0;
  for (const double recall : recalls) sum += recall;
  std::vector<std::uint32_t> shares(recalls.size());
  for (std::size_t slot = 0; slot < recalls.size(); ++slot) {
    // A class that no duel recalls can be chosen only by winning them all.
    const double share = sum > 0 ? recalls[slot] / sum : 1;
    if (used[slot]) shares[slot] = std::max<std::uint32_t>(1, std::lround(share * 0x1p24));
  }
  return shares;
}

}  // namespace

RowIndex::RowIndex(const Model& model) : thresholds_(model.features), first_row_{0} {
  for (const Duel& duel : model.duels) {
    for (const Stump& stump : duel.stumps) thresholds_[stump.feature].push_back(stump.threshold);
  }
  for (std::vector<float>& thresholds : thresholds_) {
    std::ranges::sort(thresholds);
    thresholds.erase(std::unique(thresholds.begin(), thresholds.end()), thresholds.end());
    first_row_.push_back(first_row_.back() + thresholds.size() + 1);
  }
}

std::uint32_t RowIndex::row(std::size_t feature, float value) const {
  return first_row_[feature] + math::bin_of(thresholds_[feature].data(), thresholds_[feature].size(), value);
}

passes::EcocTables make_tables(const Device& device, const Model& model, const RowIndex& index,
                               const std::vector<bool>& selected,
                               std::span<const std::uint8_t> label_of_class, Decoding decoding) {
  const std::size_t chosen = std::count(selected.begin(), selected.end(), true);
  if (decoding == Decoding::hamming && duels_in_use(model.classes, chosen) < model.duels.size()) {
    fail("Hamming decoding needs every classifier, so it cannot go with a selection of classes");
  }
  const std::size_t chunks = (model.classes - 1 + lanes - 1) / lanes;
  if (model.classes * chunks * index.rows() >= std::size_t{1} << 28) {
    fail("a model of {} classes and {} thresholds is past the limit of 4 GiB of tables", model.classes,
         index.rows());
  }
  std::vector<std::uint16_t> rows(model.classes * chunks * index.rows() * lanes);
  std::vector<std::uint32_t> losses(model.classes * chunks * math::ECOC_MASKS);
  for (std::size_t own = 0; own < model.classes; ++own) {
    std::vector<double> recalls(chunks * lanes);
    std::vector<bool> used(chunks * lanes);
    for (std::size_t slot = 0; slot + 1 < model.classes; ++slot) {
      const std::size_t opponent = math::ecoc_opponent(own, slot);
      used[slot] = selected[own] || selected[opponent];
      if (!used[slot]) continue;
      const Duel& duel = model.duel(std::min(own, opponent), std::max(own, opponent));
      recalls[slot] = decoding == Decoding::hamming ? 1
                      : own < opponent              ? duel.lower_recall
                                                    : duel.upper_recall;
      const std::size_t lane = slot % 4 * 2 + slot % lanes / 4;
      fill_lane(&rows[(own * chunks + slot / lanes) * index.rows() * lanes + lane], duel,
                own < opponent ? 1 : -1, index, model.features);
    }
    const std::vector<std::uint32_t> shares = whole_shares(recalls, used);
    for (std::size_t chunk = 0; chunk < chunks; ++chunk) {
      std::uint32_t* by_mask = &losses[(own * chunks + chunk) * math::ECOC_MASKS];
      for (unsigned mask = 1; mask < math::ECOC_MASKS; ++mask) {
        by_mask[mask] = by_mask[mask & (mask - 1)] + shares[chunk * lanes + std::countr_zero(mask)];
      }
    }
  }
  return {{static_cast<std::uint32_t>(model.classes), static_cast<std::uint32_t>(chunks), index.rows()},
          {device, rows},
          {device, losses},
          {device, label_of_class}};
}

}  // namespace sclpp::ecoc
