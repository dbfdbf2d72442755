#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "sclpp/parallel.hpp"
#include "sclpp/volume_model.hpp"

namespace sclpp {
namespace {

/// Such as "RAS from (-90, -126, -72) at 2x2x2 mm".
std::string describe_place(const Geometry& geometry) {
  const auto& affine = geometry.affine;
  std::string letters;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    std::size_t nearest = 0;
    for (std::size_t row = 1; row < 3; ++row) {
      if (std::abs(affine[row][axis]) > std::abs(affine[nearest][axis])) nearest = row;
    }
    letters += (affine[nearest][axis] < 0 ? "LPI" : "RAS")[nearest];
  }
  return fmt::format("{} from ({:.6g}, {:.6g}, {:.6g}) at {:.6g} mm", letters, affine[0][3], affine[1][3],
                     affine[2][3], fmt::join(geometry.spacing(), "x"));
}

/// How far apart the two put a corner of the volume, at most, in millimetres.
double largest_shift(const Shape& shape, const Geometry& first, const Geometry& second) {
  double largest = 0;
  for (std::size_t row = 0; row < 3; ++row) {
    double high = first.affine[row][3] - second.affine[row][3];
    double low = high;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const double drift =
          (first.affine[row][axis] - second.affine[row][axis]) * static_cast<double>(shape[axis] - 1);
      (drift > 0 ? high : low) += drift;
    }
    largest = std::max({largest, high, -low});
  }
  return largest;
}

}  // namespace

void check_same_grid(const Shape& shape, const Geometry& geometry, const LabelVolume& labels) {
  if (shape != labels.shape) {
    fail("the labels have the shape {}, but the volume has {}", fmt::join(labels.shape, "x"),
         fmt::join(shape, "x"));
  }
  if (!geometry.oriented || !labels.geometry.oriented) return;
  const double shift = largest_shift(shape, geometry, labels.geometry);
  if (shift > 0.25 * std::ranges::min(geometry.spacing())) {
    fail("the labels lie up to {:.3g} mm off the volume: their orientation is {}, but the volume's is {}",
         shift, describe_place(labels.geometry), describe_place(geometry));
  }
}

Evaluation score_labels(const LabelVolume& truth, const LabelVolume& predicted,
                        std::optional<std::int64_t> unlabelled, int threads) {
  check_same_grid(truth.shape, truth.geometry, predicted);
  std::vector<Confusion> parts(thread_count(threads), Confusion(256));
  parallel_blocks(voxel_count(truth.shape), 1 << 20, threads,
                  [&](std::size_t begin, std::size_t end, int worker) {
                    for (std::size_t voxel = begin; voxel < end; ++voxel)
                      parts[worker].add(truth.indices[voxel], predicted.indices[voxel]);
                  });
  for (std::size_t worker = 1; worker < parts.size(); ++worker) parts[0] += parts[worker];

  const auto for_each_pair = [&](auto visit) {
    for (std::size_t row = 0; row < truth.ids.size(); ++row) {
      for (std::size_t column = 0; column < predicted.ids.size() && truth.ids[row] != unlabelled; ++column) {
        if (const std::size_t count = parts[0].count(row, column))
          visit(truth.ids[row], predicted.ids[column], count);
      }
    }
  };
  std::set<std::int64_t> ids;
  for_each_pair([&](std::int64_t real, std::int64_t guess, std::size_t) { ids.insert({real, guess}); });
  Evaluation evaluation;
  for (const std::int64_t id : ids)
    evaluation.classes.push_back(default_class(id, evaluation.classes.size()));
  Confusion confusion(ids.size());
  for_each_pair([&](std::int64_t real, std::int64_t guess, std::size_t count) {
    confusion.add(std::distance(ids.begin(), ids.find(real)), std::distance(ids.begin(), ids.find(guess)),
                  count);
  });
  evaluation.rounds.push_back({"", 0, confusion});
  return evaluation;
}

}  // namespace sclpp
