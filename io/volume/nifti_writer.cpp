#include <algorithm>
#include <cstring>
#include <limits>

#include "bytes/gzip_writer.hpp"
#include "sclpp/host_memory.hpp"
#include "volume/formats.hpp"
#include "volume/nifti.hpp"

namespace sclpp::io {
namespace {

nifti_2_header geometry_fields(const Geometry& geometry) {
  const auto* source = std::any_cast<NiftiSource>(&geometry.source_header);
  if (source != nullptr && source->affine == geometry.affine && source->oriented == geometry.oriented) {
    return source->header;
  }

  nifti_2_header header{};
  nifti_dmat44 matrix{};
  for (int column = 0; column < 4; ++column) {
    header.srow_x[column] = matrix.m[0][column] = geometry.affine[0][column];
    header.srow_y[column] = matrix.m[1][column] = geometry.affine[1][column];
    header.srow_z[column] = matrix.m[2][column] = geometry.affine[2][column];
  }
  // The header is packed, so its fields cannot be written through pointers.
  std::array<double, 10> form{};
  auto& [b, c, d, x, y, z, width, height, depth, handedness] = form;
  nifti_dmat44_to_quatern(matrix, &b, &c, &d, &x, &y, &z, &width, &height, &depth, &handedness);
  header.quatern_b = b;
  header.quatern_c = c;
  header.quatern_d = d;
  header.qoffset_x = x;
  header.qoffset_y = y;
  header.qoffset_z = z;
  header.pixdim[0] = handedness;
  header.pixdim[1] = width;
  header.pixdim[2] = height;
  header.pixdim[3] = depth;
  header.qform_code = header.sform_code = geometry.oriented ? NIFTI_XFORM_SCANNER_ANAT : NIFTI_XFORM_UNKNOWN;
  header.xyzt_units = NIFTI_UNITS_MM;
  return header;
}

/// The header, and the zeros that say that no extension follows it.
template <class Header>
std::string header_bytes(const OutputVolume& volume, const char* signature) {
  std::string bytes(sizeof(Header) + sizeof(nifti1_extender), '\0');
  Header header{};
  header.sizeof_hdr = sizeof header;
  std::memcpy(header.magic, signature, sizeof header.magic);
  header.dim[0] = 3;
  for (std::size_t axis = 1; axis <= 7; ++axis) {
    header.dim[axis] = axis <= 3 ? volume.shape[axis - 1] : 1;
    header.pixdim[axis] = 1;
  }
  header.datatype = nifti_datatypes[static_cast<std::size_t>(volume.type)];
  header.bitpix = 8 * size_of(volume.type);
  header.vox_offset = bytes.size();
  header.scl_slope = volume.slope;
  header.scl_inter = volume.intercept;
  header.intent_code = volume.is_labels ? NIFTI_INTENT_LABEL : NIFTI_INTENT_NONE;
  copy_geometry(geometry_fields(volume.geometry), header);
  std::memcpy(bytes.data(), &header, sizeof header);
  return bytes;
}

}  // namespace

void write_nifti(OutputFile& file, const OutputVolume& volume, bool compressed, int threads) {
  const std::size_t longest = *std::max_element(volume.shape.begin(), volume.shape.end());
  const std::string header = longest <= std::numeric_limits<std::int16_t>::max()
                                 ? header_bytes<nifti_1_header>(volume, "n+1")
                                 : header_bytes<nifti_2_header>(volume, "n+2\0\r\n\032\n");
  if (compressed) return write_gzip(file, header, volume.voxels, threads);

  file.write(header);
  const auto scratch = allocate_host_bytes(Payload::piece_bytes);
  for (std::size_t index = 0; index < volume.voxels.piece_count(); ++index) {
    file.write(volume.voxels.piece(index, scratch.get()));
  }
}

}  // namespace sclpp::io
