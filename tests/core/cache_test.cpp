#include "binary_cache.hpp"
#include "fixtures.hpp"
#include "includes.hpp"

namespace fs = std::filesystem;
using sclpp::Program;
using test::answer_of;
using test::answer_source;

namespace {

struct EmptyCache {
  sclpp::Context context{test::best_device()};
  test::TempFolder folder;
  fs::path cache = folder / "made/on/demand";
  test::ScopedVariable variable{"SCLPP_CACHE_DIR", cache.c_str()};
  std::string source = answer_source("42");

  [[nodiscard]] std::vector<fs::path> entries() const { return {fs::directory_iterator(cache), {}}; }
};

void check_built(const Program& program, int answer) {
  CHECK_FALSE(program.from_cache());
  CHECK(answer_of(program) == answer);
}

void check_cached(const Program& program, int answer) {
  CHECK(program.from_cache());
  CHECK(answer_of(program) == answer);
}

}  // namespace

TEST_SUITE_BEGIN("cache");

TEST_CASE_FIXTURE(EmptyCache, "the source, the options, the headers and the driver are all in the key") {
  source = "#include \"a.h\"\n" + answer_source("A + B");
  const sclpp::ProgramOptions options{.options = "-D B=10", .headers = {{"a.h", "#define A 1"}}};
  check_built(Program(context, source, options), 11);
  check_cached(Program(sclpp::Context(), source, options), 11);
  check_built(Program(context, "#include \"a.h\"\n" + answer_source("B - A"), options), 9);
  check_built(Program(context, source, {.options = "-D B=20", .headers = options.headers}), 21);
  check_built(Program(context, source, {.options = options.options, .headers = {{"a.h", "#define A 2"}}}),
              12);
  sclpp::DeviceInfo updated = context.device();
  updated.driver += ".1";
  check_built(Program(sclpp::Context(updated), source, options), 11);
  CHECK(entries().size() == 5);
}

TEST_CASE_FIXTURE(EmptyCache, "a changed file on disk is noticed, however deeply it is included") {
  fs::create_directory(folder / "library");
  test::write_file(folder / "main.cl", "#include \"beside.h\"\n" + answer_source("VALUE"));
  test::write_file(folder / "beside.h", "#include <outer.h>\n");
  test::write_file(folder / "library/outer.h", "#include \"inner.h\"\n");
  test::write_file(folder / "library/inner.h", "#define VALUE 1\n");
  const auto build = [&] {
    return Program::from_file(context, folder / "main.cl", {.options = "-I" + (folder / "library").string()});
  };
  check_built(build(), 1);
  check_cached(build(), 1);
  test::write_file(folder / "library/inner.h", "#define VALUE 2\n");
  check_built(build(), 2);
}

TEST_CASE_FIXTURE(EmptyCache, "nothing is stored on request, or when a macro names an include") {
  check_built(Program(context, source, {.cache = false}), 42);
  test::write_file(folder / "value.h", "#define VALUE 3\n");
  const std::string computed = "#define HEADER \"value.h\"\n#include HEADER\n" + answer_source("VALUE");
  check_built(Program(context, computed, {.options = "-I " + folder.path().string()}), 3);
  CHECK_FALSE(fs::exists(cache));
}

TEST_CASE_FIXTURE(EmptyCache, "an entry that is cut short, garbled or another program's is rebuilt") {
  check_built(Program(context, answer_source("7")), 7);
  const std::string foreign = test::read_file(entries().at(0));
  fs::remove_all(cache);
  check_built(Program(context, source), 42);
  const fs::path entry = entries().at(0);
  const std::string good = test::read_file(entry);
  std::string garbled = good;
  garbled[good.size() / 2] ^= 1;
  for (const std::string& bad : {std::string(), good.substr(0, good.size() - 1), garbled, foreign}) {
    test::write_file(entry, bad);
    check_built(Program(context, source), 42);
    check_cached(Program(context, source), 42);
  }
}

TEST_CASE_FIXTURE(EmptyCache, "a sound entry whose binary the driver refuses is rebuilt") {
  check_built(Program(context, source), 42);
  const sclpp::detail::CacheEntry entry(context.devices(), sclpp::detail::expand_includes(source, {}).text,
                                        "");
  std::optional<sclpp::detail::Binaries> binaries = entry.load();
  REQUIRE(binaries.has_value());
  binaries->by_device = {std::vector<unsigned char>(256, 'x')};
  entry.store(*binaries);
  check_built(Program(context, source), 42);
  check_cached(Program(context, source), 42);
}

TEST_CASE_FIXTURE(EmptyCache, "programs build although the cache cannot be written") {
  SUBCASE("a file is in the folder's way") {
    test::write_file(folder / "made", "");
  }
  SUBCASE("a folder is in the entry's way") {
    check_built(Program(context, source), 42);
    const fs::path entry = entries().at(0);
    fs::remove(entry);
    fs::create_directory(entry);
    check_built(Program(context, source), 42);
    CHECK(entries().size() == 1);
  }
  check_built(Program(context, source), 42);
}

TEST_CASE("child that builds" * doctest::skip()) {
  CHECK(answer_of(Program(sclpp::Context(), answer_source("42"))) == 42);
}

TEST_CASE("child that finds the entry" * doctest::skip()) {
  check_cached(Program(sclpp::Context(), answer_source("42")), 42);
}

// Some ICD loaders edit OCL_ICD_FILENAMES in place, so a child may not see this process's device.
TEST_CASE_FIXTURE(EmptyCache, "eight processes start on one empty cache") {
  CHECK(test::run_in_processes("child that builds", 8) == 8);
  CHECK(entries().size() == 1);
  CHECK(test::run_in_processes("child that finds the entry", 1) == 1);
}

TEST_CASE("the folder comes from the environment") {
  const test::ScopedVariable own("SCLPP_CACHE_DIR", nullptr);
  const test::ScopedVariable xdg("XDG_CACHE_HOME", "");
  const test::ScopedVariable no_home("HOME", nullptr);
  CHECK(sclpp::program_cache_folder().empty());
  const test::ScopedVariable home("HOME", "/home/a");
  CHECK(sclpp::program_cache_folder() == "/home/a/.cache/sclpp");
  const test::ScopedVariable caches("XDG_CACHE_HOME", "/caches");
  CHECK(sclpp::program_cache_folder() == "/caches/sclpp");
  const test::ScopedVariable chosen("SCLPP_CACHE_DIR", "/chosen");
  CHECK(sclpp::program_cache_folder() == "/chosen");
}

TEST_SUITE_END();
