// ITK's NrrdIO parses the header. Binary voxels are streamed here, which is faster and verifies the checksum.
#include <NrrdIO.h>
#include <fmt/format.h>

#include <algorithm>
#include <clocale>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <map>
#include <mutex>

#include "bytes/text.hpp"
#include "volume/formats.hpp"
#include "volume/geometry.hpp"
#include "volume/stored_values.hpp"

namespace sclpp::io {
namespace {

namespace fs = std::filesystem;

/// In the order of ElementType.
constexpr std::array<int, 10> nrrd_types{nrrdTypeUChar, nrrdTypeChar,  nrrdTypeUShort, nrrdTypeShort,
                                         nrrdTypeUInt,  nrrdTypeInt,   nrrdTypeULLong, nrrdTypeLLong,
                                         nrrdTypeFloat, nrrdTypeDouble};

struct LoadedNrrd {
  std::shared_ptr<Nrrd> nrrd{nrrdNew(), nrrdNuke};
  std::shared_ptr<NrrdIoState> state{nrrdIoStateNew(), nrrdIoStateNix};
};

/// NrrdIO reports a line for each level of its call stack, as "[nrrd] function: text". The last two say most.
std::string cause_in(std::string_view report) {
  const auto lines = split(report, "\n");
  std::string cause;
  for (const std::string_view line : std::span(lines).last(std::min<std::size_t>(2, lines.size()))) {
    cause += fmt::format("{}{}", cause.empty() ? "" : ": ", trim(line.substr(line.find(':') + 1)));
  }
  return cause;
}

/// A detached header is often typed by hand. NrrdIO refuses spaces at the end of a line, and ignores a last
/// line that has no line break, so it is given a tidied copy.
int load_detached(const fs::path& path, const LoadedNrrd& loaded) {
  const InputFile file(path);
  const std::string typed = file.read_up_to(0, file.size());
  std::string tidy = fmt::format("{}\n", fmt::join(split(typed, "\r\n"), "\n"));
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> stream(fmemopen(tidy.data(), tidy.size(), "r"),
                                                               std::fclose);
  loaded.state->path = airStrdup((fs::path(".") / path).parent_path().c_str());
  return nrrdRead(loaded.nrrd.get(), stream.get(), loaded.state.get());
}

/// NrrdIO trusts a pattern of numbered files: it overruns a buffer, or counts through billions of them.
void check_numbered_files(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  const bool detached = has_extension(path, ".nhdr");
  for (std::string line; std::getline(file, line, '\n') && (detached || (!line.empty() && line != "\r"));) {
    for (const std::string_view field : split(line, "\r")) {
      const std::string key = lower_case(field.substr(0, field.find(':')));
      if ((key != "data file" && key != "datafile") || field.find('%') == std::string_view::npos) continue;
      const auto words = split(field.substr(key.size() + 1), " \t");
      if (words.size() < 4 || words[1].find_first_of("+-0123456789") != 0) continue;
      const auto number = [&](std::size_t index) { return parse_numbers<int>(words[index], " ", key).at(0); };
      numbered_files(path.parent_path(), std::string(words[0]), number(1), number(2), number(3));
    }
  }
}

LoadedNrrd load(const fs::path& path, bool with_values) {
  // NrrdIO keeps its errors in a global, and parses numbers in the current locale.
  static std::mutex mutex;
  static const locale_t plain_locale = newlocale(LC_ALL_MASK, "C", nullptr);
  const std::scoped_lock lock(mutex);
  LoadedNrrd loaded;
  loaded.state->skipData = !with_values;
  nrrdStateVerboseIO = 0;
  const std::unique_ptr<std::remove_pointer_t<locale_t>, decltype(&uselocale)> restore(
      uselocale(plain_locale), uselocale);
  const int status = has_extension(path, ".nhdr")
                         ? load_detached(path, loaded)
                         : nrrdLoad(loaded.nrrd.get(), path.c_str(), loaded.state.get());
  if (status == 0) return loaded;

  const std::unique_ptr<char, decltype(&std::free)> report(biffGetDone(NRRD), std::free);
  const std::string cause = cause_in(report.get());
  // The header is whole but the data is short, which read_values() reports with both sizes.
  if (!with_values && loaded.state->byteSkip == -1 && cause.find("SEEK_END") != std::string::npos)
    return loaded;
  fail("cut off or invalid NRRD: {}", cause);
}

bool has_direction(const NrrdAxisInfo& axis) {
  return std::isfinite(axis.spaceDirection[0]);
}

std::optional<std::size_t> find_component_axis(const Nrrd& nrrd) {
  for (std::size_t index = 0; index < nrrd.dim; ++index) {
    const NrrdAxisInfo& axis = nrrd.axis[index];
    if (axis.kind != nrrdKindUnknown && nrrdKindIsDomain(axis.kind) == 0) return index;
  }
  const NrrdAxisInfo& first = nrrd.axis[0];
  if (first.kind != nrrdKindUnknown || has_direction(first) || std::isfinite(first.spacing)) return {};
  // Early files name no kinds. A picture's colours are then a first axis of 3 or 4 bytes without a spacing.
  const bool is_picture = nrrd.dim == 3 && nrrd.type == nrrdTypeUChar && (first.size == 3 || first.size == 4);
  if (is_picture || (nrrd.dim > 1 && has_direction(nrrd.axis[1]))) return 0;
  return {};
}

/// A unit that is absent or not a length counts as a millimetre.
double millimetres_per(const char* unit) {
  static const std::map<std::string, double> units{
      {"m", 1000},          {"meter", 1000},   {"cm", 10},         {"centimeter", 10},
      {"um", 1e-3},         {"\u00b5m", 1e-3}, {"\u03bcm", 1e-3},  {"micron", 1e-3},
      {"micrometer", 1e-3}, {"nm", 1e-6},      {"nanometer", 1e-6}};
  std::string name = lower_case(unit == nullptr ? "" : unit);
  if (name.size() > 2 && name.ends_with('s')) name.pop_back();
  if (name.ends_with("metre")) name.replace(name.size() - 2, 2, "er");
  const auto found = units.find(name);
  return found == units.end() ? 1 : found->second;
}

/// A space that names no anatomical directions is LPS, as it is to ITK.
Vector signs_to_ras(int space) {
  if (space == nrrdSpaceRightAnteriorSuperior || space == nrrdSpaceRightAnteriorSuperiorTime)
    return {1, 1, 1};
  if (space == nrrdSpaceLeftAnteriorSuperior || space == nrrdSpaceLeftAnteriorSuperiorTime) return {-1, 1, 1};
  return lps_signs;
}

Geometry geometry_of(const Nrrd& nrrd, std::optional<std::size_t> component_axis) {
  const auto to_vector = [&](const double* coordinates) {
    Vector vector{};
    if (std::isfinite(coordinates[0])) std::copy_n(coordinates, std::min(nrrd.spaceDim, 3U), vector.begin());
    return vector;
  };
  std::vector<Vector> steps;
  Vector spacing{1, 1, 1};
  for (std::size_t index = 0, spatial = 0; index < nrrd.dim && spatial < 3; ++index) {
    if (index == component_axis) continue;
    const NrrdAxisInfo& axis = nrrd.axis[index];
    if (has_direction(axis) && steps.size() == spatial) steps.push_back(to_vector(axis.spaceDirection));
    const double gaps = static_cast<double>(axis.size) - (axis.center == nrrdCenterNode ? 1 : 0);
    spacing[spatial++] = (std::isfinite(axis.spacing) ? axis.spacing : (axis.max - axis.min) / gaps) *
                         millimetres_per(axis.units);
  }
  if (steps.size() < 2) return unoriented_geometry(spacing);
  Vector to_ras = signs_to_ras(nrrd.space);
  for (int axis = 0; axis < 3; ++axis) to_ras[axis] *= millimetres_per(nrrd.spaceUnits[axis]);
  return oriented_geometry(steps, to_vector(nrrd.spaceOrigin), to_ras);
}

/// Where the data starts: past a header, which ends at its first empty line, and then past `lines` lines.
std::size_t data_offset(const fs::path& path, bool has_header, unsigned lines) {
  if (!has_header && lines == 0) return 0;
  std::ifstream file(path, std::ios::binary);
  std::string line;
  while (has_header && std::getline(file, line)) has_header = !line.empty() && line != "\r";
  while (lines > 0 && std::getline(file, line)) --lines;
  if (!file.good()) fail("cut off: {} ends before its values start", path.filename().string());
  return file.tellg();
}

Storage storage_of(const fs::path& path, const NrrdIoState& state) {
  const fs::path folder = path.parent_path();
  std::vector<fs::path> files;
  if (state.dataFNFormat != nullptr) {
    files = numbered_files(folder, state.dataFNFormat, state.dataFNMin, state.dataFNMax, state.dataFNStep);
  }
  for (const char* name : std::span(state.dataFN, state.dataFNArr->len)) files.push_back(folder / name);

  Storage storage;
  if (files.empty()) storage.parts.push_back({path, data_offset(path, true, state.lineSkip)});
  for (const fs::path& file : files)
    storage.parts.push_back({file, data_offset(file, false, state.lineSkip)});
  if (state.encoding == nrrdEncodingGzip) storage.compression = Compression::gzip;
  storage.big_endian = state.endian == airEndianBig;
  storage.at_end = state.byteSkip == -1;
  if (state.byteSkip < -1) fail("a byte skip of {} is not supported", state.byteSkip);
  storage.skip = std::max(state.byteSkip, 0L);
  return storage;
}

void read_text_values(ArrayFile& array, const fs::path& path, const Storage& storage) {
  const std::size_t count = byte_count(array.shape, array.type) / size_of(array.type);
  std::size_t characters = 0;
  for (const Storage::Part& part : storage.parts) characters += fs::file_size(part.path) - part.offset;
  if (characters < count) fail("cut off: expected {} values, found {} characters", count, characters);
  const std::shared_ptr<Nrrd> nrrd = load(path, true).nrrd;
  array.values = std::shared_ptr<const void>(nrrd, nrrd->data);
}

}  // namespace

ArrayFile read_nrrd(const fs::path& path, int threads) {
  if (InputFile(path).read_up_to(0, 4) != "NRRD") fail("not an NRRD file");
  check_numbered_files(path);
  const LoadedNrrd header = load(path, false);
  const Nrrd& nrrd = *header.nrrd;

  ArrayFile array;
  array.format = "NRRD";
  for (const NrrdAxisInfo& axis : std::span(nrrd.axis, nrrd.dim)) array.shape.push_back(axis.size);
  const auto* known = std::find(nrrd_types.begin(), nrrd_types.end(), nrrd.type);
  if (known == nrrd_types.end()) fail("the type block is not supported");
  array.type = static_cast<ElementType>(known - nrrd_types.begin());
  array.component_axis = find_component_axis(nrrd);
  array.geometry = geometry_of(nrrd, array.component_axis);

  const Storage storage = storage_of(path, *header.state);
  if (header.state->encoding == nrrdEncodingRaw || header.state->encoding == nrrdEncodingGzip) {
    read_values(array, path, storage, threads);
  } else {
    read_text_values(array, path, storage);
  }
  return array;
}

}  // namespace sclpp::io
