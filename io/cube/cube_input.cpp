#include <algorithm>
#include <cmath>

#include "bytes/text.hpp"
#include "cube/stored_cube.hpp"
#include "sclpp/cube_limits.hpp"
#include "sclpp/io/image_file.hpp"
#include "sclpp/io/mat_file.hpp"

namespace sclpp::io {
namespace {

namespace fs = std::filesystem;

StoredCube open_picture(const fs::path& path, int threads) {
  const Image image = read_image(path, {.as_labels = true, .threads = threads});
  StoredCube cube{"image", {image.height, image.width, image.channels}, image.type};
  cube.hold({.shape = cube.shape, .memory = image.pixels});
  return cube;
}

StoredCube open_format(const fs::path& path, std::size_t axes, const CubeReadOptions& options) {
  if (has_extension(path, ".npy")) return naming_file(path, [&] { return open_npy_cube(path); });
  if (is_mat_file(path)) return naming_file(path, [&] { return open_mat_cube(path, axes, options); });
  if (has_extension(path, ".tif") || has_extension(path, ".tiff"))
    return naming_file(path, [&] { return open_tiff_cube(path, options.threads); });
  if (has_extension(path, ".png")) return open_picture(path, options.threads);
  return open_envi(path, options.threads);
}

StoredCube open_stored(const fs::path& path, std::size_t axes, const CubeReadOptions& options) {
  StoredCube cube = open_format(path, axes, options);
  if (cube.shape.bands > cube::most_bands)
    fail("{}: {} bands are past the limit of {}", path.string(), cube.shape.bands, cube::most_bands);
  if (cube.files.empty()) cube.files = {path};
  if (options.good_bands.size() == cube.shape.bands) cube.good_bands = options.good_bands;
  cube.good_bands.resize(cube.shape.bands, true);
  if (std::ranges::count(cube.good_bands, true) == 0) fail("{}: bbl marks every band as bad", path.string());
  return cube;
}

template <class Real>
std::shared_ptr<const Real[]> read_named(const StoredCube& cube, std::size_t first, std::size_t count,
                                         int threads) {
  return naming_file(cube.files[0], [&] { return read_lines<Real>(cube, first, count, threads); });
}

}  // namespace

CubeFile open_cube(const fs::path& path, const CubeReadOptions& options) {
  const auto stored = std::make_shared<const StoredCube>(open_stored(path, 3, options));
  CubeFile file{{stored->shape, {}, {}},
                stored->format,
                stored->type,
                stored->good_bands,
                stored->map,
                stored->files,
                {}};
  file.cube.shape.bands = std::ranges::count(stored->good_bands, true);
  for (std::size_t band = 0; band < stored->wavelengths.size(); ++band) {
    if (stored->good_bands[band]) file.cube.wavelengths.push_back(stored->wavelengths[band]);
  }
  for (std::size_t band = 0; band < stored->good_bands.size(); ++band) {
    if (!stored->good_bands[band]) file.cube.bad_bands.push_back(band);
  }
  file.cube.read = [stored, threads = options.threads](std::size_t first, std::size_t count) {
    return read_named<float>(*stored, first, count, threads);
  };
  file.statistics = [stored, shape = file.cube.shape, threads = options.threads] {
    std::vector<Statistics> parts;
    for (std::size_t first = 0; first < shape.lines; first += strip_lines(shape)) {
      const std::size_t count = std::min(strip_lines(shape), shape.lines - first);
      parts.push_back(statistics_of(read_named<double>(*stored, first, count, threads).get(),
                                    ElementType::f64, count * shape.samples * shape.bands, threads));
    }
    return merged(parts);
  };
  return file;
}

LabelImage read_label_image(const fs::path& path, const CubeReadOptions& options) {
  const StoredCube stored = open_stored(path, 2, options);
  const CubeShape& shape = stored.shape;
  if (shape.bands != 1) {
    fail("{}: labels are one band of ids, but this has {} {}", path.string(), shape.bands,
         is_image_file(path) ? "channels; save them as grey or indexed" : "bands");
  }
  const auto values = read_named<double>(stored, 0, shape.lines, options.threads);
  LabelImage labels{shape, std::vector<std::int64_t>(shape.pixels()), stored.classes, stored.files};
  for (std::size_t pixel = 0; pixel < shape.pixels(); ++pixel) {
    const double value = values.get()[pixel];
    if (std::isnan(value)) continue;
    if (value != std::trunc(value) || std::abs(value) >= 0x1p53) {
      fail("{}: the label {} at line {}, sample {} is not a whole number below 2^53", path.string(), value,
           pixel / shape.samples, pixel % shape.samples);
    }
    labels.ids[pixel] = static_cast<std::int64_t>(value);
  }
  return labels;
}

void LabelImage::check_same_ids(const LabelImage& earlier) const {
  for (const auto& [id, named] : classes) {
    if (id == 0 || named.name.empty()) continue;
    for (const auto& [earlier_id, theirs] : earlier.classes) {
      if (earlier_id != id && theirs.name == named.name &&
          (!classes.contains(earlier_id) || classes.at(earlier_id).name != named.name) &&
          std::ranges::find(ids, id) != ids.end()) {
        fail("\"{}\" is class {} in {}, but class {} in an earlier label file", named.name, id,
             files.back().string(), earlier_id);
      }
    }
  }
}

void LabelImage::name(std::span<ClassInfo> others) const {
  for (ClassInfo& info : others) {
    const auto found = classes.find(info.id);
    if (found == classes.end()) continue;
    if (!found->second.name.empty()) info.name = found->second.name;
    info.colour = found->second.colour.value_or(info.colour);
  }
}

}  // namespace sclpp::io
