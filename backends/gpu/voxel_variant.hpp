#pragma once

#include <string_view>

#include "sclpp/element_type.hpp"

namespace sclpp::gpu {

/// The variant of a kernel that is generic in its Voxel, for a type that is_voxel_type().
constexpr std::string_view voxel_variant(ElementType type) {
  switch (type) {
    case ElementType::u8:
      return "-DVoxel=u8";
    case ElementType::i8:
      return "-DVoxel=i8";
    case ElementType::u16:
      return "-DVoxel=u16";
    case ElementType::i16:
      return "-DVoxel=i16";
    default:
      return "-DVoxel=f32";
  }
}

}  // namespace sclpp::gpu
