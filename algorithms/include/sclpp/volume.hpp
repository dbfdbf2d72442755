#pragma once

#include <any>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "sclpp/element_type.hpp"

namespace sclpp {

/// Voxels along each stored axis. The first axis varies fastest in memory.
using Shape = std::array<std::size_t, 3>;

constexpr std::size_t voxel_count(const Shape& shape) {
  return shape[0] * shape[1] * shape[2];
}

/// Where the voxels lie in the patient.
struct Geometry {
  /// Maps (i, j, k, 1) to millimetres towards the patient's right, front and head (RAS, as in NIfTI).
  std::array<std::array<double, 4>, 3> affine{{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};
  /// False if the source gave no orientation, so that `affine` holds the spacing at most.
  bool oriented = false;
  /// Whatever a reader keeps so that a writer of the same format can repeat the header's geometry exactly.
  std::any source_header;

  /// Millimetres between voxel centres along each stored axis.
  [[nodiscard]] std::array<double, 3> spacing() const;
  [[nodiscard]] double voxel_millilitres() const;
};

enum class Modality : std::uint8_t { unknown, ct, other };

/// A scan in host memory. Copies share the voxels. A voxel's value is `stored * slope + intercept`.
struct Volume {
  Shape shape{};
  ElementType type = ElementType::u8;
  std::shared_ptr<const void> voxels;
  double slope = 1;
  double intercept = 0;
  Geometry geometry;
  Modality modality = Modality::unknown;
};

/// A label for each voxel, held as one byte that indexes `ids`.
struct LabelVolume {
  Shape shape{};
  std::shared_ptr<const std::uint8_t[]> indices;
  /// At most 256, without repeats.
  std::vector<std::int64_t> ids;
  Geometry geometry;
};

/// Reads a volume's values as label ids, which come out in ascending order. Throws if a value is not a whole
/// number or if there are more than 256 different ones.
LabelVolume to_labels(const Volume& volume, int threads = 0);

/// How many voxels have each of `labels.ids`. Throws if a voxel's index is past them.
std::vector<std::size_t> count_labels(const LabelVolume& labels, int threads = 0);

}  // namespace sclpp
