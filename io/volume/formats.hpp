#pragma once

#include <filesystem>

#include "bytes/payload.hpp"
#include "sclpp/io/output_file.hpp"
#include "sclpp/io/volume_file.hpp"

namespace sclpp::io {

// A reader's errors give the cause, and read_array() adds the file's name.
ArrayFile read_nifti(const std::filesystem::path& path, int threads);
ArrayFile read_nrrd(const std::filesystem::path& path, int threads);
ArrayFile read_metaimage(const std::filesystem::path& path, int threads);
ArrayFile read_npy(const std::filesystem::path& path, int threads);
ArrayFile read_dicom(const std::filesystem::path& path, int threads);

/// Whether the file has the signature of DICOM or one of its extensions.
bool claims_to_be_dicom(const std::filesystem::path& path);

/// A volume on its way to a file.
struct OutputVolume {
  Shape shape{};
  ElementType type = ElementType::u8;
  double slope = 1;
  double intercept = 0;
  Geometry geometry;
  bool is_labels = false;
  Payload voxels;
};

void write_nifti(OutputFile& file, const OutputVolume& volume, bool compressed, int threads);
/// NRRD has no slope or intercept: the caller applies them.
void write_nrrd(OutputFile& file, const OutputVolume& volume, int threads);

}  // namespace sclpp::io
