#include "image_info.hpp"

#include <fmt/format.h>

#include "sclpp/io/image_file.hpp"
#include "sclpp/io/slide_file.hpp"

namespace sclpp::cli {
namespace {

using Rows = std::vector<std::vector<std::string>>;

/// Whole numbers print without a point.
Json number(double value) {
  return value == std::trunc(value) && std::abs(value) < 0x1p63 ? Json(static_cast<std::int64_t>(value))
                                                                : Json(value);
}

/// The shape is NumPy's: rows, columns and, unless the image is grey, channels.
Report describe_pixels(const std::string& format, const ImageLayout& layout, std::optional<double> microns,
                       Rows& rows) {
  Json shape{layout.height, layout.width};
  if (layout.channels > 1) shape.push_back(layout.channels);
  rows = {{"format", format},
          {"size", fmt::format("{} wide, {} high", layout.width, layout.height)},
          {"channels", std::to_string(layout.channels)},
          {"type", std::string(name_of(layout.type))},
          {"pixel size", microns ? fmt::format("{:.6g} µm", *microns) : "not given"}};
  return {{{"format", format},
           {"shape", shape},
           {"width", layout.width},
           {"height", layout.height},
           {"channels", layout.channels},
           {"type", name_of(layout.type)},
           {"mpp", microns ? Json(*microns) : Json()}},
          {}};
}

}  // namespace

Rows add_statistics(Json& json, const Statistics& statistics, std::size_t count) {
  json["min"] = number(statistics.min);
  json["max"] = number(statistics.max);
  json["sum"] = number(statistics.sum);
  json["not_finite"] = count - statistics.count;
  Rows rows;
  for (const char* key : {"min", "max", "sum"}) rows.push_back({key, json[key].dump()});
  if (statistics.count < count) rows.push_back({"not finite", std::to_string(count - statistics.count)});
  return rows;
}

Report describe_image(const Path& file, int threads) {
  const Image image = io::read_image(file, {.threads = threads});
  Rows rows;
  Report report = describe_pixels("image", image, image.microns_per_pixel, rows);
  const std::size_t count = image.width * image.height * image.channels;
  std::ranges::copy(
      add_statistics(report.json, statistics_of(image.pixels.get(), image.type, count, threads), count),
      std::back_inserter(rows));
  report.text = format_table(rows, 2);
  return report;
}

Report describe_slide(const Path& file, bool header_only, int threads) {
  const auto slide = io::open_slide(file, threads);
  const SlideDescription& about = slide->description();
  const auto layout = ImageLayout::packed(about.width, about.height, 3);
  Rows rows;
  Report report = describe_pixels(about.vendor + " slide", layout, about.microns_per_pixel, rows);
  report.json["levels"] = about.levels;
  report.json["tile"] = {about.tile_width, about.tile_height};
  report.json["bounds_offset"] = {about.bounds_x, about.bounds_y};
  rows.push_back({"levels", std::to_string(about.levels)});
  rows.push_back({"tiles", fmt::format("{} x {}", about.tile_width, about.tile_height)});
  rows.push_back({"bounds offset", fmt::format("{}, {}", about.bounds_x, about.bounds_y)});
  if (!header_only) {
    const Statistics statistics = statistics_of(*slide, threads, progress_bar("decoding"));
    std::ranges::copy(add_statistics(report.json, statistics, layout.bytes()), std::back_inserter(rows));
  }
  report.text = format_table(rows, 2);
  return report;
}

}  // namespace sclpp::cli
