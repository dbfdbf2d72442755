#include "table/text_pieces.hpp"

#include <array>
#include <cstdint>
#include <optional>

#include "sclpp/parallel.hpp"

namespace sclpp::io {
namespace {

/// A piece stays in the second-level cache between being read and being parsed.
constexpr std::size_t block_bytes = std::size_t{256} << 10;

/// Counts in bytes, a run at a time, so that the compiler uses whole vectors.
template <class Test>
std::size_t count_where(std::size_t size, Test test) {
  constexpr std::size_t run = 240;
  std::size_t total = 0;
  for (std::size_t begin = 0; begin < size; begin += run) {
    std::uint8_t count = 0;
    for (std::size_t at = begin; at < std::min(size, begin + run); ++at) count += test(at);
    total += count;
  }
  return total;
}

/// Reads `text[at + 1]`.
int ends_line(const char* text, std::size_t at) {
  return static_cast<int>(text[at] == '\n') |
         (static_cast<int>(text[at] == '\r') & static_cast<int>(text[at + 1] != '\n'));
}

struct Block {
  struct Cut {
    std::size_t offset;
    std::size_t lines_before;
  };

  std::size_t lines = 0;
  bool odd_quotes = false;
  /// After the first row that ends in the block, if the block starts outside and inside quotes.
  std::array<std::optional<Cut>, 2> cuts;
};

/// One more byte follows `text`.
Block survey(std::string_view text, bool quotes) {
  Block block;
  const char* bytes = text.data();
  block.lines = count_where(text.size(), [bytes](std::size_t at) { return ends_line(bytes, at); });
  const bool has_quotes = quotes && text.find('"') != std::string_view::npos;
  if (has_quotes)
    block.odd_quotes =
        count_where(text.size(), [bytes](std::size_t at) { return bytes[at] == '"'; }) % 2 != 0;
  if (!has_quotes && block.lines == 0) return block;

  bool flipped = false;
  std::size_t lines = 0;
  for (std::size_t at = 0; at < text.size() && !block.cuts[0]; ++at) {
    flipped ^= has_quotes && bytes[at] == '"';
    if (ends_line(bytes, at) == 0) continue;
    ++lines;
    if (!block.cuts[flipped]) block.cuts[flipped] = {at + 1, lines};
  }
  return block;
}

std::string_view read_into(std::string& buffer, const InputFile& file, std::size_t begin, std::size_t end) {
  if (buffer.size() <= end - begin) buffer.resize(end - begin + 1);
  file.read(begin, std::as_writable_bytes(std::span(buffer.data(), end - begin)));
  buffer[end - begin] = '\n';
  return {buffer.data(), end - begin};
}

}  // namespace

std::size_t count_line_ends(std::string_view text) {
  if (text.empty()) return 0;
  return count_where(text.size() - 1, [&](std::size_t at) { return ends_line(text.data(), at); }) +
         (is_line_end(text.back()) ? 1 : 0);
}

std::string_view first_row(std::string_view text) {
  QuoteState quotes;
  std::size_t size = 0;
  while (size < text.size() && (quotes.step(text[size]) || !is_line_end(text[size]))) ++size;
  return text.substr(0, size);
}

std::size_t start_of_text(const InputFile& file) {
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  const std::string start = file.read_up_to(0, 4096);
  if (start.find('\0') != std::string::npos) fail("not text; save it as CSV in UTF-8");
  return start.starts_with(byte_order_mark) ? byte_order_mark.size() : 0;
}

std::vector<TextPiece> cut_into_pieces(const InputFile& file, std::size_t begin, std::size_t first_line,
                                       bool quotes, int threads) {
  std::vector<Block> blocks((file.size() - begin + block_bytes - 1) / block_bytes);
  std::vector<std::string> buffers(thread_count(threads));
  parallel_for(blocks.size(), threads, [&](std::size_t index, int worker) {
    const std::size_t start = begin + index * block_bytes;
    const std::size_t end = std::min(file.size(), start + block_bytes + 1);
    blocks[index] = survey(read_into(buffers[worker], file, start, end).substr(0, block_bytes), quotes);
  });

  std::vector<TextPiece> pieces{{begin, file.size(), first_line}};
  std::size_t line = first_line;
  bool quoted = false;
  for (std::size_t index = 0; index < blocks.size(); ++index) {
    if (const auto cut = blocks[index].cuts[quoted]; cut && index > 0) {
      TextPiece& last = pieces.back();
      last.end = begin + index * block_bytes + cut->offset;
      last.lines = line + cut->lines_before - last.first_line;
      pieces.push_back({last.end, file.size(), line + cut->lines_before});
    }
    line += blocks[index].lines;
    quoted ^= blocks[index].odd_quotes;
  }
  pieces.back().lines = line + 1 - pieces.back().first_line;
  return pieces;
}

void parse_pieces(const InputFile& file, const std::vector<TextPiece>& pieces, int threads,
                  const std::function<void(std::size_t, std::string_view)>& parse) {
  std::vector<std::string> buffers(thread_count(threads));
  std::vector<std::exception_ptr> failures(pieces.size());
  std::atomic<std::size_t> failed = pieces.size();
  parallel_for(pieces.size(), threads, [&](std::size_t index, int worker) {
    if (index > failed) return;
    try {
      parse(index, read_into(buffers[worker], file, pieces[index].begin, pieces[index].end));
    } catch (const Error&) {
      failures[index] = std::current_exception();
      failed = index;
    }
  });
  for (const std::exception_ptr& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
}

}  // namespace sclpp::io
