#include <fcntl.h>
#include <png.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <iterator>

#include "io/fixtures.hpp"
#include "sclpp/host_memory.hpp"
#include "sclpp/io/image_file.hpp"
#include "sclpp/io/output_file.hpp"
#include "sclpp/io/output_group.hpp"

using namespace sclpp;
using namespace test;
namespace fs = std::filesystem;

namespace {

constexpr std::array volume_names{"a.nii", "A.NII.GZ", "a.nrrd"};

auto entries_in(const fs::path& folder) {
  return std::distance(fs::directory_iterator(folder), {});
}

}  // namespace

TEST_SUITE_BEGIN("output");

TEST_CASE_FIXTURE(Files, "a file is replaced only by a commit") {
  const fs::path target = put("a.txt", "old");
  io::OutputFile(target).write("abandoned");
  CHECK(read_file(target) == "old");
  CHECK(entries_in(path()) == 1);

  fs::permissions(target, fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink("a.txt", path() / "link");
  io::OutputFile file(path() / "link");
  file.write("new");
  CHECK(read_file(target) == "old");
  file.commit();
  CHECK(read_file(target) == "new");
  CHECK(fs::status(target).permissions() == (fs::perms::owner_read | fs::perms::owner_write));
  CHECK(entries_in(path()) == 2);
}

TEST_CASE_FIXTURE(Files, "a link to a file that is not there yet is kept") {
  fs::create_symlink("a.txt", path() / "link");
  io::OutputFile file(path() / "link");
  file.write("new");
  file.commit();
  CHECK(read_file(path() / "a.txt") == "new");
  fs::create_symlink("absent/../loop", path() / "loop");
  CHECK_ERROR(io::check_output(path() / "loop"), "cannot write");
}

TEST_CASE_FIXTURE(Files, "an unfinished file has no name that an interrupted job could leave behind") {
  const int probe = open(path().c_str(), O_RDWR | O_TMPFILE, 0600);
  const bool is_possible = probe >= 0 && close(probe) == 0;
  io::OutputFile file(path() / "a.txt");
  file.write("unfinished");
  CHECK(entries_in(path()) == (is_possible ? 0 : 1));
}

TEST_CASE_FIXTURE(Files, "the files of a group are replaced together or not at all") {
  const auto write_pair = [&] {
    io::OutputGroup inner;
    for (const char* name : {"a", "b"}) {
      io::OutputFile file(path() / name);
      file.write("new");
      file.commit();
    }
    inner.commit();
  };
  put("a", "old");
  for (const bool commit : {false, true}) {
    {
      io::OutputGroup outer;
      write_pair();
      CHECK(read_file(path() / "a") == "old");
      if (commit) outer.commit();
    }
    CHECK(read_file(path() / "a") == (commit ? "new" : "old"));
    CHECK(entries_in(path()) == (commit ? 2 : 1));
  }
}

TEST_CASE_FIXTURE(Files, "an unusable output is refused before any work") {
  CHECK_ERROR(io::check_volume_output(path() / "a.mha"),
              "a.mha: a volume is written as .nii, .nii.gz or .nrrd");
  CHECK_ERROR(io::check_volume_output(path() / "absent/a.nii"), "there is no folder");
  fs::create_directory(path() / "folder.nii");
  CHECK_ERROR(io::check_volume_output(path() / "folder.nii"), "folder.nii: cannot write");
  CHECK_ERROR(io::write_volume(path() / "a.nii", {}), "empty");
  CHECK(error_of([&] { io::check_volume_output(path() / "a.nii.gz"); }) == "no error");
  CHECK(entries_in(path()) == 1);
}

TEST_CASE_FIXTURE(Files, "a write that runs out of room is an error, and the old file stays") {
  const Volume volume = make_volume({100, 100, 100}, ElementType::u8, noise(1'000'000));
  rlimit usual{};
  REQUIRE(getrlimit(RLIMIT_FSIZE, &usual) == 0);
  const rlimit small{300'000, usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  for (const char* name : volume_names) {
    const fs::path target = put(name, "old");
    setrlimit(RLIMIT_FSIZE, &small);
    const std::string message = error_of([&] { io::write_volume(target, volume); });
    setrlimit(RLIMIT_FSIZE, &usual);
    CHECK_CONTAINS(message, target.string() + ": cannot write");
    CHECK(read_file(target) == "old");
  }
  std::signal(SIGXFSZ, handler);
  CHECK(entries_in(path()) == 3);
}

TEST_CASE_FIXTURE(Files, "every type and geometry survives every format") {
  constexpr Affine oblique{{{1.2, -1.6, 0.001, -90.5}, {1.6, 1.2, 0, 12.25}, {0, 0, -3, 7}}};
  constexpr Affine spacing_only{{{0.5, 0, 0, 0}, {0, 2, 0, 0}, {0, 0, 3, 0}}};
  for (std::size_t index = 0; index < element_type_names.size(); ++index) {
    const auto type = static_cast<ElementType>(index);
    Volume volume = make_volume({3, 2, 4}, type, stored_as(type, ramp(24)));
    volume.geometry.oriented = index % 2 == 1;
    volume.geometry.affine = volume.geometry.oriented ? oblique : spacing_only;
    for (const char* name : volume_names) {
      io::write_volume(path() / name, volume);
      const Volume copy = io::read_volume(path() / name);
      CHECK(copy.shape == volume.shape);
      CHECK(copy.type == type);
      CHECK(values_of(copy) == ramp(24));
      CHECK(copy.geometry.oriented == volume.geometry.oriented);
      check_affine(copy.geometry, volume.geometry.affine);
    }
  }
}

TEST_CASE_FIXTURE(Files, "labels take the smallest type that holds their ids") {
  using Type = ElementType;
  const std::vector<std::pair<std::vector<std::int64_t>, Type>> cases{
      {{0, 255}, Type::u8},
      {{-3, 4}, Type::i8},
      {{256, 0}, Type::u16},
      {{-1, 128}, Type::i16},
      {{0, 70000}, Type::u32},
      {{-1, 40000}, Type::i32},
      {{7, std::int64_t{1} << 40}, Type::i64}};
  std::vector<std::uint8_t> indices(3 * 100'003);
  for (std::size_t voxel = 0; voxel < indices.size(); ++voxel) indices[voxel] = voxel % 7 == 0;
  for (const auto& [ids, type] : cases) {
    Values expected(indices.size());
    for (std::size_t voxel = 0; voxel < indices.size(); ++voxel) expected[voxel] = ids[indices[voxel]];
    for (const char* name : volume_names) {
      io::write_labels(path() / name, {{3, 100'003, 1}, borrow(indices.data()), ids, {}});
      const Volume copy = io::read_volume(path() / name);
      CHECK(copy.type == type);
      CHECK(values_of(copy) == expected);
    }
  }
}

TEST_CASE_FIXTURE(Files, "gzip output is one member, the same for any number of threads") {
  constexpr std::size_t slice = 500 * 500;
  std::string voxels = noise(12 * slice) + std::string(4 * slice, '\0');
  for (std::size_t index = 4 * slice; index < 12 * slice; ++index) voxels[index] &= 3;
  const Volume volume = make_volume({500, 500, 16}, ElementType::u8, voxels);
  io::write_volume(path() / "plain.nii", volume);
  io::write_volume(path() / "one.nii.gz", volume, 1);
  const std::string compressed = read_file(path() / "one.nii.gz");
  CHECK(compressed.size() < voxels.size() / 2);
  CHECK((gunzip(compressed) == read_file(path() / "plain.nii")));
  CHECK(values_of(io::read_volume(path() / "one.nii.gz")) == values_of(volume));
  for (const int threads : {2, 7}) {
    io::write_volume(path() / "many.nii.gz", volume, threads);
    CHECK((read_file(path() / "many.nii.gz") == compressed));
  }
}

TEST_CASE_FIXTURE(Files, "a PNG keeps every byte of the picture") {
  const std::string bytes = noise(37 * 11 * 4);
  Picture picture{37, 11, {bytes.begin(), bytes.end()}};
  io::write_png(path() / "a.png", picture);

  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  REQUIRE(png_image_begin_read_from_file(&image, (path() / "a.png").c_str()) != 0);
  CHECK(image.width == 37);
  std::vector<std::uint8_t> decoded(PNG_IMAGE_SIZE(image));
  REQUIRE(png_image_finish_read(&image, nullptr, decoded.data(), 0, nullptr) != 0);
  CHECK(decoded == picture.rgba);

  picture.height = 12;
  CHECK_ERROR(io::write_png(path() / "b.png", picture), "37x12");
  CHECK(entries_in(path()) == 1);
}

TEST_SUITE_END();
