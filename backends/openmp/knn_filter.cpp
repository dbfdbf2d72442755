// Runs of inner pixels in the usual case go through vectors; every other pixel goes through
// math/knn_filter.h.
#include <algorithm>
#include <array>

#include "openmp/cube.hpp"
#include "openmp/filter_job.hpp"
#include "sclpp/parallel.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "openmp/knn_filter.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sclpp::openmp::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
constexpr hn::CappedTag<float, 16> floats;
constexpr std::size_t lanes = hn::MaxLanes(floats);
constexpr std::size_t run = 16;
constexpr std::size_t few = math::FEW_CONTESTED;

/// For each pixel of a run, a bit for each contested offset that is among its nearest.
HWY_INLINE void choose_contested(const FilterJob& job, std::size_t first, std::uint32_t* chosen) {
  const hn::RebindToSigned<decltype(floats)> ints;
  const math::KnnOffset* contested = job.offsets + job.plan.certain;
  const float* guide = job.guide + first;
  for (std::size_t pixel = 0; pixel < run; pixel += lanes) {
    const auto own = hn::LoadU(floats, guide + pixel);
    hn::Vec<decltype(floats)> distances[few];
    hn::Vec<decltype(ints)> ranks[few];
#pragma GCC unroll 8
    for (std::size_t slot = 0; slot < few; ++slot) {
      const auto gap = hn::Sub(own, hn::LoadU(floats, guide + pixel + contested[slot].step));
      distances[slot] = hn::Add(hn::Mul(gap, gap), hn::Set(floats, contested[slot].spatial));
      ranks[slot] = hn::Zero(ints);
#pragma GCC unroll 8
      for (std::size_t earlier = 0; earlier < slot; ++earlier) {
        // -1 if the earlier offset, which has the lower index, comes first.
        const auto behind =
            hn::VecFromMask(ints, hn::RebindMask(ints, hn::Le(distances[earlier], distances[slot])));
        ranks[slot] = hn::Sub(ranks[slot], behind);
        ranks[earlier] = hn::Sub(ranks[earlier], hn::Not(behind));
      }
    }
    auto bits = hn::Zero(ints);
#pragma GCC unroll 8
    for (std::size_t slot = 0; slot < few; ++slot) {
      const auto near = hn::Lt(ranks[slot], hn::Set(ints, job.plan.neighbours - job.plan.certain));
      bits = hn::Or(bits, hn::IfThenElseZero(near, hn::Set(ints, 1 << slot)));
    }
    hn::StoreU(bits, ints, reinterpret_cast<std::int32_t*>(chosen + pixel));
  }
}

/// Whether the pixels of a run and all that may be their neighbours are valid.
HWY_INLINE bool is_clear(const FilterJob& job, std::size_t first) {
  auto sum = hn::Zero(floats);
  for (const float* guide = job.guide + first; guide < job.guide + first + run; guide += lanes) {
    sum = hn::Add(sum, hn::LoadU(floats, guide));
    for (std::size_t slot = 0; slot < job.plan.certain + few; ++slot)
      sum = hn::Add(sum, hn::LoadU(floats, guide + job.offsets[slot].step));
  }
  return hn::AllTrue(floats, hn::Eq(sum, sum));
}

/// The class with the greatest sum, for each pixel of a run.
template <std::size_t CLASSES>
HWY_INLINE void write_best(const float* sums, std::int32_t classes, std::uint8_t* target) {
  const hn::RebindToSigned<decltype(floats)> ints;
  const hn::Rebind<std::uint8_t, decltype(floats)> bytes;
  for (std::size_t pixel = 0; pixel < run; pixel += lanes, sums += lanes * classes) {
    auto most = hn::Set(floats, -1);
    auto best = hn::Zero(ints);
    const auto offer = [&](std::int32_t index, hn::Vec<decltype(floats)> sum) HWY_ATTR {
      const auto is_more = hn::Gt(sum, most);
      best = hn::IfThenElse(hn::RebindMask(ints, is_more), hn::Set(ints, index), best);
      most = hn::IfThenElse(is_more, sum, most);
    };
    if constexpr (CLASSES == 4) {
      hn::Vec<decltype(floats)> own[4];
      hn::LoadInterleaved4(floats, sums, own[0], own[1], own[2], own[3]);
      for (std::int32_t index = 0; index < 4; ++index) offer(index, own[index]);
    } else {
      const auto places = hn::Mul(hn::Iota(ints, 0), hn::Set(ints, classes));
      for (std::int32_t index = 0; index < classes; ++index)
        offer(index, hn::GatherIndex(floats, sums + index, places));
    }
    hn::StoreU(hn::DemoteTo(bytes, best), bytes, target + pixel);
  }
}

/// A cell is a class of a pixel of the run. An offset moves every cell alike, so their layout matters only to
/// the choice of contested offsets. CLASSES is the plan's, or 0 for any number.
template <std::size_t CLASSES>
void filter_run(const FilterJob& job, std::size_t first) {
  const hn::RebindToUnsigned<decltype(floats)> words;
  const auto classes = static_cast<std::ptrdiff_t>(CLASSES > 0 ? CLASSES : job.plan.classes);
  const math::KnnOffset* offsets = job.offsets;
  const std::size_t certain = job.plan.certain;
  std::array<std::uint32_t, run> chosen;
  choose_contested(job, first, chosen.data());
  HWY_ALIGN std::uint32_t chosen_by_cell[run * (CLASSES > 0 ? CLASSES : 256)];
  for (std::size_t pixel = 0; pixel < run; ++pixel)
    std::fill_n(chosen_by_cell + pixel * classes, classes, chosen[pixel]);

  HWY_ALIGN float sums[run * (CLASSES > 0 ? CLASSES : 256)];
  // Several vectors share the reading of an offset, and hide each other's latency.
  constexpr std::size_t together = 4;
  for (std::size_t next = 0; next < run * classes; next += together * lanes) {
    std::size_t cells[together];
    hn::Vec<decltype(floats)> own[together];
    for (std::size_t at = 0; at < together; ++at) {
      cells[at] = std::min(next + at * lanes, run * classes - lanes);
      own[at] = hn::Zero(floats);
    }
    // Only the lowest line of neighbours is not in the cache yet.
    const std::size_t coming = (first + 4 * run) * classes + next;
    for (std::size_t at = 0; at < together * lanes; at += 16) {
      __builtin_prefetch(job.probabilities + std::size_t{job.plan.reach_lines} * job.plan.samples * classes +
                         coming + at);
      __builtin_prefetch(job.filtered + coming + at, 1);
    }
    for (std::size_t slot = 0; slot < certain; ++slot) {
      const float* source = job.probabilities + (first + offsets[slot].step) * classes;
      for (std::size_t at = 0; at < together; ++at)
        own[at] = hn::Add(own[at], hn::LoadU(floats, source + cells[at]));
    }
    for (std::size_t slot = 0; slot < few; ++slot) {
      const float* source = job.probabilities + (first + offsets[certain + slot].step) * classes;
      for (std::size_t at = 0; at < together; ++at) {
        const auto counts =
            hn::TestBit(hn::Load(words, chosen_by_cell + cells[at]), hn::Set(words, 1U << slot));
        own[at] = hn::Add(own[at], hn::IfThenElseZero(hn::RebindMask(floats, counts),
                                                      hn::LoadU(floats, source + cells[at])));
      }
    }
    for (std::size_t at = 0; at < together; ++at) {
      hn::Store(own[at], floats, sums + cells[at]);
      hn::StoreU(hn::Div(own[at], hn::Set(floats, job.plan.neighbours)), floats,
                 job.filtered + first * classes + cells[at]);
    }
  }
  write_best<CLASSES>(sums, classes, job.classes + first);
}

void filter_part(const FilterJob& shared, std::uint32_t begin, std::uint32_t end) {
  // A copy, which the stores below cannot be taken to change.
  const FilterJob job = shared;
  const math::KnnPlan& plan = job.plan;
  // Offsets with equal spatial terms are listed by index, which is how their ties go.
  const bool usual = plan.manhattan == 0 && plan.contested == few &&
                     job.offsets[plan.certain].spatial == job.offsets[plan.certain + few - 1].spatial;
  for (std::uint32_t line = begin / plan.samples; line * plan.samples < end; ++line) {
    const std::uint32_t start = line * plan.samples;
    const auto filter_singly = [&](std::uint32_t from, std::uint32_t to) HWY_ATTR {
      for (std::uint32_t sample = from; sample < to; ++sample) {
        job.classes[start + sample] = math::filter_pixel(job.probabilities, job.guide, job.offsets, plan,
                                                         job.any_invalid, line, sample, job.filtered);
      }
    };
    const std::uint32_t left = std::max(begin, start) - start;
    const std::uint32_t right = std::min(end - start, plan.samples);
    const std::uint32_t inner_left = std::max(left, plan.reach_samples);
    const std::uint32_t inner_right =
        std::min(right, plan.samples - std::min(plan.reach_samples, plan.samples));
    if (!usual || inner_left + run > inner_right ||
        !math::offsets_apply(job.guide, job.offsets, plan, line, inner_left, false)) {
      filter_singly(left, right);
      continue;
    }
    filter_singly(left, inner_left);
    for (std::uint32_t next = inner_left; next < inner_right; next += run) {
      // The last run overlaps the one before.
      const std::uint32_t sample = std::min<std::uint32_t>(next, inner_right - run);
      if (job.any_invalid && !is_clear(job, start + sample)) {
        filter_singly(next, sample + run);
      } else {
        plan.classes == 4 ? filter_run<4>(job, start + sample) : filter_run<0>(job, start + sample);
      }
    }
    filter_singly(inner_right, right);
  }
}

GuideRange range_of_block(const float* guide, std::size_t pixels) {
  GuideRange own{};
  for (std::size_t pixel = 0; pixel < pixels; ++pixel) math::widen_range(own.data(), guide[pixel]);
  return own;
}

void scale_block(const float* guide, std::size_t pixels, GuideRange range, float* scaled) {
  for (std::size_t pixel = 0; pixel < pixels; ++pixel)
    scaled[pixel] = math::unit_guide(guide[pixel], range.data());
}

}  // namespace sclpp::openmp::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sclpp::openmp {
namespace {

struct Part {
  std::size_t begin;
  std::size_t end;
};

/// The first and the last lines take longest, so they come first, in short parts. Longer parts have several
/// lines, which find their neighbours in the cache.
std::vector<Part> parts_of(const math::KnnPlan& plan) {
  const std::size_t pixels = std::size_t{plan.lines} * plan.samples;
  const std::size_t top = std::min(std::size_t{plan.reach_lines} * plan.samples, pixels);
  const std::size_t bottom = std::max(pixels - top, top);
  std::vector<Part> parts;
  const auto cut = [&](std::size_t begin, std::size_t end, std::size_t length) {
    for (; begin < end; begin += length) parts.push_back({begin, std::min(begin + length, end)});
  };
  cut(0, top, 512);
  cut(bottom, pixels, 512);
  cut(top, bottom,
      plan.contested == math::FEW_CONTESTED ? std::clamp<std::size_t>(pixels / 128, 1024, 32768) : 1024);
  return parts;
}

}  // namespace

HWY_EXPORT(range_of_block);
HWY_EXPORT(scale_block);
HWY_EXPORT(filter_part);

void knn_filter(const Device& device, const Array<float>& probabilities, const Array<float>& guide,
                const Array<math::KnnOffset>& offsets, const math::KnnPlan& plan,
                const Array<float>& filtered, const Array<std::uint8_t>& classes, const Progress& progress) {
  constexpr std::size_t block = 1 << 16;
  const std::size_t pixels = std::size_t{plan.lines} * plan.samples;
  const float* raw = guide.data();
  std::vector<GuideRange> ranges(pixels / block + 1);
  parallel_blocks(pixels, block, device.threads(), [&](std::size_t begin, std::size_t end, int) {
    ranges[begin / block] = HWY_DYNAMIC_DISPATCH(range_of_block)(raw + begin, end - begin);
  });
  GuideRange range = std::to_array(plan.known_range);
  for (const GuideRange& part : ranges)
    std::ranges::transform(range, part, range.begin(), [](auto a, auto b) { return std::max(a, b); });

  const Array<float> scaled(device, pixels);
  parallel_blocks(pixels, block, device.threads(), [&](std::size_t begin, std::size_t end, int) {
    HWY_DYNAMIC_DISPATCH(scale_block)(raw + begin, end - begin, range, scaled.data() + begin);
  });

  const FilterJob job{
      probabilities.data(), scaled.data(), offsets.data(), plan, range[math::RANGE_INVALID] != 0,
      filtered.data(),      classes.data()};
  const std::vector<Part> parts = parts_of(plan);
  constexpr std::size_t parts_between_reports = 8;
  std::size_t own_parts = 0;
  parallel_for(parts.size(), device.threads(), [&](std::size_t index, int worker) {
    if (worker == 0 && ++own_parts % parts_between_reports == 0)
      report(progress, static_cast<double>(index) / static_cast<double>(parts.size()));
    HWY_DYNAMIC_DISPATCH(filter_part)(job, parts[index].begin, parts[index].end);
  });
}

}  // namespace sclpp::openmp
#endif
