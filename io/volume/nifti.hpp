#pragma once

#include <nifti2_io.h>

#include <array>

#include "sclpp/volume.hpp"

namespace sclpp::io {

/// In the order of ElementType.
inline constexpr std::array<int, 10> nifti_datatypes{DT_UINT8, DT_INT8,   DT_UINT16, DT_INT16,   DT_UINT32,
                                                     DT_INT32, DT_UINT64, DT_INT64,  DT_FLOAT32, DT_FLOAT64};

/// What a Geometry keeps as its `source_header`.
struct NiftiSource {
  /// Only the fields of copy_geometry() are set.
  nifti_2_header header{};
  /// What they were read as. If the Geometry no longer agrees, they are out of date.
  decltype(Geometry::affine) affine{};
  bool oriented = false;
};

/// Copies the qform, the sform, the spacing and the units between headers of either version.
template <class From, class To>
void copy_geometry(const From& from, To& to) {
  to.xyzt_units = static_cast<unsigned char>(from.xyzt_units);
  to.qform_code = from.qform_code;
  to.sform_code = from.sform_code;
  to.quatern_b = from.quatern_b;
  to.quatern_c = from.quatern_c;
  to.quatern_d = from.quatern_d;
  to.qoffset_x = from.qoffset_x;
  to.qoffset_y = from.qoffset_y;
  to.qoffset_z = from.qoffset_z;
  for (int index = 0; index < 4; ++index) {
    to.pixdim[index] = from.pixdim[index];
    to.srow_x[index] = from.srow_x[index];
    to.srow_y[index] = from.srow_y[index];
    to.srow_z[index] = from.srow_z[index];
  }
}

}  // namespace sclpp::io
