#include "bytes/deflater.hpp"

#include <isa-l/igzip_lib.h>

#include "sclpp/error.hpp"
#include "sclpp/host_memory.hpp"

namespace sclpp::io {

std::span<const std::byte> Deflater::compress(std::span<const std::byte> plain, bool whole) {
  // Data that does not compress is stored, at a few bytes a block.
  const std::size_t needed = plain.size() + plain.size() / 4096 + 1024;
  if (needed > UINT32_MAX) fail("{} bytes are too many to compress at once", plain.size());
  if (needed > room_) output_ = allocate_host_bytes(room_ = needed);
  if (!tables_) tables_ = allocate_host<std::uint8_t>(ISAL_DEF_LVL1_DEFAULT);

  const auto stream = std::make_unique<isal_zstream>();
  isal_deflate_stateless_init(stream.get());
  stream->level = 1;
  stream->level_buf = tables_.get();
  stream->level_buf_size = ISAL_DEF_LVL1_DEFAULT;
  stream->flush = whole ? NO_FLUSH : FULL_FLUSH;
  stream->gzip_flag = whole ? IGZIP_ZLIB : IGZIP_DEFLATE;
  stream->next_in = reinterpret_cast<std::uint8_t*>(const_cast<std::byte*>(plain.data()));
  stream->avail_in = plain.size();
  stream->next_out = reinterpret_cast<std::uint8_t*>(output_.get());
  stream->avail_out = needed;
  const int status = isal_deflate_stateless(stream.get());
  if (status != COMP_OK) fail("compression failed with ISA-L status {}", status);
  return {output_.get(), stream->total_out};
}

}  // namespace sclpp::io
