#pragma once

#include <doctest/doctest.h>

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

namespace test {

/// Ends the program with the status that CTest reports as a skip. Every case of a suite must need the same
/// things, so that the first one skips them all.
[[noreturn]] void skip(std::string_view reason);

/// A file in the folder that SCLPP_SAMPLE_DATA names. Skips the suite if there is no such folder.
std::filesystem::path sample(std::string_view relative);

/// The message of the sclpp::Error that `call` throws, or "no error".
std::string error_of(const std::function<void()>& call);

std::string read_file(const std::filesystem::path& path);
void write_file(const std::filesystem::path& path, std::string_view bytes);

/// A new empty folder, removed with its contents at the end of the scope.
class TempFolder {
 public:
  TempFolder();
  ~TempFolder();
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(std::string_view name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

void check_contains(const std::string& text, std::string_view part, const char* file, int line);

}  // namespace test

#define CHECK_CONTAINS(text, part) test::check_contains((text), (part), __FILE__, __LINE__)
/// Checks that `expression` throws an sclpp::Error whose message contains `part`.
#define CHECK_ERROR(expression, part) CHECK_CONTAINS(test::error_of([&] { (void)(expression); }), part)
