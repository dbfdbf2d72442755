#include "volume_options.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cmath>
#include <utility>

namespace sclpp::cli {

template <class T>
std::vector<T> parse_extents(const std::string& text, std::size_t count) {
  std::vector<T> extents;
  for (std::size_t begin = 0, end = 0; begin <= text.size(); begin = end + 1) {
    end = std::min(text.find_first_of("xX,", begin), text.size());
    T& extent = extents.emplace_back();
    if (std::from_chars(&text[begin], &text[end], extent).ptr != &text[end] || !std::isfinite(extent))
      extent = 0;
  }
  if (extents.size() != count || std::ranges::min(extents) <= 0) {
    throw UsageError(fmt::format("'{}' is not {} numbers above 0, joined by x", text, count));
  }
  return extents;
}

template std::vector<std::size_t> parse_extents(const std::string&, std::size_t);

void VolumeReader::add_options(Command& command, bool reads_labels) {
  const auto parse_shape = [this](const std::string& text) {
    std::ranges::copy(parse_extents<std::size_t>(text, 3), options_.shape.emplace().begin());
  };
  const auto parse_spacing = [this](const std::string& text) {
    std::ranges::copy(parse_extents<double>(text, 3), options_.spacing.emplace().begin());
  };
  Option shape =
      command.parsed("--shape", parse_shape, "Voxels of a raw file, fastest axis first").called("XxYxZ");
  Option type =
      command.choice<ElementType>("--type", options_.type, element_type_names, "Type of a raw file");
  shape.needs(type);
  type.called("uint8|int16|float32|...").needs(shape);
  if (reads_labels) {
    command
        .choice<ElementType>("--label-type", label_type_, element_type_names,
                             "Type of a raw label file, if it differs")
        .called("TYPE")
        .needs(shape);
  }
  command.parsed("--spacing", parse_spacing, "Millimetres between voxels, in place of the file's")
      .called("XxYxZ");
}

io::ReadOptions VolumeReader::options_for(const Path& path, int threads) const {
  io::ReadOptions options = options_;
  options.threads = threads;
  if (io::has_volume_header(path)) {
    options.shape.reset();
    options.type.reset();
  }
  return options;
}

io::ArrayFile VolumeReader::array(const Path& path, int threads) const {
  return io::read_array(path, options_for(path, threads));
}

Volume VolumeReader::scan(const Path& path, int threads) const {
  return io::read_volume(path, options_for(path, threads));
}

Volume VolumeReader::placed_scan(const Path& path, int threads, std::vector<Path>* data_files) const {
  Volume volume = io::read_volume(path, options_for(path, threads), data_files);
  if (!volume.geometry.oriented && !options_.spacing && !std::exchange(told_geometry_, true)) {
    fmt::print(stderr,
               "sclpp: {} gives no orientation; its axes are taken to run to the right, front and head, with "
               "voxels of {:.6g} mm (see --spacing)\n",
               path.string(), fmt::join(volume.geometry.spacing(), "x"));
  }
  return volume;
}

LabelVolume VolumeReader::labels(const Path& path, int threads) const {
  io::ReadOptions options = options_for(path, threads);
  if (options.type && label_type_) options.type = label_type_;
  const Volume volume = io::read_volume(path, options);
  try {
    return to_labels(volume, threads);
  } catch (const Error& error) {
    fail("{}: {}", path.string(), error.what());
  }
}

}  // namespace sclpp::cli
