#include <algorithm>
#include <cmath>

#include "sclpp/forest.hpp"
#include "sclpp/parallel.hpp"

namespace sclpp::forest {

std::size_t mtry_of(const Options& options, std::size_t features) {
  return options.mtry > 0 ? options.mtry : static_cast<std::size_t>(std::sqrt(static_cast<double>(features)));
}

void Model::validate(int threads) const {
  if (classes < 2 || classes > most_classes || features == 0 || features > most_rows ||
      impurity_importance.size() != features) {
    fail("the forest has {} classes, {} features and {} importances", classes, features,
         impurity_importance.size());
  }
  if (!splits || tree_starts.size() < 2 || tree_starts[0] != 0 ||
      std::ranges::adjacent_find(tree_starts, std::greater_equal{}) != tree_starts.end()) {
    fail("the forest has no trees, or an empty one");
  }
  parallel_blocks(trees(), 16, threads, [&](std::size_t begin, std::size_t end, int) {
    for (std::size_t tree = begin; tree < end; ++tree) {
      const std::size_t size = tree_starts[tree + 1] - tree_starts[tree];
      const Split* own = &splits[tree_starts[tree]];
      bool sound = size <= most_rows;
      for (std::size_t index = 0; index < size; ++index) {
        sound &= (own[index].feature & ~missing_above_bit) < features;
        for (const std::size_t link : own[index].links)
          sound &= ((link > index) & (link < size)) | (link - leaf_bit < classes);
      }
      if (!sound) fail("tree {} of the forest has an invalid split", tree);
    }
  });
}

bool Model::operator==(const Model& other) const {
  return classes == other.classes && features == other.features && tree_starts == other.tree_starts &&
         impurity_importance == other.impurity_importance &&
         std::ranges::equal(all_splits(), other.all_splits());
}

}  // namespace sclpp::forest
