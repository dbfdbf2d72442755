#include "sclpp/volume.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "sclpp/error.hpp"
#include "sclpp/host_memory.hpp"
#include "sclpp/parallel.hpp"

namespace sclpp {
namespace {

constexpr std::size_t most_labels = 256;
constexpr std::size_t block_voxels = std::size_t{1} << 18;

template <class T>
std::int64_t label_id(T stored, const Volume& volume) {
  if (std::is_integral_v<T> && volume.slope == 1 && volume.intercept == 0) {
    return static_cast<std::int64_t>(stored);
  }
  const double value = static_cast<double>(stored) * volume.slope + volume.intercept;
  // Writers that scale to a narrower type leave whole numbers up to half a step off.
  const double step = std::is_integral_v<T> && std::abs(volume.slope) < 0.5 ? std::abs(volume.slope) : 0;
  if (!(std::abs(value - std::round(value)) < 1e-3 + step / 2 && std::abs(value) < 0x1p62)) {
    fail("labels must be whole numbers, but a voxel holds {}", value);
  }
  return std::llround(value);
}

/// Calls `visit(begin, end, id)` for each run of equal voxels in [begin, end).
template <class T, class Visit>
void for_each_run(const Volume& volume, std::size_t begin, std::size_t end, Visit&& visit) {
  const T* voxels = static_cast<const T*>(volume.voxels.get());
  while (begin < end) {
    std::size_t stop = begin + 1;
    while (stop < end && voxels[stop] == voxels[begin]) ++stop;
    visit(begin, stop, label_id(voxels[begin], volume));
    begin = stop;
  }
}

void add_id(std::set<std::int64_t>& ids, std::int64_t id) {
  ids.insert(id);
  if (ids.size() > most_labels) {
    fail("there are more than {} different labels; is this a scan and not a label volume?", most_labels);
  }
}

}  // namespace

std::array<double, 3> Geometry::spacing() const {
  const auto length = [&](int axis) { return std::hypot(affine[0][axis], affine[1][axis], affine[2][axis]); };
  return {length(0), length(1), length(2)};
}

double Geometry::voxel_millilitres() const {
  double determinant = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const int second = (axis + 1) % 3;
    const int third = (axis + 2) % 3;
    determinant +=
        affine[0][axis] * (affine[1][second] * affine[2][third] - affine[1][third] * affine[2][second]);
  }
  return std::abs(determinant) / 1000;
}

LabelVolume to_labels(const Volume& volume, int threads) {
  const std::size_t count = voxel_count(volume.shape);
  return visit_type(volume.type, [&]<class T>(T) {
    std::vector<std::set<std::int64_t>> seen(thread_count(threads));
    parallel_blocks(count, block_voxels, threads, [&](std::size_t begin, std::size_t end, int worker) {
      for_each_run<T>(volume, begin, end, [&](auto, auto, std::int64_t id) { add_id(seen[worker], id); });
    });
    std::set<std::int64_t> all;
    for (const auto& part : seen) {
      for (const std::int64_t id : part) add_id(all, id);
    }

    const std::vector<std::int64_t> ids(all.begin(), all.end());
    const auto indices = allocate_host<std::uint8_t>(count);
    parallel_blocks(count, block_voxels, threads, [&](std::size_t begin, std::size_t end, int) {
      for_each_run<T>(volume, begin, end, [&](std::size_t first, std::size_t last, std::int64_t id) {
        const auto index = std::lower_bound(ids.begin(), ids.end(), id) - ids.begin();
        std::fill(indices.get() + first, indices.get() + last, static_cast<std::uint8_t>(index));
      });
    });
    return LabelVolume{volume.shape, indices, ids, volume.geometry};
  });
}

std::vector<std::size_t> count_labels(const LabelVolume& labels, int threads) {
  // Labels come in runs, and one counter would make each voxel wait for the one before.
  constexpr std::size_t ways = 8;
  using Counts = std::array<std::size_t, most_labels * ways>;
  std::vector<Counts> parts(thread_count(threads), Counts{});
  parallel_blocks(voxel_count(labels.shape), block_voxels, threads,
                  [&](std::size_t begin, std::size_t end, int worker) {
                    const std::uint8_t* indices = labels.indices.get();
                    Counts& counts = parts[worker];
#pragma GCC unroll 8
                    for (std::size_t voxel = begin; voxel < end; ++voxel)
                      ++counts[indices[voxel] * ways + voxel % ways];
                  });
  std::vector<std::size_t> counts(labels.ids.size());
  for (const Counts& part : parts) {
    for (std::size_t counter = 0; counter < part.size(); ++counter) {
      if (part[counter] == 0) continue;
      if (counter / ways >= counts.size())
        fail("a voxel has label index {}, but there are {} ids", counter / ways, counts.size());
      counts[counter / ways] += part[counter];
    }
  }
  return counts;
}

}  // namespace sclpp
