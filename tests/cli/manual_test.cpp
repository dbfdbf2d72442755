// Holds README.md, docs/ and the help to what the program does. The Python tests run the Python examples.
#include <fmt/format.h>

#include <set>
#include <sstream>

#include "cli/manual_files.hpp"
#include "cli/pages.hpp"
#include "sclpp/io/image_file.hpp"

using test::Block;
using test::Page;
namespace fs = std::filesystem;

namespace {

bool contains(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

std::string joined(const std::vector<std::string>& lines, const char* separator = "\n") {
  return fmt::to_string(fmt::join(lines, separator));
}

/// The lines of a help between a heading that starts so and the next empty line, without their indent.
std::vector<std::string> section_of(const std::string& help, const std::string& heading) {
  std::vector<std::string> lines;
  bool inside = false;
  for (const std::string& line : test::lines_of(help)) {
    if (inside && line.size() > 2 && line[2] != ' ') lines.push_back(line.substr(2));
    inside = line.starts_with(heading) || (inside && !line.empty());
  }
  return lines;
}

/// By command, such as "sclpp cube train".
const std::map<std::string, std::string>& helps() {
  static const auto all = [] {
    std::map<std::string, std::string> found;
    for (std::vector<std::string> waiting{""}; !waiting.empty();) {
      const std::string words = waiting.back();
      waiting.pop_back();
      const std::string& help = found["sclpp" + words] = test::Workspace().run(words + " --help").output;
      for (const std::string& line : section_of(help, "Subcommands:"))
        waiting.push_back(words + ' ' + line.substr(0, line.find(' ')));
    }
    return found;
  }();
  return all;
}

/// A benchmark, and a job that names a GPU, go only as far as to find that their device is missing.
void run_example(const test::Workspace& folder, const std::string& line) {
  CAPTURE(line);
  const std::string arguments = line.substr(0, line.find(" #")).substr(std::strlen("sclpp"));
  if (arguments.starts_with(" bench") || contains(arguments, "cuda")) {
    const std::string device = contains(arguments, "--device") ? ",cuda:999" : " --device cuda:999";
    const test::Outcome outcome =
        folder.run(arguments.substr(0, arguments.find_last_not_of(' ') + 1) + device);
    CHECK(outcome.status == 1);
    CHECK_CONTAINS(outcome.errors, "cuda:");
  } else {
    const test::Outcome outcome = folder.run(arguments);
    CHECK_MESSAGE(outcome.status == 0, outcome.errors);
  }
}

int shell(const test::Workspace& folder, const std::string& command) {
  return std::system(fmt::format("cd '{}' && {} >/dev/null", folder.path().string(), command).c_str());
}

void check_picture(const fs::path& made, const fs::path& stored) {
  const sclpp::Image first = sclpp::to_rgb8(sclpp::io::read_image(made));
  const sclpp::Image second = sclpp::to_rgb8(sclpp::io::read_image(stored));
  REQUIRE(first.bytes() == second.bytes());
  std::size_t far = 0;
  for (std::size_t byte = 0; byte < first.bytes(); ++byte)
    far += std::abs(first.row(0)[byte] - second.row(0)[byte]) > 2 ? 1 : 0;
  CHECK(far <= first.bytes() / 1000);
}

/// Without spaces and `//` comments.
std::string squeezed(const std::string& line) {
  std::string code = line.substr(0, line.find("// "));
  std::erase(code, ' ');
  return code;
}

bool is_drawn_from(const Block& block, const fs::path& file) {
  std::string source;
  for (const std::string& line : test::lines_of(test::read_file(file))) source += squeezed(line);
  std::size_t at = 0;
  for (const std::string& line : block.lines) at = source.find(squeezed(line), at);
  return at != std::string::npos;
}

/// As GitHub names a heading.
std::set<std::string> anchors_of(const fs::path& path) {
  std::set<std::string> anchors;
  for (const std::string& line : test::lines_of(test::read_file(path))) {
    if (!line.starts_with('#')) continue;
    std::string anchor;
    for (const unsigned char letter : line.substr(line.find(' ') + 1)) {
      if (letter == ' ' || letter == '-') anchor += '-';
      if (std::isalnum(letter) != 0 || letter == '_') anchor += static_cast<char>(std::tolower(letter));
    }
    anchors.insert(anchor);
  }
  return anchors;
}

}  // namespace

TEST_SUITE_BEGIN("manual");

TEST_CASE("each command's help has an example, and they all run") {
  CHECK(helps().size() > 20);
  const std::vector<std::string> all = section_of(helps().at("sclpp"), "Example");
  for (const auto& command : helps()) {
    CAPTURE(command.first);
    const std::vector<std::string> own = section_of(command.second, "Example");
    REQUIRE(!own.empty());
    CHECK(own[0].starts_with(command.first));
  }
  const test::ManualFiles folder;
  for (const std::string& line : all) run_example(folder, line);
}

TEST_CASE("each page's commands run, in its order and on the files that it shows") {
  int pictures = 0;
  for (const Page& page : test::manual()) {
    CAPTURE(page.path);
    const test::ManualFiles folder;
    for (const Block& block : page.blocks) {
      if (!block.file.empty()) folder.write(block.file, joined(block.lines) + '\n');
      if (block.language == "json") CHECK(nlohmann::json::accept(joined(block.lines)));
    }
    for (const Block& block : page.blocks) {
      if (block.language != "sh") continue;
      folder.write("block.sh", joined(block.lines));
      CHECK(shell(folder, "bash -n block.sh") == 0);
      for (const std::string& line : block.lines) {
        if (line.starts_with("svm-train") && shell(folder, line) != 0) break;  // libsvm is not installed
        if (line.starts_with("sclpp ")) run_example(folder, line);
      }
    }
    if (!exists(folder / "phantom.png")) continue;
    check_picture(folder / "phantom.png", test::checkout() / "docs/phantom.png");
    ++pictures;
  }
  CHECK(pictures == 1);
}

TEST_CASE("each example in C or C++ is drawn from a file that the tests compile") {
  std::vector<fs::path> sources{test::checkout() / "tests/cli/snippets_test.cpp"};
  for (const auto& entry : fs::directory_iterator(test::checkout() / "examples")) {
    if (entry.is_regular_file()) sources.push_back(entry.path());
  }
  for (const Page& page : test::manual()) {
    for (const Block& block : page.blocks) {
      if (block.language != "cpp" && block.language != "c") continue;
      INFO(page.path, ":\n", joined(block.lines));
      CHECK(std::ranges::any_of(sources, [&](const fs::path& file) { return is_drawn_from(block, file); }));
    }
  }
}

TEST_CASE("a command in the text has the options that it is given") {
  for (const Page& page : test::manual()) {
    for (const std::string& quoted : test::enclosed(joined(page.prose, " "), "`sclpp ", '`')) {
      INFO(page.path, ": sclpp ", quoted);
      std::istringstream words(quoted);
      std::string command = "sclpp";
      for (std::string word; words >> word;) {
        if (helps().contains(fmt::format("{} {}", command, word))) command += ' ' + word;
        if (word.starts_with("--")) CHECK(contains(helps().at(command), word));
      }
      CHECK((command != "sclpp" || contains(quoted, "--help") || quoted == "--version"));
    }
  }
}

TEST_CASE("links and scripts exist, and the README leads to every page") {
  const std::string readme = test::read_file(test::checkout() / "README.md");
  for (const Page& page : test::manual()) {
    CAPTURE(page.path);
    for (const std::string& link : test::enclosed(joined(page.prose), "](", ')')) {
      CAPTURE(link);
      const std::size_t hash = link.find('#');
      const fs::path target = hash == 0 ? page.path : page.path.parent_path() / link.substr(0, hash);
      CHECK((contains(link, "://") || exists(target)));
      if (exists(target) && hash != std::string::npos)
        CHECK(anchors_of(target).contains(link.substr(hash + 1)));
    }
    for (std::string name : test::enclosed(test::read_file(page.path), "scripts/", ' ')) {
      name.erase(std::min(name.find_first_not_of("abcdefghijklmnopqrstuvwxyz-"), name.size()));
      CHECK_MESSAGE(exists(test::checkout() / "scripts" / name), name);
    }
    if (page.path.parent_path().filename() == "docs")
      CHECK(contains(readme, "(docs/" + page.path.filename().string()));
  }
}

TEST_SUITE_END();
