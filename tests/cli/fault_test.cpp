#include <fmt/core.h>
#include <sqlite3.h>

#include <csignal>

#include "cli/studio.hpp"

namespace {

struct Command {
  std::string words;
  /// Added to get other results under the same names.
  std::string change;
};

const std::vector<Command>& commands() {
  static const std::vector<Command> all{
      {"blur tissue.png out.png", "--sigma 2"},
      {"blur tissue.png out.tif", "--sigma 2"},
      {"nuclei tissue.png --out found", "--mpp 0.5"},
      {"nuclei tissue.png --out found", "--mpp 0.5 --outputs overlay"},
      {"tissue tissue.png --out found", "--mpp 0.5"},
      {"table train pets.csv --model out.model --trees 3", "--seed 1"},
      {"table classify pets.csv --model pets.model --out out.csv", "--labels-only"},
      {"cube prepare scene.hdr --out out.hdr", "--bands 3"},
      {"cube train scene.hdr truth.hdr --model out.model --method forest --trees 3", "--normalise"},
      {"cube classify scene.hdr --model scene.model --out out.img --probabilities p.npy",
       "--no-filter --palette 111111,222222,333333,444444"},
      {"cube cluster scene.hdr --out out.npy", "--clusters 2"},
      {"volume classify ct.nii --model ct.model --out out.nii.gz", "--select 1"},
      {"volume render ct.nii --model ct.model --out out.png --size 40x30", "--zoom 2"},
      {"volume train ct.nii organs.nii --model out.model --method forest --trees 3", "--seed 1"},
      {"volume phantom a.nii b.nrrd --shape 9x8x7", "--classes 2"}};
  return all;
}

test::Outcome run_with(const test::Studio& studio, const std::string& words, const char* fault, int call,
                       const std::string& environment = "") {
  return studio.run(words + " --threads 1",
                    environment + fmt::format("LD_PRELOAD='{}' SCLPP_FAULT={} SCLPP_FAULT_AT={}",
                                              SCLPP_FAULT_INJECTOR, fault, call));
}

/// Checks that a run which ended as `status` changed nothing.
void check_harmless(const test::Studio& studio, const std::string& words, const char* fault, int call,
                    int status, std::string_view cause) {
  INFO(std::string(fault), " at call ", call);
  const auto before = studio.contents();
  const test::Outcome outcome = run_with(studio, words, fault, call);
  CHECK(outcome.status == status);
  CHECK_CONTAINS(outcome.errors, cause);
  CHECK((studio.contents() == before));
}

/// Fills the disk at each write in turn, until the job needs no more. Returns how many it makes.
int fill_disk_at_each_write(const test::Studio& studio, const std::string& words) {
  const auto before = studio.contents();
  for (int call = 1;; ++call) {
    CAPTURE(call);
    const test::Outcome outcome = run_with(studio, words, "full", call);
    REQUIRE((studio.contents() == before) == (outcome.status != 0));
    if (outcome.status == 0) return call - 1;
    REQUIRE(outcome.status == 1);
    CHECK_CONTAINS(outcome.errors, "cannot write");
  }
}

std::string rows_of_database(const std::filesystem::path& path) {
  sqlite3* database = nullptr;
  sqlite3_open(path.c_str(), &database);
  std::string text;
  const auto append = [](void* target, int, char** fields, char**) {
    static_cast<std::string*>(target)->append(fields[0]).append("\n");
    return 0;
  };
  CHECK(sqlite3_exec(database, "PRAGMA integrity_check; SELECT area_um2 FROM nuclei", append, &text,
                     nullptr) == SQLITE_OK);
  sqlite3_close(database);
  return text;
}

}  // namespace

TEST_SUITE_BEGIN("cli-faults");

TEST_CASE("a full disk, a kill and Ctrl-C leave the earlier files, and no others") {
  // A shell makes its background jobs ignore it.
  std::signal(SIGINT, SIG_DFL);
  for (const Command& command : commands()) {
    CAPTURE(command.words);
    const test::Studio studio;
    const std::string changed = command.words + " " + command.change;
    check_harmless(studio, command.words, "kill", 1, 128 + SIGKILL, "");
    REQUIRE(studio.run(command.words).status == 0);
    const int writes = fill_disk_at_each_write(studio, changed);
    REQUIRE(writes > 0);
    REQUIRE(studio.run(command.words).status == 0);
    check_harmless(studio, changed, "kill", writes, 128 + SIGKILL, "");
    check_harmless(studio, changed, "interrupt", writes / 2 + 1, 128 + SIGINT, "");
  }
}

TEST_CASE("a database keeps its rows through a full disk and a kill") {
  const test::Studio studio;
  const std::string words = "nuclei tissue.png --out found --outputs csv --db r.db";
  REQUIRE(studio.run(words).status == 0);
  const std::string earlier = rows_of_database(studio / "r.db");
  REQUIRE(earlier.starts_with("ok\n"));
  int call = 1;
  for (; run_with(studio, words + " --mpp 0.5", call % 2 == 0 ? "kill" : "full", call).status != 0;
       call += 3) {
    const std::string rows = rows_of_database(studio / "r.db");
    if (rows == earlier) continue;
    // The transaction was complete, so the rows are all new.
    REQUIRE(studio.run(words + " --mpp 0.5").status == 0);
    CHECK(rows == rows_of_database(studio / "r.db"));
    break;
  }
  CHECK(call > 10);
  CHECK(rows_of_database(studio / "r.db") != earlier);
}

TEST_CASE("a failed device allocation is an error that leaves the earlier files") {
  for (const Command& command : commands()) {
    if (command.words.starts_with("volume phantom") || command.words.ends_with(".tif")) continue;
    CAPTURE(command.words);
    const test::Studio studio;
    REQUIRE(studio.run(command.words).status == 0);
    check_harmless(studio, command.words + " --device opencl " + command.change, "device", 2, 1, "memory");
  }
}

TEST_CASE("a process that is killed while it fills the kernel cache blocks no other") {
  const test::Studio studio;
  const std::string words = "blur tissue.png out.png --device opencl";
  const std::string cache = "SCLPP_CACHE_DIR=\"$PWD/cache\" ";
  CHECK(run_with(studio, words, "kill", 1, cache).status == 128 + SIGKILL);
  CHECK_FALSE(std::filesystem::is_empty(studio / "cache"));
  CHECK(studio.run(words, cache).status == 0);
  REQUIRE(studio.run("blur tissue.png cpu.png --device cpu").status == 0);
  CHECK((studio.read("out.png") == studio.read("cpu.png")));
}

TEST_CASE("an output that is an input is refused, under any of its names") {
  const test::Studio studio;
  std::filesystem::create_symlink("tissue.png", studio / "link.png");
  std::filesystem::create_hard_link(studio / "ct.nii", studio / "same.nii");
  std::filesystem::create_symlink("ct.nii", studio / "ct.png");
  for (const char* words :
       {"blur tissue.png ./tissue.png", "blur tissue.png link.png", "table train pets.csv --model pets.csv",
        "table classify pets.csv --model pets.model --out pets.csv", "cube prepare scene.img --out scene.hdr",
        "cube pca scene.hdr --out scene.img", "cube cluster scene.hdr --out scene.img",
        "cube train scene.hdr truth.hdr --model truth.img",
        "cube classify scene.hdr --model scene.model --out o.npy --probabilities scene.hdr",
        "cube filter truth.hdr scene.hdr --out truth.img",
        "volume train ct.nii organs.nii --model organs.nii",
        "volume classify ct.nii --model ct.model --out same.nii",
        "volume render ct.nii --model ct.model --out ct.png"}) {
    studio.check_refused(words, 1, "is an input");
  }
  studio.write("ct.nhdr",
               "NRRD0004\ntype: short\ndimension: 3\nsizes: 2 2 2\nendian: little\nencoding: raw\nbyte skip: "
               "-1\ndata file: ct.nii\n");
  studio.check_refused("volume classify ct.nhdr --model ct.model --out ct.nii", 1, "is an input");
  const std::string image = studio.read("tissue.png");
  CHECK(studio.run("nuclei tissue.png --out found --db tissue.png").status == 1);
  CHECK((studio.read("tissue.png") == image));
}

TEST_SUITE_END();
