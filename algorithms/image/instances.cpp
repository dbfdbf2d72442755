#include "sclpp/instances.hpp"

#include <fmt/format.h>

#include <cmath>
#include <map>
#include <set>
#include <vector>

#include "sclpp/error.hpp"
#include "sclpp/host_memory.hpp"
#include "sclpp/parallel.hpp"

namespace sclpp {
namespace {

using Id = std::int64_t;
/// Voxels by true id, then predicted id.
using Overlaps = std::map<std::pair<Id, Id>, std::size_t>;

constexpr std::size_t block = 4096;

void read_ids(const Volume& volume, std::size_t begin, std::size_t end, Id* ids) {
  visit_type(volume.type, [&]<class T>(T) {
    const auto* stored = static_cast<const T*>(volume.voxels.get());
    if (std::is_integral_v<T> && volume.slope == 1 && volume.intercept == 0) {
      std::copy(stored + begin, stored + end, ids);
      return;
    }
    std::transform(stored + begin, stored + end, ids, [&](T value) {
      const double id = static_cast<double>(value) * volume.slope + volume.intercept;
      if (id != std::trunc(id) || std::abs(id) > 0x1p53)
        fail("an object's id must be a whole number, not {}", id);
      return static_cast<Id>(id);
    });
  });
}

Overlaps count_overlaps(const Volume& truth, const Volume& predicted, int threads) {
  std::vector<Overlaps> parts(thread_count(threads));
  parallel_blocks(voxel_count(truth.shape), block, threads,
                  [&](std::size_t begin, std::size_t end, int worker) {
                    Id real[block];
                    Id guess[block];
                    read_ids(truth, begin, end, real);
                    read_ids(predicted, begin, end, guess);
                    for (std::size_t first = 0, next = 0; first < end - begin; first = next) {
                      while (next < end - begin && real[next] == real[first] && guess[next] == guess[first])
                        ++next;
                      if (real[first] != 0 || guess[first] != 0)
                        parts[worker][{real[first], guess[first]}] += next - first;
                    }
                  });
  for (std::size_t worker = 1; worker < parts.size(); ++worker) {
    for (const auto& [ids, count] : parts[worker]) parts[0][ids] += count;
  }
  return std::move(parts[0]);
}

double ratio(std::size_t part, std::size_t whole) {
  return whole == 0 ? 1 : static_cast<double>(part) / static_cast<double>(whole);
}

struct Partner {
  Id id = 0;
  std::size_t both = 0;
  std::size_t either = 0;
};

}  // namespace

InstanceScore score_instances(const Volume& truth, const Volume& predicted, int threads) {
  if (truth.shape != predicted.shape) {
    fail("the truth has the shape {}, but the prediction has {}", fmt::join(truth.shape, "x"),
         fmt::join(predicted.shape, "x"));
  }
  const Overlaps overlaps = count_overlaps(truth, predicted, threads);
  std::map<Id, std::size_t> true_areas;
  std::map<Id, std::size_t> predicted_areas;
  for (const auto& [ids, count] : overlaps) {
    if (ids.first != 0) true_areas[ids.first] += count;
    if (ids.second != 0) predicted_areas[ids.second] += count;
  }

  InstanceScore score{.true_objects = true_areas.size(), .predicted_objects = predicted_areas.size()};
  std::size_t shared_area = 0;
  std::size_t all_areas = 0;
  std::size_t intersections = 0;
  std::size_t unions = 0;
  std::set<Id> taken;
  auto overlap = overlaps.begin();
  for (const auto& [id, area] : true_areas) {
    Partner best{.either = area};
    for (; overlap != overlaps.end() && overlap->first.first <= id; ++overlap) {
      const auto [real, guess] = overlap->first;
      if (real == 0 || guess == 0) continue;
      const Partner partner{guess, overlap->second, area + predicted_areas[guess] - overlap->second};
      shared_area += partner.both;
      if (ratio(partner.both, partner.either) > ratio(best.both, best.either)) best = partner;
    }
    all_areas += area;
    intersections += best.both;
    unions += best.either;
    score.matched_objects += 2 * best.both > best.either ? 1 : 0;
    taken.insert(best.id);
  }
  for (const auto& [id, area] : predicted_areas) {
    all_areas += area;
    if (!taken.contains(id)) unions += area;
  }
  score.aji = ratio(intersections, unions);
  score.f1 = ratio(2 * score.matched_objects, score.true_objects + score.predicted_objects);
  score.dice = ratio(2 * shared_area, all_areas);
  return score;
}

Volume slice_of_ids(const Image& labels, bool rows_first) {
  labels.validate();
  Volume slice;
  slice.shape = rows_first ? Shape{labels.height, labels.width, 1} : Shape{labels.width, labels.height, 1};
  slice.type = labels.type;
  slice.voxels = labels.pixels;
  if (!rows_first && labels.channels == 1 && labels.stride == labels.row_bytes()) return slice;
  visit_type(labels.type, [&]<class T>(T) {
    const auto ids = allocate_host<T>(labels.width * labels.height);
    for (std::size_t y = 0; y < labels.height; ++y) {
      const T* pixel = labels.row<T>(y);
      for (std::size_t x = 0; x < labels.width; ++x, pixel += labels.channels) {
        if (labels.channels > 1 && (pixel[0] != pixel[1] || pixel[0] != pixel[2])) {
          fail("pixel ({}, {}) has a colour, but labels are grey values or a palette's indices", x, y);
        }
        ids[rows_first ? x * labels.height + y : y * labels.width + x] = pixel[0];
      }
    }
    slice.voxels = ids;
  });
  return slice;
}

}  // namespace sclpp
