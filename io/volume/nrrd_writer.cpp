#include <fmt/format.h>

#include "bytes/gzip_writer.hpp"
#include "volume/formats.hpp"
#include "volume/geometry.hpp"

namespace sclpp::io {
namespace {

std::string_view type_name(ElementType type) {
  if (type == ElementType::f32) return "float";
  return type == ElementType::f64 ? "double" : name_of(type);
}

std::string geometry_fields(const Geometry& geometry) {
  if (!geometry.oriented) return fmt::format("spacings: {}\n", fmt::join(geometry.spacing(), " "));
  const auto in_lps = [&](int column) {
    Vector vector{};
    // Adding 0 turns -0 into 0.
    for (int row = 0; row < 3; ++row) vector[row] = geometry.affine[row][column] * lps_signs[row] + 0.0;
    return fmt::format("({})", fmt::join(vector, ","));
  };
  return fmt::format("space: left-posterior-superior\nspace directions: {} {} {}\nspace origin: {}\n",
                     in_lps(0), in_lps(1), in_lps(2), in_lps(3));
}

}  // namespace

void write_nrrd(OutputFile& file, const OutputVolume& volume, int threads) {
  file.write(fmt::format(
      "NRRD0004\ntype: {}\ndimension: 3\nsizes: {}\n{}kinds: domain domain domain\nendian: little\n"
      "encoding: gzip\n\n",
      type_name(volume.type), fmt::join(volume.shape, " "), geometry_fields(volume.geometry)));
  write_gzip(file, "", volume.voxels, threads);
}

}  // namespace sclpp::io
