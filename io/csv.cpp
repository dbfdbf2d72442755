#include "sclpp/io/csv.hpp"

#include <csv.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <exception>
#include <fstream>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include "sclpp/error.hpp"

namespace sclpp::io {
namespace {

constexpr std::size_t chunk_bytes = std::size_t{256} << 10;
constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";

/// Gathers libcsv's fields into rows and counts lines.
class Parser {
 public:
  Parser(char delimiter, const std::function<void(const CsvRow&)>& on_row)
      : delimiter_(delimiter), on_row_(on_row) {
    csv_init(&parser_, CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL);
    csv_set_delim(&parser_, delimiter);
  }
  ~Parser() { csv_free(&parser_); }
  Parser(const Parser&) = delete;
  Parser& operator=(const Parser&) = delete;

  /// Both return false for a misplaced quote, in the row that starts on line().
  bool parse(std::string_view text) {
    return rethrown(csv_parse(&parser_, text.data(), text.size(), on_field, on_line_end, this) ==
                    text.size());
  }
  bool finish() { return rethrown(csv_fini(&parser_, on_field, on_line_end, this) == 0); }

  [[nodiscard]] std::size_t line() const { return line_; }

 private:
  /// An exception must not unwind through libcsv, so it waits in `failure_`.
  template <class Step>
  static void guarded(void* self, Step&& step) {
    Parser& parser = *static_cast<Parser*>(self);
    try {
      if (!parser.failure_) step(parser);
    } catch (...) {
      parser.failure_ = std::current_exception();
    }
  }

  [[nodiscard]] bool rethrown(bool result) const {
    if (failure_) std::rethrow_exception(failure_);
    return result;
  }

  static void on_field(void* data, std::size_t size, void* self) {
    guarded(self, [&](Parser& parser) {
      parser.text_.append(static_cast<const char*>(data), size);
      parser.ends_.push_back(parser.text_.size());
    });
  }

  static void on_line_end(int terminator, void* self) {
    guarded(self, [&](Parser& parser) { parser.end_row(terminator); });
  }

  void end_row(int terminator) {
    if (!text_.empty()) {
      fields_.clear();
      std::size_t begin = 0;
      for (const std::size_t end : ends_) {
        fields_.emplace_back(text_.data() + begin, end - begin);
        begin = end;
      }
      on_row_({fields_, line_, delimiter_});
    }
    const bool completes_crlf = terminator == '\n' && last_terminator_ == '\r' && ends_.empty();
    line_ += std::count(text_.begin(), text_.end(), '\n') + (completes_crlf ? 0 : 1);
    last_terminator_ = terminator;
    text_.clear();
    ends_.clear();
  }

  csv_parser parser_{};
  char delimiter_;
  const std::function<void(const CsvRow&)>& on_row_;
  /// The row's fields so far, joined, and where each ends.
  std::string text_;
  std::vector<std::size_t> ends_;
  std::vector<std::string_view> fields_;
  std::size_t line_ = 1;
  int last_terminator_ = 0;
  std::exception_ptr failure_;
};

}  // namespace

char find_delimiter(std::string_view sample) {
  constexpr std::string_view candidates = "\t;,";
  std::array<std::size_t, candidates.size()> lines{};
  std::array<bool, candidates.size()> seen{};
  bool quoted = false;
  for (const char letter : sample) {
    if (letter == '"') quoted = !quoted;
    if (quoted) continue;
    if (letter == '\n' || letter == '\r') seen = {};
    const std::size_t index = candidates.find(letter);
    if (index != std::string_view::npos && !std::exchange(seen[index], true)) ++lines[index];
  }
  const auto* most = std::max_element(lines.begin(), lines.end());
  return *most == 0 ? ',' : candidates[most - lines.begin()];
}

bool parse_csv(std::string_view text, char delimiter, const std::function<void(const CsvRow&)>& on_row) {
  Parser parser(delimiter, on_row);
  return parser.parse(text) && parser.finish();
}

void read_csv(const std::filesystem::path& path, const std::function<void(const CsvRow&)>& on_row) {
  std::ifstream file(path, std::ios::binary);
  std::string buffer(chunk_bytes, '\0');
  const auto next_chunk = [&] {
    file.read(buffer.data(), std::ssize(buffer));
    if (file.fail() && !file.eof()) {
      fail("{}: cannot read: {}", path.string(), std::generic_category().message(errno));
    }
    return std::string_view(buffer.data(), file.gcount());
  };

  std::string_view chunk = next_chunk();
  if (chunk.find('\0') != std::string_view::npos)
    fail("{}: not text; save it as CSV in UTF-8", path.string());
  if (chunk.starts_with(byte_order_mark)) chunk.remove_prefix(byte_order_mark.size());
  Parser parser(find_delimiter(chunk), on_row);
  while (!chunk.empty() && parser.parse(chunk)) chunk = next_chunk();
  if (!chunk.empty() || !parser.finish()) {
    fail("{}:{}: a quote is misplaced or never closed", path.string(), parser.line());
  }
}

}  // namespace sclpp::io
