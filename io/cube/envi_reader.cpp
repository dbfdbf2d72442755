#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "cube/envi_header.hpp"
#include "cube/envi_names.hpp"
#include "cube/stored_cube.hpp"
#include "volume/stored_values.hpp"

namespace sclpp::io {
namespace {

namespace fs = std::filesystem;

ElementType type_of(const EnviHeader& header) {
  const int code = header.number<int>("data type");
  const auto* found = std::ranges::find(envi_type_codes, code);
  if (code < 0 || found == envi_type_codes.end())
    fail("data type {} is not supported; the real types are 1 to 5 and 12 to 15", code);
  return static_cast<ElementType>(found - envi_type_codes.begin());
}

Interleave interleave_of(const EnviHeader& header) {
  constexpr std::array<std::string_view, 3> names{"bsq", "bil", "bip"};
  const auto* found = std::ranges::find(names, lower_case(header.required("interleave")));
  if (found == names.end()) fail("interleave is \"{}\", not bsq, bil or bip", header.text("interleave"));
  return static_cast<Interleave>(found - names.begin());
}

bool is_set(const EnviHeader& header, const std::string& key) {
  const int value = header.number(key, 0);
  if (value != 0 && value != 1) fail("{} is {}, not 0 or 1", key, value);
  return value == 1;
}

std::vector<double> band_values(const EnviHeader& header, const std::string& key, std::size_t bands) {
  std::vector<double> values = header.numbers<double>(key);
  if (!values.empty() && values.size() != bands)
    fail("{} has {} values, but there are {} bands", key, values.size(), bands);
  if (!std::ranges::all_of(values, [](double value) { return std::isfinite(value); }))
    fail("{} has a value that is not finite", key);
  return values;
}

/// In nanometres; none if their unit is no measure of light, as with Index.
std::vector<double> wavelengths_of(const EnviHeader& header, std::size_t bands) {
  struct Unit {
    std::string_view names;
    double nanometres;
    bool is_frequency = false;
  };
  constexpr std::array<Unit, 9> units{{{"nm nanometer nanometre", 1},
                                       {"um µm μm \xB5m micron micrometer micrometre", 1e3},
                                       {"mm millimeter millimetre", 1e6},
                                       {"cm centimeter centimetre", 1e7},
                                       {"m meter metre", 1e9},
                                       {"angstrom", 0.1},
                                       {"wavenumber cm-1 cm^-1 1/cm", 1e7, true},
                                       {"ghz", 299'792'458.0, true},
                                       {"mhz", 299'792'458e3, true}}};
  std::vector<double> values = band_values(header, "wavelength", bands);
  if (values.empty()) return {};
  std::string name = lower_case(header.text("wavelength units"));
  std::erase_if(name,
                [](char letter) { return std::string_view("[]()").find(letter) != std::string_view::npos; });
  if (name.ends_with('s')) name.pop_back();
  // No camera sees light of under 100 nm.
  if (name.empty() || name == "unknown") name = std::ranges::max(values) < 100 ? "um" : "nm";
  for (const Unit& unit : units) {
    if (std::ranges::count(split(unit.names, " "), name) == 0) continue;
    for (double& value : values)
      value = unit.is_frequency ? unit.nanometres / value : unit.nanometres * value;
    if (std::ranges::any_of(values, [](double value) { return std::isinf(value); }))
      fail("wavelength has a value that is infinite in nanometres");
    return values;
  }
  return {};
}

std::map<std::int64_t, NamedClass> classes_of(const EnviHeader& header) {
  std::map<std::int64_t, NamedClass> classes;
  std::string_view names = header.text("class names");
  for (std::int64_t id = 0; !names.empty(); ++id) {
    const std::size_t end = std::min(names.find(','), names.size());
    classes[id].name = fmt::to_string(fmt::join(split(names.substr(0, end), "\n"), " "));
    names.remove_prefix(std::min(end + 1, names.size()));
  }
  const auto lookup = header.numbers<std::uint8_t>("class lookup");
  for (std::int64_t id = 0; id < std::ssize(lookup) / 3; ++id)
    classes[id].colour = Colour{lookup[3 * id], lookup[3 * id + 1], lookup[3 * id + 2]};
  return classes;
}

/// ENVI also keeps headers for files in other formats, and for lists of files. Cameras write many other words
/// here for plain values.
void check_file_type(const EnviHeader& header) {
  const std::string type = lower_case(header.text("file type"));
  for (const std::string_view other :
       {"tiff", "jpeg", "png", "bmp", "hdf", "nitf", "meta file", "virtual mosaic"}) {
    if (type.find(other) != std::string::npos)
      fail("the file type is \"{}\", so the data is not plain values", header.text("file type"));
  }
}

StoredCube describe(const EnviHeader& header) {
  check_file_type(header);
  const CubeShape shape{header.number<std::size_t>("lines"), header.number<std::size_t>("samples"),
                        header.number<std::size_t>("bands")};
  StoredCube cube{"ENVI", shape, type_of(header)};
  for (const char* key : {"major frame offsets", "minor frame offsets"}) {
    if (std::ranges::any_of(header.numbers<int>(key), std::identity())) fail("{} are not supported", key);
  }
  if (!header.text("data ignore value").empty())
    cube.ignored_value = header.number<double>("data ignore value");
  for (const double flag : band_values(header, "bbl", shape.bands)) cube.good_bands.push_back(flag != 0);
  cube.wavelengths = wavelengths_of(header, shape.bands);
  for (const char* key : {"map info", "coordinate system string", "projection info", "geo points"}) {
    if (!header.text(key).empty()) cube.map[key] = header.text(key);
  }
  cube.classes = classes_of(header);
  return cube;
}

StoredCube open_described(const fs::path& header_path, fs::path data, int threads) {
  const EnviHeader header(header_path);
  StoredCube cube = describe(header);
  StoredLines lines{.shape = cube.shape,
                    .interleave = interleave_of(header),
                    .offset = header.number<std::size_t>("header offset", 0),
                    .big_endian = is_set(header, "byte order")};
  ArrayFile array;
  array.shape = {cube.shape.lines, cube.shape.samples, cube.shape.bands};
  array.type = cube.type;
  const std::size_t bytes = byte_count(array.shape, array.type);
  if (data.empty()) data = find_envi_data(header_path, lines.offset + bytes);
  cube.files = {data, header_path};

  const bool compressed = is_set(header, "file compression");
  naming_file(data, [&] {
    if (compressed) {
      read_values(array, data, {.parts = {{data}}, .compression = Compression::gzip, .skip = lines.offset},
                  threads);
      lines.memory = array.values;
    } else {
      lines.file = std::make_shared<InputFile>(data);
      for (const std::size_t times : {2, 4, 8}) {
        if (lines.file->size() == lines.offset + times * bytes)
          fail(
              "it holds exactly {} times the data that the header gives, whose data type or sizes must be "
              "wrong",
              times);
      }
    }
    cube.hold(lines);
  });
  return cube;
}

}  // namespace

StoredCube open_envi(const fs::path& path, int threads) {
  const bool is_header = has_extension(path, ".hdr");
  const std::optional<fs::path> header = is_header ? path : find_envi_header(path);
  if (!header) {
    naming_file(path, [&] { return InputFile(path).size(); });
    fail("{}: there is no ENVI header {}; other cubes are .npy, .mat or .tif", path.string(),
         fs::path(path).replace_extension(".hdr").string());
  }
  return naming_file(*header, [&] { return open_described(*header, is_header ? "" : path, threads); });
}

}  // namespace sclpp::io
