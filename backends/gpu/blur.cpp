#include "gpu/blur.hpp"

#include <fmt/core.h>

#include <limits>

#include "math/blur_runs.h"
#include "math/blur_shapes.h"
#include "passes/blur_weights.hpp"

namespace sclpp::gpu {
namespace {

using math::BLUR_RUN;

/// Enough to fill a large GPU, and little enough to stay in its cache.
std::size_t band_rows(const math::BlurFrame& frame, std::size_t rows) {
  constexpr std::size_t band_samples = std::size_t{6} << 20;
  return std::min(std::clamp<std::size_t>(band_samples / frame.samples / BLUR_RUN, 1, 4096) * BLUR_RUN, rows);
}

std::string sample_variant(ElementType type) {
  return type == ElementType::u8 ? "-DSample=u8" : type == ElementType::u16 ? "-DSample=u16" : "-DSample=f32";
}

bool try_binomial(Launcher& launcher, const passes::Blur& job, const RawArray& source,
                  const RawArray& result) {
  const math::BlurFrame& frame = job.frame;
  if (!job.binomial || job.type != ElementType::u8 || frame.samples < math::BINOMIAL_REACH) return false;
  if ((frame.source_stride | frame.result_stride) % math::BLUR_CHUNK != 0) return false;
  constexpr std::size_t group = 128;
  const std::uint32_t body_end =
      ((frame.samples - math::BINOMIAL_REACH) / math::BLUR_CHUNK + 1) * math::BLUR_CHUNK;
  const std::size_t end_items =
      divide_up(std::size_t{frame.rows} * (frame.samples + math::BLUR_CHUNK - body_end), group) * group;
  const std::size_t items =
      end_items + divide_up(frame.samples, math::BLUR_CHUNK) * divide_up(frame.rows, math::BINOMIAL_ROWS);
  if (items > std::numeric_limits<std::int32_t>::max()) return false;
  launcher.launch_items({"blur_binomial", "blur_binomial", "-DSample=u8"}, items, 1, group, source, result,
                        frame, body_end, static_cast<std::uint32_t>(end_items));
  return true;
}

bool try_tiles(Launcher& launcher, const passes::Blur& job, const RawArray& source, const RawArray& result) {
  const math::BlurFrame& frame = job.frame;
  const std::uint32_t reach = std::max(frame.radius_down, frame.radius_across);
  const bool narrow = job.type == ElementType::u8;
  if (reach > (narrow ? math::TILE_LARGEST_RADIUS : math::TILE_LARGEST_WIDE_RADIUS) ||
      (frame.fixed != 0) != narrow ||
      launcher.local_memory() < sizeof(float) * math::TILE_ROWS * math::TILE_PITCH) {
    return false;
  }
  // The radii that blur.cu compiles.
  const std::uint32_t radius = reach <= 1 ? 1 : (reach + 2) / 3 * 3;
  const std::string variant = fmt::format("{} -DRadius={}", sample_variant(job.type), radius);
  const KernelName kernel{"blur_tile", "blur_tile", variant};
  if (launcher.largest_group(kernel) < math::TILE_GROUP) return false;

  math::TileWeights weights{};
  std::ranges::copy(job.down, weights.down);
  std::ranges::copy(job.across, weights.across);
  const std::uint32_t chunks =
      (math::TILE_SAMPLES - 2 * TILE_BORDER(radius, frame.channels)) / math::BLUR_CHUNK;
  const auto across = static_cast<std::uint32_t>(divide_up(frame.samples, chunks * math::BLUR_CHUNK));
  launcher.launch(kernel, {across * divide_up(frame.rows, math::TILE_ROWS), 1, math::TILE_GROUP}, source,
                  result, frame, weights, chunks, across);
  return true;
}

}  // namespace

std::size_t blur_band_bytes(const math::BlurFrame& frame, std::size_t rows) {
  return band_rows(frame, rows) * BLUR_RUN * BLUR_PLANE(frame) * sizeof(float);
}

void blur(const Device& device, Launcher& launcher, const passes::Blur& job, const RawArray& source,
          const RawArray& result) {
  if (try_binomial(launcher, job, source, result) || try_tiles(launcher, job, source, result)) return;
  const math::BlurFrame& frame = job.frame;
  const std::string variant = sample_variant(job.type);
  const auto step = static_cast<std::uint32_t>(band_rows(frame, frame.rows));
  const RawArray band(device, blur_band_bytes(frame, frame.rows));
  const Array<math::u32x4> down(device, passes::run_weights(job.down));
  const Array<math::u32x4> across(device, passes::run_weights(job.across));
  for (std::uint32_t top = 0; top < frame.rows; top += step) {
    const std::uint32_t rows = std::min(step, frame.rows - top);
    launcher.launch_items({"blur", "blur_down", variant}, frame.samples, divide_up(rows, BLUR_RUN), 128,
                          source, down, band, frame, top, rows);
    launcher.launch_items({"blur", "blur_across", variant}, BLUR_PLANE(frame), rows, 128, band, across,
                          result, frame, top);
  }
}

}  // namespace sclpp::gpu
