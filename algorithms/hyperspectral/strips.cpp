#include "hyperspectral/strips.hpp"

#include <algorithm>

#include "sclpp/cube_limits.hpp"
#include "sclpp/cube_stages.hpp"
#include "sclpp/host_memory.hpp"

namespace sclpp {

Cube Cube::in_memory(const CubeShape& shape, std::shared_ptr<const float[]> values,
                     std::vector<double> wavelengths) {
  return {shape, std::move(wavelengths),
          [values = std::move(values), line = shape.samples * shape.bands](std::size_t first, std::size_t) {
            return std::shared_ptr<const float[]>(values, values.get() + first * line);
          }};
}

DeviceCube upload(const Device& device, const Cube& cube, std::size_t first, std::size_t count) {
  cube::check_shape(cube.shape);
  if (first >= cube.shape.lines) fail("line {} is past the cube's {} lines", first, cube.shape.lines);
  const CubeShape shape{std::min(count, cube.shape.lines - first), cube.shape.samples, cube.shape.bands};
  return {shape, Array<float>::mirror(device, cube.read(first, shape.lines), shape.values())};
}

namespace cube {

void check_shape(const CubeShape& shape) {
  if (shape.lines == 0 || shape.samples == 0 || shape.bands == 0) fail("the cube is empty");
  if (shape.bands > most_bands || shape.lines > 0x7FFFFFFF / shape.samples) {
    fail("a cube of {}x{}x{} is past the limits of 2^31 pixels and {} bands", shape.lines, shape.samples,
         shape.bands, most_bands);
  }
}

passes::Spectra spectra_of(const Device& device, const DeviceCube& cube) {
  cube.values.check_device(device);
  check_shape(cube.shape);
  if (cube.values.size() < cube.shape.values())
    fail("the cube needs {} values, but has {}", cube.shape.values(), cube.values.size());
  return {cube.values, static_cast<std::uint32_t>(cube.shape.pixels()),
          static_cast<std::uint32_t>(cube.shape.bands)};
}

std::size_t strip_lines(const Device& device, const CubeShape& shape) {
  check_shape(shape);
  // A raw strip, its two references, the prepared strip, and as much again for what a stage makes of it.
  constexpr std::size_t strips_held = 6;
  const MemoryLimits limits = device.memory();
  const std::size_t bytes = std::min({limits.largest_array, limits.total / strips_held, most_strip_bytes});
  return std::clamp<std::size_t>(
      bytes / (shape.samples * std::max<std::size_t>(shape.bands, 16) * sizeof(float)), 1, shape.lines);
}

namespace {

/// A cube that must be cut anyway is cut small: fresh memory costs more than most stages, and small blocks
/// are reused. Each strip also costs a matrix of the bands, and on a GPU a few waits.
std::size_t lines_at_once(const Device& device, const CubeShape& shape) {
  const std::size_t most = strip_lines(device, shape);
  const std::size_t values =
      std::max(std::size_t{device.description().is_gpu ? 48U : 12U} << 20, 64 * shape.bands * shape.bands);
  return most == shape.lines ? most
                             : std::clamp<std::size_t>(values / (shape.samples * shape.bands), 1, most);
}

}  // namespace

void for_each_strip(const Device& device, const Cube& cube, const JobCost& cost, const Progress& progress,
                    const StripVisitor& visit) {
  check_shape(cube.shape);
  constexpr std::size_t grain_pixels = 16384;
  Team(device, cube.shape.lines, cost)
      .split(grain_pixels / cube.shape.samples, progress, [&](const Piece& piece) {
        const std::size_t lines = lines_at_once(piece.device, cube.shape);
        for (std::size_t done = 0; done < piece.count;) {
          const DeviceCube strip =
              upload(piece.device, cube, piece.first + done, std::min(lines, piece.count - done));
          visit(piece, strip, piece.first + done);
          done += strip.shape.lines;
          report(piece.progress, static_cast<double>(done) / static_cast<double>(piece.count));
        }
      });
}

Cube through_stage(const Device& device, const Cube& source, std::size_t bands,
                   std::vector<double> wavelengths, std::function<Stage(const Device&)> stage_on) {
  const std::size_t line = source.shape.samples * bands;
  const auto read = [=, stage_on = std::move(stage_on)](std::size_t first,
                                                        std::size_t count) -> std::shared_ptr<const float[]> {
    const Cube part{{count, source.shape.samples, source.shape.bands},
                    {},
                    [&](std::size_t from, std::size_t lines) { return source.read(first + from, lines); }};
    const JobCost cost = stage_cost(part.shape, Work::preparation);
    if (taking_part(device, cost).members().size() == 1 && count <= strip_lines(device, source.shape))
      return std::static_pointer_cast<const float[]>(
          stage_on(device)(upload(device, part), first).values.on_host());
    const auto values = allocate_host<float>(count * line);
    PerMember<Stage> stages(device, stage_on);
    for_each_strip(
        device, part, cost, {}, [&](const Piece& piece, const DeviceCube& strip, std::size_t from) {
          stages[piece](strip, first + from).values.read({&values[from * line], strip.shape.lines * line});
        });
    return values;
  };
  return {{source.shape.lines, source.shape.samples, bands}, std::move(wavelengths), read};
}

JobCost stage_cost(const CubeShape& shape, Work work) {
  const auto pixels = static_cast<double>(shape.pixels());
  const auto bands = static_cast<double>(shape.bands);
  const double upload = pixels * bands * sizeof(float) / 30e9;
  const auto cost = [&](double value_nanoseconds, double pixel_nanoseconds, double uploads) {
    return JobCost{pixels * (bands * value_nanoseconds + pixel_nanoseconds) * 1e-9, uploads * upload};
  };
  switch (work) {
    case Work::preparation:
      // Its result comes back, into fresh memory.
      return cost(1, 20, 5);
    case Work::covariance:
      return cost(0.2 + 0.007 * bands, 5, 1 + bands / 1500);
    case Work::projection:
      return cost(0.25, 2, 1);
    case Work::angles:
      return cost(0.3, 3, 1);
    case Work::filter:
      return cost(4, 10, 3);
    case Work::clusters:
      break;
  }
  // At most a strip's worth is fitted.
  const double fitted = std::min(1.0, most_strip_bytes / (pixels * std::max(bands, 16.0) * sizeof(float)));
  return cost(1 + 17 * fitted, 40 + (shape.bands <= math::MOST_PACKED_BANDS ? 150 : 900) * fitted,
              1 + 2 * fitted);
}

}  // namespace cube
}  // namespace sclpp
