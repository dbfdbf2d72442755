#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "sclpp/ecoc.hpp"
#include "sclpp/passes/ecoc.hpp"

namespace sclpp::ecoc {

/// The thresholds of a model cut each feature into bins. Each bin has a row in the tables.
class RowIndex {
 public:
  explicit RowIndex(const Model& model);

  [[nodiscard]] std::uint32_t rows() const { return first_row_.back(); }
  [[nodiscard]] std::uint32_t first_row(std::size_t feature) const { return first_row_[feature]; }
  [[nodiscard]] std::span<const float> thresholds(std::size_t feature) const { return thresholds_[feature]; }
  [[nodiscard]] std::uint32_t row(std::size_t feature, float value) const;

 private:
  std::vector<std::vector<float>> thresholds_;
  std::vector<std::uint32_t> first_row_;
};

/// The duels that involve a selected class, as tables on a device. Classes that are not selected must share
/// one entry of `label_of_class`.
passes::EcocTables make_tables(const Device& device, const Model& model, const RowIndex& index,
                               const std::vector<bool>& selected,
                               std::span<const std::uint8_t> label_of_class, Decoding decoding);

}  // namespace sclpp::ecoc
