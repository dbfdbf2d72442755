#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "bytes/input_file.hpp"

// A text file as pieces of whole rows, which threads can parse at once.
namespace sclpp::io {

struct TextPiece {
  std::size_t begin = 0;
  std::size_t end = 0;
  std::size_t first_line = 1;
  /// No piece has more rows than this.
  std::size_t lines = 0;
};

/// An error on a line of a text file, whose name its message still lacks.
class LineError : public Error {
 public:
  LineError(std::size_t line, std::string_view cause) : Error(fmt::format("{}: {}", line, cause)) {}
};

constexpr std::string_view misplaced_quote = "a quote is misplaced or never closed";

inline bool is_line_end(char letter) {
  return letter == '\n' || letter == '\r';
}

/// LF, CRLF and CR each count once.
std::size_t count_line_ends(std::string_view text);

/// Follows a table's text. Only a quote at the start of a cell opens one, unlike that in 12" wafers.
class QuoteState {
 public:
  /// Whether the text is in quotes after `letter`.
  bool step(char letter) {
    if (letter == '"' && (quoted_ || may_open_)) {
      quoted_ = !quoted_;
      may_open_ = true;
    } else if (letter != ' ') {
      may_open_ = letter == ',' || letter == ';' || letter == '\t' || is_line_end(letter);
    }
    return quoted_;
  }

 private:
  bool quoted_ = false;
  bool may_open_ = true;
};

/// The start of `text`, up to the first line end that is not in quotes.
std::string_view first_row(std::string_view text);

/// The bytes of the byte-order mark at the start of the file. Throws if the file is not text.
std::size_t start_of_text(const InputFile& file);

/// Covers the file from `begin`, which is on `first_line`. With `quotes`, a line end in quotes ends no row.
std::vector<TextPiece> cut_into_pieces(const InputFile& file, std::size_t begin, std::size_t first_line,
                                       bool quotes, int threads);

/// Calls `parse(index, text)` on all threads. A line feed follows each text. Of several errors, the earliest
/// in the file is thrown.
void parse_pieces(const InputFile& file, const std::vector<TextPiece>& pieces, int threads,
                  const std::function<void(std::size_t, std::string_view)>& parse);

}  // namespace sclpp::io
