#include <algorithm>
#include <cmath>

#include "bytes/text.hpp"
#include "volume/formats.hpp"
#include "volume/stored_values.hpp"

namespace sclpp::io {
namespace {

namespace fs = std::filesystem;

struct Reader {
  std::string_view extensions;
  ArrayFile (*read)(const fs::path&, int threads);
};

constexpr std::array readers{Reader{".nii .nii.gz .hdr .hdr.gz .img .img.gz", read_nifti},
                             Reader{".nrrd .nhdr", read_nrrd}, Reader{".mha .mhd", read_metaimage},
                             Reader{".npy", read_npy}};

ArrayFile read_raw(const fs::path& path, const Shape& shape, ElementType type, int threads) {
  ArrayFile array;
  array.format = "raw";
  array.shape.assign(shape.begin(), shape.end());
  array.type = type;
  // With no header to agree with, a longer file means a wrong shape or type just as a shorter one does.
  const std::size_t expected = byte_count(shape, type);
  if (const std::size_t found = InputFile(path).size(); found != expected) {
    fail("expected {} bytes for {} {} voxels, found {}", expected, shape_text(shape), name_of(type), found);
  }
  read_values(array, path, {.parts = {{path}}}, threads);
  return array;
}

ArrayFile read_any_format(const fs::path& path, const ReadOptions& options) {
  if (options.shape && options.type) return read_raw(path, *options.shape, *options.type, options.threads);
  if (options.shape || options.type) fail("raw voxels need both a shape and a type");
  if (!fs::exists(path)) fail("no such file or folder");
  if (fs::is_directory(path)) return read_dicom(path, options.threads);
  for (const Reader& reader : readers) {
    for (const std::string_view extension : split(reader.extensions, " ")) {
      if (has_extension(path, extension)) return reader.read(path, options.threads);
    }
  }
  // DICOM files often have no extension.
  return read_dicom(path, options.threads);
}

void set_spacing(Geometry& geometry, const std::array<double, 3>& spacing) {
  const auto old = geometry.spacing();
  for (int axis = 0; axis < 3; ++axis) {
    if (!(std::isfinite(spacing[axis]) && spacing[axis] > 0)) {
      fail("a spacing must be a positive number of millimetres, not {}", spacing[axis]);
    }
    for (auto& row : geometry.affine) row[axis] = row[axis] / old[axis] * spacing[axis];
  }
}

Shape volume_shape(const ArrayFile& array) {
  std::vector<std::size_t> axes = array.shape;
  if (array.component_axis) {
    const std::size_t components = axes[*array.component_axis];
    if (components > 1) {
      fail("the shape {} has {} colours or components a voxel, but a volume has one value",
           shape_text(array.shape), components);
    }
    axes.erase(axes.begin() + *array.component_axis);
  }
  while (axes.size() > 3 && axes.back() == 1) axes.pop_back();
  if (axes.size() > 3) {
    fail("the shape {} has {} axes, but a volume has 3; save one time point or channel on its own",
         shape_text(array.shape), axes.size());
  }
  axes.resize(3, 1);
  return {axes[0], axes[1], axes[2]};
}

}  // namespace

ArrayFile read_array(const fs::path& path, const ReadOptions& options) {
  return naming_file(path, [&] {
    try {
      ArrayFile array = read_any_format(path, options);
      if (options.spacing) set_spacing(array.geometry, *options.spacing);
      return array;
    } catch (const fs::filesystem_error& error) {
      fail("cannot read: {}", error.code().message());
    }
  });
}

bool has_volume_header(const fs::path& path) {
  const auto ends_name = [&](std::string_view extension) { return has_extension(path, extension); };
  if (ends_name(".img")) return false;
  return fs::is_directory(path) || ends_name(".dcm") ||
         std::ranges::any_of(readers, [&](const Reader& reader) {
           return std::ranges::any_of(split(reader.extensions, " "), ends_name);
         });
}

Volume read_volume(const fs::path& path, const ReadOptions& options, std::vector<fs::path>* data_files) {
  const ArrayFile array = read_array(path, options);
  if (data_files != nullptr) *data_files = array.data_files;
  for (const double spacing : array.geometry.spacing()) {
    if (!(spacing >= 1e-9 && spacing <= 1e6))
      fail("{}: a spacing of {:.6g} mm is outside the limits of 1e-9 and 1e6; give another", path.string(),
           spacing);
  }
  const Shape shape = naming_file(path, [&] { return volume_shape(array); });
  return {shape, array.type, array.values, array.slope, array.intercept, array.geometry, array.modality};
}

}  // namespace sclpp::io
