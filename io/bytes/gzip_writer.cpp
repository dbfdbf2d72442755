#include "bytes/gzip_writer.hpp"

#include <isa-l/crc.h>
#include <zlib.h>

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "bytes/deflater.hpp"
#include "sclpp/host_memory.hpp"
#include "sclpp/parallel.hpp"

namespace sclpp::io {
namespace {

using namespace std::string_view_literals;

constexpr auto undated_header = "\x1f\x8b\x08\0\0\0\0\0\x04\x03"sv;
constexpr std::size_t pieces_per_worker = 4;

struct CompressedPiece {
  Deflater deflater;
  std::span<const std::byte> bytes;
  std::size_t plain_size = 0;
  std::uint32_t crc = 0;

  void compress(std::span<const std::byte> plain) {
    crc = crc32_gzip_refl(0, reinterpret_cast<const std::uint8_t*>(plain.data()), plain.size());
    bytes = deflater.piece(plain);
    plain_size = plain.size();
  }
};

}  // namespace

void write_gzip(OutputFile& file, std::string_view prefix, const Payload& payload, int threads) {
  const std::size_t count = payload.piece_count();
  const int workers = static_cast<int>(std::clamp<std::size_t>(count, 1, thread_count(threads)));
  const auto scratch = allocate_host_bytes(workers * Payload::piece_bytes);
  std::vector<CompressedPiece> batch(workers * pieces_per_worker);

  std::uint32_t crc = 0;
  const auto append = [&](const CompressedPiece& piece) {
    file.write(piece.bytes);
    crc = crc32_combine(crc, piece.crc, static_cast<z_off_t>(piece.plain_size));
  };

  file.write(undated_header);
  if (!prefix.empty()) {
    batch[0].compress(std::as_bytes(std::span(prefix)));
    append(batch[0]);
  }
  for (std::size_t first = 0; first < count; first += batch.size()) {
    const std::size_t pieces = std::min(batch.size(), count - first);
    parallel_for(pieces, workers, [&](std::size_t index, int worker) {
      batch[index].compress(payload.piece(first + index, scratch.get() + worker * Payload::piece_bytes));
    });
    for (const CompressedPiece& piece : std::span(batch).first(pieces)) append(piece);
  }
  file.write(Deflater::final_block);
  const std::array trailer{crc, static_cast<std::uint32_t>(prefix.size() + payload.size)};
  file.write(std::as_bytes(std::span(trailer)));
}

}  // namespace sclpp::io
