#include "sclpp/passes/blur.hpp"

#include "backend.hpp"
#include "gpu/blur.hpp"
#include "openmp/blur.hpp"
#include "sclpp/error.hpp"
#include "sclpp/host_memory.hpp"

namespace sclpp::passes {
namespace {

std::size_t source_bytes(const Blur& job, std::size_t rows) {
  return (rows - 1) * job.frame.source_stride + job.row_bytes();
}

/// The most rows of the result that the device can make at once.
std::size_t rows_that_fit(const Blur& job, const MemoryLimits& limits) {
  const math::BlurFrame& frame = job.frame;
  for (std::size_t rows = frame.rows;; rows = (rows + 1) / 2) {
    const std::size_t source = source_bytes(
        job, std::min<std::size_t>(rows + 2 * std::size_t{frame.radius_down}, frame.source_rows));
    const std::size_t result = rows * frame.result_stride;
    const std::size_t band = gpu::blur_band_bytes(frame, rows);
    if (std::max({source, result, band}) <= limits.largest_array && source + result + band <= limits.total) {
      return rows;
    }
    if (rows == 1) {
      fail("one row of this blur needs {} bytes, which the device does not have; use the CPU",
           source + result + band);
    }
  }
}

}  // namespace

void blur(const Device& device, const Blur& job, const RawArray& source, const RawArray& result) {
  if (gpu::Launcher* launcher = device.backend().launcher()) {
    gpu::blur(device, *launcher, job, source, result);
  } else {
    openmp::blur(device.threads(), job, source.handle(), result.handle());
  }
}

std::shared_ptr<const void> blur_from_host(const Device& device, const Blur& job,
                                           const std::shared_ptr<const void>& source) {
  const math::BlurFrame& whole = job.frame;
  const auto result = allocate_host_bytes(whole.rows * whole.result_stride);
  if (device.backend().launcher() == nullptr) {
    openmp::blur(device.threads(), job, source.get(), result.get());
    return result;
  }
  const auto step = static_cast<std::uint32_t>(rows_that_fit(job, device.backend().limits()));
  const RawArray piece(device, source_bytes(job, std::min(step + 2 * whole.radius_down, whole.source_rows)));
  const RawArray blurred(device, step * whole.result_stride);
  Blur part = job;
  for (std::uint32_t top = 0; top < whole.rows; top += step) {
    math::BlurFrame& frame = part.frame;
    frame.rows = std::min(step, whole.rows - top);
    frame.first_row = std::min(top, whole.radius_down);
    const std::uint32_t first = top - frame.first_row;
    frame.source_rows = std::min(top + frame.rows + whole.radius_down, whole.source_rows) - first;
    piece.write_bytes(0, static_cast<const std::byte*>(source.get()) + first * whole.source_stride,
                      source_bytes(job, frame.source_rows));
    blur(device, part, piece, blurred);
    blurred.read_bytes(0, result.get() + top * whole.result_stride, frame.rows * whole.result_stride);
  }
  return result;
}

}  // namespace sclpp::passes
