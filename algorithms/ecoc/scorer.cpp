#include "classifier/scorer.hpp"

#include <algorithm>

#include "ecoc/tables.hpp"
#include "sclpp/passes/scores.hpp"

namespace sclpp {

Scorer make_scorer(const Device& device, const ecoc::Model& model, ecoc::Decoding decoding) {
  const ecoc::RowIndex index(model);
  std::vector<math::EcocColumn> used;
  std::vector<float> thresholds(index.rows());
  for (std::uint32_t feature = 0; feature < model.features; ++feature) {
    const auto own = index.thresholds(feature);
    std::ranges::copy(own, &thresholds[index.first_row(feature)]);
    // The first feature's rows also hold the biases.
    if (feature == 0 || !own.empty())
      used.push_back({feature, index.first_row(feature), static_cast<std::uint32_t>(own.size())});
  }
  passes::EcocColumns columns;
  columns.features = model.features;
  columns.columns = {device, used};
  columns.thresholds = {device, thresholds};
  const passes::EcocTables tables =
      ecoc::make_tables(device, model, index, std::vector(model.classes, true), {}, decoding);
  return [=](const Array<float>& values, std::uint32_t rows) {
    return passes::ecoc_scores(device, columns, tables, values, rows);
  };
}

}  // namespace sclpp
