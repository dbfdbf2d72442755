#include "nuclei/region_file.hpp"

#include <cmath>
#include <fstream>
#include <nlohmann/json.hpp>

#include "bytes/text.hpp"
#include "sclpp/io/slide_list.hpp"

namespace sclpp::io {
namespace {

using nlohmann::json;

constexpr std::string_view separators = ",; ";
constexpr double farthest = 1e12;

void add_polygon(Region& region, const json& coordinates) {
  std::vector<Ring> rings;
  for (const json& points : coordinates) {
    Ring& ring = rings.emplace_back();
    for (const json& point : points) {
      ring.push_back({point.at(0).get<double>(), point.at(1).get<double>()});
      if (std::max(std::abs(ring.back().x), std::abs(ring.back().y)) > farthest)
        fail("a point lies beyond {:g}", farthest);
    }
    if (ring.size() < 3) fail("a ring has fewer than three points");
  }
  region.add_polygon(rings);
}

/// QuPath writes a collection, a list of features or a single one. Points and lines enclose nothing.
void add_shapes(Region& region, const json& node, int depth) {
  if (depth > 16) fail("its collections are nested too deeply");
  if (node.is_array()) {
    for (const json& item : node) add_shapes(region, item, depth + 1);
  }
  if (!node.is_object()) return;
  const std::string type = node.value("type", "");
  if (type == "Polygon") add_polygon(region, node.at("coordinates"));
  if (type == "MultiPolygon") {
    for (const json& polygon : node.at("coordinates")) add_polygon(region, polygon);
  }
  for (const char* key : {"features", "geometry", "geometries"}) {
    if (node.contains(key)) add_shapes(region, node[key], depth + 1);
  }
}

Region read_geojson(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file || std::filesystem::is_directory(path))
    fail("{}: cannot open this region; give a GeoJSON file, or X,Y,WIDTH,HEIGHT", path);
  Region region;
  try {
    add_shapes(region, json::parse(file, nullptr, true, true), 0);
  } catch (const std::exception& error) {
    fail("{}: cannot read it as GeoJSON in UTF-8: {}", path, error.what());
  }
  if (!(region.bounds().left < region.bounds().right)) fail("{}: it holds no polygon", path);
  return region;
}

}  // namespace

bool is_rectangle(std::string_view text) {
  return text.find_first_not_of("0123456789+-.,; ") == std::string_view::npos;
}

Region read_region(const std::string& text) {
  if (!is_rectangle(text)) return read_geojson(text);
  const std::vector<double> numbers = parse_numbers<double>(text, separators, "the region");
  if (numbers.size() != 4 || !(numbers[2] > 0 && numbers[3] > 0)) {
    fail("the region \"{}\" is not X,Y,WIDTH,HEIGHT with a width and height above 0", text);
  }
  return Region::rectangle(numbers[0], numbers[1], numbers[2], numbers[3]);
}

}  // namespace sclpp::io
