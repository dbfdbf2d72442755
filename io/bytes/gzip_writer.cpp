#include "bytes/gzip_writer.hpp"

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <zlib.h>

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "sclpp/error.hpp"
#include "sclpp/host_memory.hpp"
#include "sclpp/parallel.hpp"

namespace sclpp::io {
namespace {

using namespace std::string_view_literals;

constexpr auto undated_header = "\x1f\x8b\x08\0\0\0\0\0\x04\x03"sv;
constexpr auto empty_final_block = "\x03\0"sv;
/// Data that does not compress is stored, at a few bytes a block.
constexpr std::size_t compressed_room = Payload::piece_bytes + 1024;
constexpr std::size_t pieces_per_worker = 4;

struct CompressedPiece {
  std::shared_ptr<std::byte[]> bytes = allocate_host_bytes(compressed_room);
  std::size_t size = 0;
  std::size_t plain_size = 0;
  std::uint32_t crc = 0;
};

struct Compressor {
  std::shared_ptr<std::byte[]> scratch = allocate_host_bytes(Payload::piece_bytes);
  std::shared_ptr<std::uint8_t[]> tables = allocate_host<std::uint8_t>(ISAL_DEF_LVL1_DEFAULT);

  /// A full flush ends the piece on a byte boundary, so that pieces can be joined.
  void compress(std::span<const std::byte> plain, CompressedPiece& piece) const {
    const auto stream = std::make_unique<isal_zstream>();
    isal_deflate_stateless_init(stream.get());
    stream->level = 1;
    stream->level_buf = tables.get();
    stream->level_buf_size = ISAL_DEF_LVL1_DEFAULT;
    stream->flush = FULL_FLUSH;
    stream->next_in = reinterpret_cast<std::uint8_t*>(const_cast<std::byte*>(plain.data()));
    stream->avail_in = plain.size();
    stream->next_out = reinterpret_cast<std::uint8_t*>(piece.bytes.get());
    stream->avail_out = compressed_room;
    piece.crc = crc32_gzip_refl(0, stream->next_in, plain.size());
    const int status = isal_deflate_stateless(stream.get());
    if (status != COMP_OK) fail("compression failed with ISA-L status {}", status);
    piece.size = stream->total_out;
    piece.plain_size = plain.size();
  }
};

}  // namespace

void write_gzip(OutputFile& file, std::string_view prefix, const Payload& payload, int threads) {
  const std::size_t count = payload.piece_count();
  const int workers = static_cast<int>(std::clamp<std::size_t>(count, 1, thread_count(threads)));
  const std::vector<Compressor> compressors(workers);
  std::vector<CompressedPiece> batch(workers * pieces_per_worker);

  std::uint32_t crc = 0;
  const auto append = [&](const CompressedPiece& piece) {
    file.write(std::span(piece.bytes.get(), piece.size));
    crc = crc32_combine(crc, piece.crc, static_cast<z_off_t>(piece.plain_size));
  };

  file.write(undated_header);
  if (!prefix.empty()) {
    compressors[0].compress(std::as_bytes(std::span(prefix)), batch[0]);
    append(batch[0]);
  }
  for (std::size_t first = 0; first < count; first += batch.size()) {
    const std::size_t pieces = std::min(batch.size(), count - first);
    parallel_for(pieces, workers, [&](std::size_t index, int worker) {
      const Compressor& compressor = compressors[worker];
      compressor.compress(payload.piece(first + index, compressor.scratch.get()), batch[index]);
    });
    for (const CompressedPiece& piece : std::span(batch).first(pieces)) append(piece);
  }
  file.write(empty_final_block);
  const std::array trailer{crc, static_cast<std::uint32_t>(prefix.size() + payload.size)};
  file.write(std::as_bytes(std::span(trailer)));
}

}  // namespace sclpp::io
