#pragma once

#include <functional>
#include <vector>

#include "sclpp/forest.hpp"
#include "sclpp/passes/forest.hpp"

namespace sclpp::forest {

/// A forest on a device, in as many arrays as the device's largest allocation makes it need.
class DeviceForest {
 public:
  DeviceForest(const Device& device, const Model& model);

  /// Visits all trees in order, in batches of at most `most`.
  void for_each_batch(std::size_t most, const std::function<void(passes::TreeBatch&)>& visit) const;

 private:
  std::vector<passes::TreeArray> arrays_;
};

}  // namespace sclpp::forest
