#include "forest/device_forest.hpp"

#include <algorithm>

#include "classifier/scorer.hpp"

namespace sclpp::forest {

static_assert(sizeof(Split) == sizeof(math::TreeSplit));
static_assert(alignof(Split) % alignof(math::TreeSplit) == 0);
static_assert(leaf_bit == LEAF_BIT && missing_above_bit == MISSING_ABOVE_BIT);

DeviceForest::DeviceForest(const Device& device, const Model& model) {
  const std::size_t room = std::min<std::size_t>(device.memory().largest_array / sizeof(Split), 0xFFFFFFFF);
  for (std::size_t tree = 0; tree < model.trees();) {
    passes::TreeArray& array = arrays_.emplace_back();
    array.first_in_forest = tree;
    array.features = model.features;
    array.classes = model.classes;
    const std::size_t first = model.tree_starts[tree];
    std::vector<std::uint32_t> starts{0};
    do {
      starts.push_back(model.tree_starts[++tree] - first);
    } while (tree < model.trees() && model.tree_starts[tree + 1] - first <= room);
    array.splits =
        RawArray::mirror(device, {model.splits, &model.splits[first]}, starts.back() * sizeof(Split));
    array.starts = {device, starts};
  }
}

void DeviceForest::for_each_batch(std::size_t most,
                                  const std::function<void(passes::TreeBatch&)>& visit) const {
  const auto size = static_cast<std::uint32_t>(std::clamp<std::size_t>(most, 1, 65535));
  for (const passes::TreeArray& array : arrays_) {
    for (std::uint32_t first = 0; first < array.trees(); first += size) {
      passes::TreeBatch batch{array, first, std::min(size, array.trees() - first)};
      visit(batch);
    }
  }
}

}  // namespace sclpp::forest

namespace sclpp {

Scorer make_scorer(const Device& device, const forest::Model& model, ecoc::Decoding /*decoding*/) {
  return [device, classes = model.classes, trees = forest::DeviceForest(device, model)](
             const Array<float>& values, std::uint32_t rows) {
    Array<std::uint32_t> votes(device, rows * classes);
    votes.set_to_zero();
    trees.for_each_batch(forest::most_trees, [&](passes::TreeBatch& batch) {
      passes::add_votes(device, batch, values, rows, votes);
    });
    return votes;
  };
}

}  // namespace sclpp
