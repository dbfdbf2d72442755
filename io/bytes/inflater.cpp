#include "bytes/inflater.hpp"

#include <isa-l/igzip_lib.h>

#include <algorithm>
#include <limits>

namespace sclpp::io {
namespace {

constexpr std::size_t buffer_bytes = std::size_t{256} << 10;
constexpr std::size_t largest_request = std::size_t{1} << 30;
/// ISA-L loses its place in a gzip header that is split between two buffers.
constexpr std::size_t header_room = std::size_t{68} << 10;

}  // namespace

bool starts_like_gzip(const InputFile& file, std::size_t offset) {
  return file.read_up_to(offset, 2) == "\x1f\x8b";
}

Inflater::Inflater(const InputFile& file, std::size_t offset, Compression compression)
    : file_(file),
      offset_(std::min(offset, file.size())),
      compression_(compression),
      input_(std::min(buffer_bytes, file.size() - offset_)),
      state_(std::make_unique<inflate_state>()) {
  isal_inflate_init(state_.get());
  start_member();
}

Inflater::~Inflater() = default;

void Inflater::refill() {
  offset_ -= state_->avail_in;
  const std::size_t count = std::min(input_.size(), file_.size() - offset_);
  file_.read(offset_, std::as_writable_bytes(std::span(input_).first(count)));
  offset_ += count;
  state_->next_in = input_.data();
  state_->avail_in = count;
}

void Inflater::start_member() {
  isal_inflate_reset(state_.get());
  state_->crc_flag = ISAL_DEFLATE;
  if (compression_ == Compression::gzip) state_->crc_flag = ISAL_GZIP;
  if (compression_ == Compression::zlib) state_->crc_flag = ISAL_ZLIB;
  if (state_->avail_in < header_room) refill();
}

bool Inflater::start_next_member() {
  if (compression_ != Compression::gzip || !starts_like_gzip(file_, offset_ - state_->avail_in)) return false;
  start_member();
  return true;
}

std::size_t Inflater::read(std::span<std::byte> bytes) {
  std::size_t done = 0;
  while (done < bytes.size()) {
    if (state_->block_state == ISAL_BLOCK_FINISH && !start_next_member()) break;
    if (state_->avail_in == 0) refill();
    const std::size_t offered = state_->avail_in;
    const std::size_t wanted = std::min(bytes.size() - done, largest_request);
    state_->next_out = reinterpret_cast<std::uint8_t*>(bytes.data() + done);
    state_->avail_out = wanted;
    const int status = isal_inflate(state_.get());
    if (status == ISAL_INCORRECT_CHECKSUM) fail("the compressed data is damaged: its checksum is wrong");
    if (status != ISAL_DECOMP_OK) {
      fail("the compressed data is damaged near byte {}", offset_ - state_->avail_in);
    }
    done += wanted - state_->avail_out;
    if (state_->avail_out == wanted && state_->avail_in == offered) break;
  }
  return done;
}

std::size_t Inflater::skip(std::size_t count) {
  std::vector<std::byte> discarded(std::min(count, buffer_bytes));
  std::size_t done = 0;
  while (const std::size_t step =
             read(std::span(discarded).first(std::min(count - done, discarded.size())))) {
    done += step;
  }
  return done;
}

void Inflater::finish() {
  skip(std::numeric_limits<std::size_t>::max());
  if (state_->block_state != ISAL_BLOCK_FINISH) {
    fail("cut off: the compressed data stops early, at byte {}", file_.size());
  }
}

}  // namespace sclpp::io
