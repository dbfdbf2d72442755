#include "openmp/ecoc_volume.hpp"

#include <array>

#include "math/ecoc_voxel.h"
#include "openmp/voxel_span.hpp"
#include "sclpp/parallel.hpp"

#include "math/ecoc_decode.h"

namespace sclpp::openmp {
namespace {

constexpr std::size_t rows_per_task = 64;

/// Labels spans of voxels, guessing that each has the class of the one in the span before.
class SpanLabeller {
 public:
  SpanLabeller(const passes::Slab& slab, const passes::VoxelRows& voxel_rows,
               const passes::EcocTables& tables)
      : slab_(slab), voxel_rows_(voxel_rows), tables_(tables) {}

  /// CHUNKS is the layout's, or 0 for any number.
  template <std::uint32_t CHUNKS>
  void label(std::uint32_t x, std::uint32_t y, std::uint32_t z) {
    const math::VoxelSlab extent = slab_.extent;
    const std::uint32_t count = std::min(VoxelSpan::capacity, extent.width - x);
    compute_levels(slab_, voxel_rows_.scale, x, y, z, count, span_);

    math::EcocLayout layout = tables_.layout;
    if (CHUNKS > 0) layout.chunks = CHUNKS;
    const auto* rows = static_cast<const math::u32x4*>(tables_.rows.handle());
    const std::uint16_t* row_of = voxel_rows_.row_of.data();
    const std::uint16_t* position_rows = row_of + math::ecoc_level_table(math::VOXEL_FEATURES);
    const std::uint32_t y_row = position_rows[extent.width + y];
    const std::uint32_t z_row = position_rows[extent.width + extent.height + z];
    const auto voxel_at = [&](std::uint32_t index) {
      return math::ecoc_voxel(row_of, position_rows[x + index], y_row, z_row, span_[index]);
    };

    // Most guesses hold. Listing the others without a branch keeps the pipeline full.
    std::uint32_t doubts = 0;
    for (std::uint32_t index = 0; index < count; ++index) {
      const math::EcocVoxel voxel = voxel_at(index);
      math::u32x4 tallies{};
      for (std::uint32_t chunk = 0; chunk < layout.chunks; ++chunk) {
        tallies |= math::ecoc_tally(math::ecoc_chunk(rows, layout, winners_[index], chunk), voxel);
      }
      doubted_[doubts] = index;
      doubts += math::ecoc_any_lost(tallies);
    }
    for (std::uint32_t doubt = 0; doubt < doubts; ++doubt) {
      const std::uint32_t index = doubted_[doubt];
      winners_[index] =
          math::ecoc_decode(rows, tables_.losses.data(), layout, voxel_at(index), winners_[index]);
    }

    const std::uint8_t* label_of_class = tables_.label_of_class.data();
    std::uint8_t* labels = static_cast<std::uint8_t*>(slab_.labels.handle()) +
                           (std::size_t{z - extent.first_label_slice} * extent.height + y) * extent.width + x;
    for (std::uint32_t index = 0; index < count; ++index) labels[index] = label_of_class[winners_[index]];
  }

 private:
  const passes::Slab& slab_;
  const passes::VoxelRows& voxel_rows_;
  const passes::EcocTables& tables_;
  VoxelSpan span_;
  std::array<std::uint16_t, VoxelSpan::capacity> winners_{};
  std::array<std::uint16_t, VoxelSpan::capacity> doubted_;
};

}  // namespace

void ecoc_volume(int threads, const passes::Slab& slab, const passes::VoxelRows& voxel_rows,
                 const passes::EcocTables& tables) {
  const math::VoxelSlab& extent = slab.extent;
  const auto label = tables.layout.chunks == 1   ? &SpanLabeller::label<1>
                     : tables.layout.chunks == 2 ? &SpanLabeller::label<2>
                                                 : &SpanLabeller::label<0>;
  const std::size_t row_count = std::size_t{extent.end - extent.begin} * extent.height;
  parallel_blocks(row_count, rows_per_task, threads, [&](std::size_t begin, std::size_t end, int) {
    SpanLabeller labeller(slab, voxel_rows, tables);
    for (std::uint32_t x = 0; x < extent.width; x += VoxelSpan::capacity) {
      for (std::size_t row = begin; row < end; ++row) {
        (labeller.*label)(x, row % extent.height, extent.begin + row / extent.height);
      }
    }
  });
}

}  // namespace sclpp::openmp
