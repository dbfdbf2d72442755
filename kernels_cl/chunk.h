// Bytes at any offset of an array, moved as whole words.
#ifndef SCLPP_CHUNK_H
#define SCLPP_CHUNK_H

#include "kernel.h"

/// The four bytes that start `skipped` (0 to 4) bytes into `low` and go on into `high`.
MATH_FUNCTION u32 bytes_across(u32 low, u32 high, u32 skipped) {
  return (u32)(((u64)high << 32 | low) >> (8 * skipped));
}

/// Stores the first `count` of 16 bytes.
MATH_FUNCTION void store_chunk(GLOBAL u8* array, u64 offset, const u32* words, u32 count) {
  GLOBAL u8* bytes = array + offset;
  if (count >= 16 && offset % 16 == 0) {
    const u32x4 chunk = {words[0], words[1], words[2], words[3]};
    *(GLOBAL u32x4*)bytes = chunk;
  } else if (count >= 16) {
    const u32 head = (0 - (u32)offset) % 4;
    GLOBAL u32* whole = (GLOBAL u32*)(bytes + head);
    UNROLL for (u32 word = 0; word < 3; ++word) whole[word] =
        bytes_across(words[word], words[word + 1], head);
    if (head == 0) {
      whole[3] = words[3];
      return;
    }
    UNROLL for (u32 byte = 0; byte < 4; ++byte) {
      bytes[byte < head ? byte : 12 + byte] = (u8)((byte < head ? words[0] : words[3]) >> (8 * byte));
    }
  } else {
    u64 rest = (u64)words[1] << 32 | words[0];
    for (u32 byte = 0; byte < count; ++byte) {
      bytes[byte] = (u8)rest;
      rest = byte == 7 ? (u64)words[3] << 32 | words[2] : rest >> 8;
    }
  }
}

#endif
