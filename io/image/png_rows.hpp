#pragma once

#include "bytes/input_file.hpp"
#include "sclpp/image.hpp"

namespace sclpp::io {

/// Decodes a PNG that is not interlaced and stores its samples as `layout` has them. libpng spends most of
/// its time in zlib; this inflates with ISA-L, on one thread while another undoes the filters. `first_chunk`
/// is the offset of the first IDAT.
void read_png_rows(const InputFile& file, std::size_t first_chunk, const ImageLayout& layout,
                   std::uint8_t* pixels, int threads);

}  // namespace sclpp::io
