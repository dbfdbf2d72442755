// Cubes that are plain arrays: NPY and MAT.
#include <algorithm>

#include "bytes/npy_header.hpp"
#include "cube/stored_cube.hpp"
#include "sclpp/io/mat_file.hpp"
#include "volume/stored_values.hpp"

namespace sclpp::io {
namespace {

/// Each strip of a compressed variable may decompress all of it, so one of up to this many values is read
/// once.
constexpr std::size_t most_held_values = std::size_t{1} << 28;

CubeShape shape_of(const std::vector<std::size_t>& axes) {
  if (axes.size() != 2 && axes.size() != 3)
    fail("the array has the shape {}, not lines x samples x bands", shape_text(axes));
  return {axes[0], axes[1], axes.size() == 3 ? axes[2] : 1};
}

}  // namespace

StoredCube open_npy_cube(const std::filesystem::path& path) {
  const auto file = std::make_shared<InputFile>(path);
  const NpyHeader header = read_npy_header(*file);
  StoredCube cube{"NPY", shape_of(header.shape), header.type};
  cube.hold({.shape = cube.shape,
             .interleave = header.fortran_order ? Interleave::columns : Interleave::bip,
             .file = file,
             .offset = header.offset,
             .big_endian = header.big_endian});
  return cube;
}

StoredCube open_mat_cube(const std::filesystem::path& path, std::size_t axes,
                         const CubeReadOptions& options) {
  MatFile file(path);
  const auto is_numbers = [](const MatVariable& found) { return found.kind == MatVariable::Kind::numbers; };
  const bool is_plain = !options.variable.empty() || std::ranges::count_if(file.variables(), is_numbers) == 1;
  const MatVariable& variable = file.choose(
      options.variable, axes == 3 ? "cube" : "label image", options.variable_option, [&](const auto& found) {
        // A vector beside an image is its wavelengths, or the like.
        return is_numbers(found) &&
               (is_plain || (found.shape.size() == axes && found.shape[0] > 1 && found.shape[1] > 1) ||
                (axes == 3 && found.shape.size() == 3));
      });
  const CubeShape shape = shape_of(variable.shape);
  const bool in_strips = file.is_hdf5() && shape.values() > most_held_values;
  const ArrayFile array = in_strips ? file.rows(variable, 0, 1) : file.numbers(variable);
  StoredCube cube{array.format, shape, array.type};
  if (!in_strips) {
    cube.hold({.shape = shape, .interleave = Interleave::columns, .memory = array.values});
    return cube;
  }
  cube.fetch = [path, variable, shape](std::size_t first, std::size_t count) {
    return StoredLines{{count, shape.samples, shape.bands},
                       Interleave::columns,
                       first,
                       MatFile(path).rows(variable, first, count).values};
  };
  return cube;
}

}  // namespace sclpp::io
