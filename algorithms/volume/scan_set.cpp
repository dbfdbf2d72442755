#include "volume/scan_set.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "classifier/class_runs.hpp"
#include "math/voxel_slab.h"
#include "sclpp/host_memory.hpp"
#include "sclpp/parallel.hpp"
#include "volume/voxel_axes.hpp"

namespace sclpp {
namespace {

/// Anything darker is padding outside the field of view.
constexpr double hounsfield_floor = -1024;
constexpr std::size_t block_samples = 4096;

/// A voxel's stored value, and those of its neighbours along each axis.
struct Stencil {
  std::size_t scan;
  float value;
  std::array<float, 3> before;
  std::array<float, 3> after;
};

std::size_t scan_of(const ScanSet& set, std::size_t voxel) {
  return std::ranges::upper_bound(set.starts(), voxel) - set.starts().begin() - 1;
}

Stencil stencil_at(const ScanSet& set, std::size_t voxel) {
  Stencil stencil{};
  stencil.scan = scan_of(set, voxel);
  const Volume& scan = set.scans()[stencil.scan];
  const std::size_t index = voxel - set.starts()[stencil.scan];
  visit_type(scan.type, [&]<class T>(T) {
    const T* here = static_cast<const T*>(scan.voxels.get()) + index;
    stencil.value = static_cast<float>(*here);
    std::size_t stride = 1;
    for (std::size_t axis = 0; axis < 3; stride *= scan.shape[axis++]) {
      const std::size_t at = index / stride % scan.shape[axis];
      stencil.before[axis] = static_cast<float>(*(here - (at - math::index_before(at)) * stride));
      stencil.after[axis] =
          static_cast<float>(*(here + (math::index_after(at, scan.shape[axis]) - at) * stride));
    }
  });
  return stencil;
}

/// Some voxels of each class, class after class.
struct Few {
  std::vector<std::size_t> starts{0};
  std::vector<std::size_t> voxels;
};

/// The range that holds all but the outer half percent of every class, so that a rare class is resolved as
/// finely as a common one.
template <class Measure>
std::array<double, 2> range_of_classes(const ScanSet& set, const Few& few, int threads, Measure measure) {
  std::vector<float> measures(few.voxels.size());
  parallel_blocks(measures.size(), block_samples, threads, [&](std::size_t begin, std::size_t end, int) {
    for (std::size_t index = begin; index < end; ++index)
      measures[index] = measure(stencil_at(set, few.voxels[index]));
  });
  std::vector<double> lows(set.classes().size(), HUGE_VAL);
  std::vector<double> highs(lows.size(), -HUGE_VAL);
  parallel_for(lows.size(), threads, [&](std::size_t own, int) {
    float* first = measures.data() + few.starts[own];
    float* end = std::remove_if(first, measures.data() + few.starts[own + 1],
                                [](float value) { return !std::isfinite(value); });
    if (first == end) return;
    float* low = first + (end - first) / 200;
    float* high = end - 1 - (end - first) / 200;
    std::nth_element(first, low, end);
    lows[own] = *low;
    std::nth_element(low, high, end);
    highs[own] = *high;
  });
  const std::array range{std::ranges::min(lows), std::ranges::max(highs)};
  if (range[0] > range[1]) fail("no labelled voxel has a finite value");
  return range;
}

/// Evenly spaced among `voxels` within each class, and enough to place the ends of a range.
Few few_of_each_class(std::span<const std::size_t> voxels, std::span<const std::uint8_t> classes,
                      int threads) {
  constexpr std::size_t enough = 20'000;
  const ClassRuns runs(classes, threads);
  Few few;
  for (const std::size_t size : runs.sizes())
    few.starts.push_back(few.starts.back() + std::min(size, enough));
  few.voxels.resize(few.starts.back());
  runs.for_each(threads, [&](const ClassRuns::Run& run) {
    // The last of each of `count` equal stretches.
    const std::size_t size = runs.sizes()[run.own];
    const std::size_t count = std::min(size, enough);
    for (std::size_t pick = run.rank * count / size; (pick + 1) * size <= (run.rank + run.size) * count;
         ++pick)
      few.voxels[few.starts[run.own] + pick] = voxels[run.begin + ((pick + 1) * size - 1) / count - run.rank];
  });
  return few;
}

}  // namespace

ScanSet::ScanSet(std::span<const LabelledScan> scans, const VolumeTrainOptions& options, int threads)
    : options_(options), threads_(threads) {
  if (scans.empty()) fail("there are no scans");
  for (const LabelledScan& pair : scans) {
    check_same_grid(pair.scan.shape, pair.scan.geometry, pair.labels);
    scans_.push_back(with_voxel_type(pair.scan, threads));
    starts_.push_back(starts_.back() + voxel_count(pair.scan.shape));
  }
  unite_classes(scans);
  choose_intensity();
}

void ScanSet::unite_classes(std::span<const LabelledScan> scans) {
  std::set<std::int64_t> ids;
  for (const LabelledScan& pair : scans) {
    const std::vector<std::size_t> counts = count_labels(pair.labels, threads_);
    for (std::size_t index = 0; index < counts.size(); ++index) {
      if (counts[index] > 0 && pair.labels.ids[index] != options_.unlabelled)
        ids.insert(pair.labels.ids[index]);
    }
  }
  if (ids.empty()) fail("every voxel is unlabelled");
  if (ids.size() == 1) fail("the labels hold a single class, {}; training needs at least two", *ids.begin());
  if (ids.size() > most_classes)
    fail("the labels hold {} classes, past the limit of {}", ids.size(), most_classes);
  for (const std::int64_t id : ids) classes_.push_back(default_class(id, classes_.size()));

  voxel_classes_ = allocate_host<std::uint8_t>(starts_.back());
  for (std::size_t scan = 0; scan < scans.size(); ++scan) {
    const LabelVolume& labels = scans[scan].labels;
    const std::vector<std::uint8_t> class_of = class_indices(classes_, labels.ids);
    parallel_blocks(voxel_count(labels.shape), 1 << 20, threads_,
                    [&](std::size_t begin, std::size_t end, int) {
                      std::transform(labels.indices.get() + begin, labels.indices.get() + end,
                                     voxel_classes_.get() + starts_[scan] + begin,
                                     [&](std::uint8_t index) { return class_of[index]; });
                    });
  }
}

void ScanSet::choose_intensity() {
  hounsfield_ =
      std::ranges::any_of(scans_, looks_like_hounsfield) && std::ranges::all_of(scans_, has_negative_values);
  intensity_ = options_.intensity.value_or(hounsfield_ ? Intensity::hu : Intensity::percentile);
  reference_ = percentile_range(scans_[0], threads_);
  for (const Volume& scan : scans_)
    to_model_.push_back(to_model_units(scan, intensity_, reference_, threads_));
}

VolumeModel ScanSet::train(const Device& device, std::span<const std::size_t> voxels, std::uint64_t seed,
                           const Progress& progress) const {
  FeatureScale scale{intensity_, reference_};
  std::vector<std::uint8_t> classes(voxels.size());
  parallel_blocks(voxels.size(), block_samples, threads_, [&](std::size_t begin, std::size_t end, int) {
    for (std::size_t index = begin; index < end; ++index) classes[index] = voxel_classes()[voxels[index]];
  });
  const Few few = few_of_each_class(voxels, classes, threads_);
  scale.window = range_of_classes(
      *this, few, threads_, [&](const Stencil& stencil) { return to_model_[stencil.scan](stencil.value); });
  if (hounsfield_ && intensity_ == Intensity::hu)
    scale.window[0] = std::max(scale.window[0], hounsfield_floor);
  if (scale.window[1] <= scale.window[0]) scale.window[1] = scale.window[0] + (reference_[1] - reference_[0]);

  std::vector<std::array<double, 3>> spacings;
  for (const Volume& scan : scans_) spacings.push_back(scan.geometry.spacing());
  scale.steepest = range_of_classes(*this, few, threads_, [&](const Stencil& stencil) {
    const auto slope = [&](std::size_t axis) {
      const auto seen = [&](float stored) {
        return std::fmin(std::fmax(to_model_[stencil.scan](stored), scale.window[0]), scale.window[1]);
      };
      return (seen(stencil.after[axis]) - seen(stencil.before[axis])) / (2 * spacings[stencil.scan][axis]);
    };
    return std::hypot(slope(0), slope(1), slope(2));
  })[1];
  if (scale.steepest <= 0) scale.steepest = scale.window[1] - scale.window[0];

  std::vector<math::VoxelAxes> axes;
  for (std::size_t scan = 0; scan < scans_.size(); ++scan)
    axes.push_back(voxel_axes(scans_[scan], to_model_[scan], scale));
  const auto features = allocate_host<float>(voxels.size() * math::VOXEL_FEATURES);
  parallel_blocks(voxels.size(), block_samples, threads_, [&](std::size_t begin, std::size_t end, int) {
    for (std::size_t index = begin; index < end; ++index) {
      const std::size_t scan = scan_of(*this, voxels[index]);
      visit_type(scans_[scan].type, [&]<class T>(T) {
        math::write_voxel_row(static_cast<const T*>(scans_[scan].voxels.get()), 0,
                              voxels[index] - starts_[scan], &axes[scan],
                              features.get() + index * math::VOXEL_FEATURES);
      });
    }
  });

  const Samples samples{voxels.size(), math::VOXEL_FEATURES, features};
  const TrainingSet set{samples, std::move(classes), classes_.size()};
  ClassifierOptions options = options_.classifier;
  options.seed = seed;
  return {classes_, scale, train_classifier(device, set, options, progress)};
}

}  // namespace sclpp
