#pragma once

#include <bit>
#include <cstring>

#include "math/bit_plane.h"

namespace sclpp::openmp {

using math::i16, math::i32, math::Plane, math::u16, math::u32, math::u64, math::u8;

/// From 32 bytes a word, each 0 or 1.
[[gnu::always_inline]] inline void pack_bits(const u8* flags, u32 words, u32* bits) {
  static_assert(std::endian::native == std::endian::little);
  for (u32 word = 0; word < words; ++word) {
    u32 packed = 0;
    for (u32 byte = 0; byte < 4; ++byte, flags += 8) {
      u64 eight = 0;
      std::memcpy(&eight, flags, 8);
      packed |= static_cast<u32>(eight * 0x0102040810204080 >> 56) << 8 * byte;
    }
    bits[word] = packed;
  }
}

/// Calls `visit(x)` for each set bit of a row, from the left.
template <class Visit>
[[gnu::always_inline]] inline void for_each_bit(const u32* bits, u32 words, Visit visit) {
  for (u32 word = 0; word < words; ++word) {
    for (u32 left = bits[word]; left != 0; left &= left - 1) visit(word * 32 + __builtin_ctz(left));
  }
}

}  // namespace sclpp::openmp
