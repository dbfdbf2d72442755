#include <cmath>

#include "ecoc/tables.hpp"
#include "sclpp/ecoc.hpp"

namespace sclpp::ecoc {

void Model::validate() const {
  if (classes < 2 || classes > most_classes || duels.size() != duels_in_use(classes, classes)) {
    fail("the model has {} classifiers for {} classes", duels.size(), classes);
  }
  if (features == 0 || features >= std::size_t{1} << 24) fail("the model has {} features", features);
  for (const Duel& duel : duels) {
    std::int64_t total = std::abs(std::int64_t{duel.bias});
    for (const Stump& stump : duel.stumps) {
      if (stump.feature >= features || !std::isfinite(stump.threshold))
        fail("the model has an invalid stump");
      total += std::abs(std::int64_t{stump.weight});
    }
    if (total > most_weight) fail("the weights of a classifier add up to {}, past {}", total, most_weight);
    for (const double recall : {duel.lower_recall, duel.upper_recall}) {
      if (!(recall >= 0 && recall <= 1)) fail("a classifier has a recall of {}", recall);
    }
  }
  const RowIndex index(*this);
  for (std::size_t feature = 0; feature < features; ++feature) {
    if (index.thresholds(feature).size() > 255) fail("the model has more than 255 thresholds on a feature");
  }
}

}  // namespace sclpp::ecoc
