// The 3x3 binomial filter on packed RGB, in the steps by which it is usually taught. The kernel that ships,
// kernels_cl/blur_binomial.cl, is the step after these. Widths are multiples of 4, and groups have at most
// 256 items.
#include "kernel.h"

#if defined(__OPENCL_VERSION__)
#define TEXTURE __read_only image2d_t
__constant sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
#define texel(texture, column, row) read_imageui(texture, nearest, (int2)(column, row)).x
#else
#define TEXTURE cudaTextureObject_t
#define texel(texture, column, row) tex2D<u8>(texture, column, row)
#endif

MATH_FUNCTION u32 before(u32 index) {
  return index == 0 ? 0 : index - 1;
}

/// `line` counts from the row above `y`.
MATH_FUNCTION u64 row_near(u32 y, u32 line, u32 height) {
  return smaller(before(y + line), height - 1);
}

MATH_FUNCTION u32 byte_of(const u32* words, u32 index) {
  return words[index / 4] >> (index % 4 * 8) & 255;
}

/// The sum along a row at byte `index` of `words`.
MATH_FUNCTION u32 sum_across(const u32* words, u32 index) {
  return byte_of(words, index - 3) + 2 * byte_of(words, index) + byte_of(words, index + 3);
}

/// One word of a row. The words just outside it repeat the end pixels.
MATH_FUNCTION u32 word_at(GLOBAL const u32* row, i32 index, u32 count) {
  return index < 0 ? row[0] << 8 : (u32)index >= count ? row[count - 1] >> 8 : row[index];
}

/// 1. A pixel an item: 27 loads of one byte.
KERNEL byte_loads(GLOBAL const u8* RESTRICT source, GLOBAL u8* RESTRICT result, u32 width, u32 height) {
  const u32 x = ITEM_X;
  if (x >= width) return;
  UNROLL for (u32 channel = 0; channel < 3; ++channel) {
    u32 sum = 8;
    UNROLL for (u32 line = 0; line < 3; ++line) {
      GLOBAL const u8* row = source + row_near(GROUP_Y, line, height) * width * 3 + channel;
      sum += (row[3 * before(x)] + 2U * row[3 * x] + row[3 * smaller(x + 1, width - 1)]) << (line & 1);
    }
    result[((u64)GROUP_Y * width + x) * 3 + channel] = (u8)(sum >> 4);
  }
}

#if !defined(__OPENCL_VERSION__) || defined(__IMAGE_SUPPORT__)
/// 2. The same through the texture cache, which also clamps the rows. No texture has three channels, so a
/// texel is one byte.
KERNEL texture_reads(TEXTURE source, GLOBAL u8* RESTRICT result, u32 width, u32 height) {
  const u32 x = ITEM_X;
  if (x >= width || GROUP_Y >= height) return;
  UNROLL for (u32 channel = 0; channel < 3; ++channel) {
    u32 sum = 8;
    UNROLL for (i32 step = -1; step <= 1; ++step) {
      const i32 y = (i32)GROUP_Y + step;
      const u32 left = texel(source, 3 * before(x) + channel, y);
      const u32 right = texel(source, 3 * smaller(x + 1, width - 1) + channel, y);
      sum += (left + 2U * texel(source, 3 * x + channel, y) + right) * (step == 0 ? 2 : 1);
    }
    result[((u64)GROUP_Y * width + x) * 3 + channel] = (u8)(sum >> 4);
  }
}
#endif

/// 3. Four pixels an item, which are three whole words: 15 loads where there were 108.
KERNEL twelve_bytes(GLOBAL const u32* RESTRICT source, GLOBAL u32* RESTRICT result, u32 width, u32 height) {
  const u32 count = width / 4 * 3;
  const u32 first = ITEM_X * 3;
  if (first >= count) return;
  u32 words[3][5];
  UNROLL for (u32 line = 0; line < 3; ++line) {
    GLOBAL const u32* row = source + row_near(GROUP_Y, line, height) * count;
    UNROLL for (i32 word = 0; word < 5; ++word) words[line][word] =
        word_at(row, (i32)first + word - 1, count);
  }
  UNROLL for (u32 word = 0; word < 3; ++word) {
    u32 blurred = 0;
    UNROLL for (u32 byte = 0; byte < 4; ++byte) {
      const u32 index = 4 + 4 * word + byte;
      const u32 sum =
          sum_across(words[0], index) + 2 * sum_across(words[1], index) + sum_across(words[2], index);
      blurred |= (sum + 8) >> 4 << (8 * byte);
    }
    result[(u64)GROUP_Y * count + first + word] = blurred;
  }
}

/// 4. A group copies eight rows and their border to local memory, so that each word is fetched about once.
KERNEL local_memory(GLOBAL const u32* RESTRICT source, GLOBAL u32* RESTRICT result, u32 width, u32 height) {
  GROUP_SHARED u32 tile[10][258];
  const u32 count = width / 4 * 3;
  const u32 top = GROUP_Y * 8;
  for (u32 column = ITEM_IN_GROUP; column < GROUP_SIZE + 2; column += GROUP_SIZE) {
    const i32 index = (i32)(GROUP_X * GROUP_SIZE + column) - 1;
    UNROLL for (u32 line = 0; line < 10; ++line) {
      tile[line][column] = word_at(source + row_near(top, line, height) * count, index, count);
    }
  }
  BARRIER();
  u32 sums[10][4];
  UNROLL for (u32 line = 0; line < 10; ++line) {
    const u32 words[3] = {tile[line][ITEM_IN_GROUP], tile[line][ITEM_IN_GROUP + 1],
                          tile[line][ITEM_IN_GROUP + 2]};
    UNROLL for (u32 byte = 0; byte < 4; ++byte) sums[line][byte] = sum_across(words, 4 + byte);
  }
  UNROLL for (u32 line = 0; line < 8; ++line) {
    u32 blurred = 0;
    UNROLL for (u32 byte = 0; byte < 4; ++byte) {
      blurred |= (sums[line][byte] + 2 * sums[line + 1][byte] + sums[line + 2][byte] + 8) >> 4 << (8 * byte);
    }
    if (ITEM_X < count && top + line < height) result[(u64)(top + line) * count + ITEM_X] = blurred;
  }
}
