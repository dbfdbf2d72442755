#pragma once

#include <cstddef>

#include "sclpp/image.hpp"
#include "sclpp/volume.hpp"

namespace sclpp {

/// Each measure is 1 if neither image has an object.
struct InstanceScore {
  /// The Aggregated Jaccard Index (Kumar et al. 2017). Of equally good partners, an object takes the lowest
  /// id.
  double aji = 0;
  /// Of the objects, where two match if their intersection is over half their union.
  double f1 = 0;
  /// Of the foregrounds.
  double dice = 0;
  std::size_t true_objects = 0;
  std::size_t predicted_objects = 0;
  std::size_t matched_objects = 0;
};

/// Compares two grids of object ids, in which 0 is background. Ids need not be consecutive or the same in
/// both.
InstanceScore score_instances(const Volume& truth, const Volume& predicted, int threads = 0);

/// An image's ids as one slice: its rows along the second axis or, if `rows_first`, along the first, as an
/// NPY file has them. Grey that was saved as RGB is accepted; other colours are an Error.
Volume slice_of_ids(const Image& labels, bool rows_first = false);

}  // namespace sclpp
