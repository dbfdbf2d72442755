#include "support/support.hpp"

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <iterator>

#include "sclpp/error.hpp"

namespace test {

void skip(std::string_view reason) {
  fmt::print("skipped: {}\n", reason);
  std::fflush(stdout);
  std::_Exit(77);
}

std::filesystem::path sample(std::string_view relative) {
  const char* folder = std::getenv("SCLPP_SAMPLE_DATA");
  if (folder == nullptr || !std::filesystem::is_directory(folder)) skip("SCLPP_SAMPLE_DATA names no folder");
  return std::filesystem::path(folder) / relative;
}

std::string error_of(const std::function<void()>& call) {
  try {
    call();
  } catch (const sclpp::Error& error) {
    return error.what();
  }
  return "no error";
}

std::string read_file(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  REQUIRE_MESSAGE(file.is_open(), path.string());
  return {std::istreambuf_iterator<char>(file), {}};
}

void write_file(const std::filesystem::path& path, std::string_view bytes) {
  std::ofstream file(path, std::ios::binary);
  file.write(bytes.data(), static_cast<std::streamsize>(bytes.size()));
  REQUIRE_MESSAGE(file.good(), path.string());
}

TempFolder::TempFolder() {
  std::string name = std::filesystem::temp_directory_path() / "sclpp-test-XXXXXX";
  REQUIRE(mkdtemp(name.data()) != nullptr);
  path_ = name;
}

TempFolder::~TempFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

void check_contains(const std::string& text, std::string_view part, const char* file, int line) {
  const bool found = text.find(part) != std::string::npos;
  CHECK_MESSAGE(found, fmt::format("{}:{}: \"{}\" is not in \"{}\"", file, line, part, text));
}

}  // namespace test
