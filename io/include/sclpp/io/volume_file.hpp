#pragma once

#include <array>
#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sclpp/element_type.hpp"
#include "sclpp/volume.hpp"

namespace sclpp::io {

struct ReadOptions {
  /// Given together, `shape` and `type` make the file raw: little-endian voxels and nothing else.
  std::optional<Shape> shape;
  std::optional<ElementType> type;
  /// Millimetres along each stored axis. Replaces the file's spacing and keeps its orientation.
  std::optional<std::array<double, 3>> spacing;
  int threads = 0;
};

/// A file's array, of any rank. A value is `stored * slope + intercept`.
struct ArrayFile {
  /// "NIfTI-1", "NIfTI-2", "Analyze", "NRRD", "MetaImage", "DICOM", "NPY" or "raw".
  std::string format;
  /// In the file's order. The first axis varies fastest in memory.
  std::vector<std::size_t> shape;
  ElementType type = ElementType::u8;
  std::shared_ptr<const void> values;
  double slope = 1;
  double intercept = 0;
  /// Describes the first three axes that are not colours or components.
  Geometry geometry;
  Modality modality = Modality::unknown;
  /// The axis that holds colours or the components of a vector, if there is one.
  std::optional<std::size_t> component_axis;
  /// Where the header says that the values lie. None for DICOM.
  std::vector<std::filesystem::path> data_files{};
};

/// Reads a NIfTI, NRRD, MetaImage, NPY, raw or DICOM file, or a folder with one DICOM series. The values are
/// held once, in their stored type. Throws Error, naming the file and the cause, if it is cut off or damaged.
ArrayFile read_array(const std::filesystem::path& path, const ReadOptions& options = {});

/// As read_array(), for one value a voxel on at most three axes. A single slice gets depth 1, and each
/// spacing must be from a picometre to a kilometre. `data_files` gets ArrayFile's.
Volume read_volume(const std::filesystem::path& path, const ReadOptions& options = {},
                   std::vector<std::filesystem::path>* data_files = nullptr);

/// Whether the name is that of a folder, or of a format that starts with a header, so not of raw voxels.
bool has_volume_header(const std::filesystem::path& path);

/// Writes .nii, .nii.gz or .nrrd. The bytes do not depend on `threads`. A failure leaves `path` as it was.
void write_volume(const std::filesystem::path& path, const Volume& volume, int threads = 0);

/// As write_volume(), storing the ids in the smallest integer type that holds them all. The extra memory does
/// not grow with the volume.
void write_labels(const std::filesystem::path& path, const LabelVolume& labels, int threads = 0);

/// Throws if a volume could not be written to `path`, so that a job can fail before its work.
void check_volume_output(const std::filesystem::path& path);

}  // namespace sclpp::io
