#include "includes.hpp"

#include <algorithm>
#include <charconv>
#include <iomanip>
#include <sstream>

#include "read_bytes.hpp"
#include "source_lines.hpp"

namespace sclpp::detail {
namespace {

namespace fs = std::filesystem;

struct Header {
  std::string name;
  std::string text;
  std::string identity;  // The same however the name is spelt.
};

std::vector<std::string> split_options(const std::string& options) {
  std::istringstream stream(options);
  std::vector<std::string> words;
  for (std::string word; (stream >> std::ws).good();) {
    // The folder of -I"some folder" becomes a word of its own.
    if (options.compare(static_cast<size_t>(stream.tellg()), 2, "-I") == 0) {
      words.emplace_back("-I");
      stream.ignore(2);
    }
    if (stream >> std::quoted(word)) words.push_back(word);
  }
  return words;
}

std::string line_directive(size_t line, std::string_view file) {
  std::string escaped;
  for (const char c : file) {
    if (c == '"' || c == '\\') escaped += '\\';
    escaped += c;
  }
  return fmt::format("#line {} \"{}\"\n", line, escaped);
}

class Expander {
 public:
  explicit Expander(const ProgramOptions& options) : headers_(options.headers) {
    const std::vector<std::string> words = split_options(options.options);
    for (size_t i = 0; i + 1 < words.size(); ++i) {
      if (words[i] == "-I") folders_.emplace_back(words[i + 1]);
      if (words[i] == "-include") result_.complete = false;
    }
    // Drivers search the working folder too, and what they would find must be in the cache's key.
    folders_.emplace_back();
  }

  ExpandedSource run(const Header& source) && {
    append(source);
    return std::move(result_);
  }

 private:
  void append(const Header& file) {
    // A header that includes itself relies on a guard, which leaves the inner copy empty.
    if (std::count(open_.begin(), open_.end(), file.identity) != 0) return;
    open_.push_back(file.identity);
    const std::vector<SourceLine> lines = split_source_lines(file.text);
    const bool once = std::any_of(lines.begin(), lines.end(), is_pragma_once);
    if (once)
      result_.text += fmt::format("#ifndef SCLPP_ONCE_{0}\n#define SCLPP_ONCE_{0}\n", number_of(file));
    result_.text += line_directive(1, file.name);
    bool has_included = false;
    for (const SourceLine& line : lines) {
      const std::optional<Header> header =
          line.directive == "include" ? find(line.operand, file) : std::nullopt;
      if (header) {
        append(*header);
        has_included = true;
      } else if (!is_pragma_once(line)) {
        result_.text.append(line.text).push_back('\n');
      }
      // The compiler skips the #line directives of a branch not taken, so the count restarts where one ends.
      const bool ends_branch = line.directive.starts_with("el") || line.directive == "endif";
      if (header || is_pragma_once(line) || (has_included && ends_branch)) {
        result_.text += line_directive(line.next_number, file.name);
      }
    }
    // The empty line ends a last line that ends in a backslash.
    result_.text += once ? "\n#endif\n" : "\n";
    open_.pop_back();
  }

  static bool is_pragma_once(const SourceLine& line) {
    return line.directive == "pragma" && line.operand == "once";
  }

  size_t number_of(const Header& file) {
    return numbers_.try_emplace(file.identity, numbers_.size()).first->second;
  }

  std::optional<Header> find(const std::string& operand, const Header& includer) {
    const bool quoted = operand.starts_with('"');
    const size_t end = operand.find(quoted ? '"' : '>', 1);
    if ((!quoted && !operand.starts_with('<')) || end == std::string::npos) {
      result_.complete = false;
      return std::nullopt;
    }
    const std::string name = operand.substr(1, end - 1);
    const fs::path beside = fs::path(includer.name).parent_path() / name;
    for (const std::string& key : {quoted ? beside.lexically_normal().generic_string() : name, name}) {
      if (const auto found = headers_.find(key); found != headers_.end())
        return Header{key, found->second, key};
    }
    if (quoted) {
      if (std::optional<Header> header = from_disk(beside)) return header;
    }
    for (const fs::path& folder : folders_) {
      if (std::optional<Header> header = from_disk(folder / name)) return header;
    }
    return std::nullopt;
  }

  static std::optional<Header> from_disk(const fs::path& path) {
    std::optional<std::string> text = read_bytes(path);
    if (!text) return std::nullopt;
    std::error_code ignored;
    return Header{path.string(), std::move(*text), fs::canonical(path, ignored).string()};
  }

  const std::map<std::string, std::string>& headers_;
  std::vector<fs::path> folders_;
  std::vector<std::string> open_;
  std::map<std::string, size_t> numbers_;
  ExpandedSource result_;
};

/// "FILE:LINE" for a line of the expanded text.
std::string origin_of(size_t wanted, const std::vector<SourceLine>& lines) {
  std::string file;
  size_t declared = 1;
  size_t declared_at = 1;
  for (const SourceLine& line : lines) {
    if (line.next_number > wanted) break;
    if (line.directive != "line") continue;
    std::istringstream operand(line.operand);
    operand.imbue(std::locale::classic());
    operand >> declared >> std::quoted(file);
    declared_at = line.next_number;
  }
  return fmt::format("{}:{}", file, declared + wanted - declared_at);
}

}  // namespace

ExpandedSource expand_includes(std::string_view source, const ProgramOptions& options) {
  return Expander(options).run({options.name, std::string(source), ""});
}

std::string relocate_log(std::string log, std::string_view expanded) {
  const std::vector<SourceLine> lines = split_source_lines(expanded);
  for (const std::string_view stand_in : {"<kernel>", "input.cl"}) {
    const bool is_real_file = expanded.find(fmt::format("{}\"\n", stand_in)) != std::string_view::npos;
    if (is_real_file) continue;
    const std::string place = fmt::format("{}:", stand_in);
    for (size_t at = log.find(place); at != std::string::npos; at = log.find(place, at + 1)) {
      size_t line = 0;
      const auto parsed = std::from_chars(log.data() + at + place.size(), log.data() + log.size(), line);
      if (parsed.ec == std::errc{}) log.replace(at, parsed.ptr - log.data() - at, origin_of(line, lines));
    }
  }
  return log;
}

}  // namespace sclpp::detail
