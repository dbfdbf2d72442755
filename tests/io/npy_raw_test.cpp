#include <fmt/format.h>

#include <fstream>

#include "io/fixtures.hpp"

using namespace sclpp;
using namespace test;

namespace {

/// The array whose voxels are a ramp, with its last axis fastest.
Values ramp_in_c_order(const Shape& shape) {
  Values values;
  for (std::size_t i = 0; i < shape[0]; ++i) {
    for (std::size_t j = 0; j < shape[1]; ++j) {
      for (std::size_t k = 0; k < shape[2]; ++k) values.push_back(i + shape[0] * (j + shape[1] * k));
    }
  }
  return values;
}

}  // namespace

TEST_SUITE_BEGIN("npy");

TEST_CASE_FIXTURE(Files, "array[i, j, k] is voxel (i, j, k) for every type, order and version") {
  const std::array codes{"u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8", "f4", "f8"};
  for (std::size_t index = 0; index < codes.size(); ++index) {
    const auto type = static_cast<ElementType>(index);
    for (const bool fortran_order : {false, true}) {
      for (const bool big_endian : {false, true}) {
        const std::string code = fmt::format("'{}{}'", big_endian ? '>' : '<', codes[index]);
        const Values values = fortran_order ? ramp(24) : ramp_in_c_order({2, 3, 4});
        const Volume volume = read("a.npy", npy(code, "2, 3, 4", fortran_order, 1 + index % 3) +
                                                stored_as(type, values, big_endian));
        CHECK(volume.shape == Shape{2, 3, 4});
        CHECK(volume.type == type);
        CHECK(values_of(volume) == ramp(24));
        CHECK_FALSE(volume.geometry.oriented);
      }
    }
  }
}

TEST_CASE_FIXTURE(Files, "C order is transposed across tiles") {
  for (const Shape& shape : {Shape{70, 47, 53}, Shape{50001, 3, 1}, Shape{1, 1, 5000}}) {
    const std::string header = npy("'<u4'", fmt::format("{}", fmt::join(shape, ", ")), false);
    const auto file = put("a.npy", header + stored_as(ElementType::u32, ramp_in_c_order(shape)));
    CHECK(values_of(io::read_volume(file, {{}, {}, {}, 3})) == ramp(voxel_count(shape)));
  }
}

TEST_CASE_FIXTURE(Files, "a boolean picture is a slice of bytes") {
  const Volume mask = read("A.NPY", npy("'|b1'", "2L, 2L", false) + stored_as(ElementType::u8, {1, 1, 0, 0}));
  CHECK(mask.shape == Shape{2, 2, 1});
  CHECK(values_of(mask) == Values{1, 0, 1, 0});
}

TEST_CASE_FIXTURE(Files, "a cut-off or unusable NPY file is an error") {
  check_every_cut_fails("a.npy", npy("'<i2'", "2, 3, 4", false) + small_voxels());
  check_every_cut_fails("a.npy", npy("'<i2'", "2, 3, 4", true, 2) + small_voxels());
  CHECK_ERROR(read("a.npy", npy("'|O'", "2,", false)), "dtype O is not supported");
  CHECK_ERROR(read("a.npy", npy("[('x', '<f4')]", "2,", false)), "records");
  CHECK_ERROR(read("a.npy", npy("'<f4'", "0, 3", false)), "0x3 is empty");
  CHECK_ERROR(read("a.npy", npy("'<f4'", "-1, 3", false)), "invalid value \"-1\"");
  CHECK_ERROR(read("a.npy", npy("'<f4'", "4294967296, 4294967296", false)), "impossibly large");
  CHECK_ERROR(read("a.npy", noise(100)), "not an NPY file");
}

TEST_SUITE_END();
TEST_SUITE_BEGIN("raw");

TEST_CASE_FIXTURE(Files, "a shape and a type make any file raw") {
  const io::ReadOptions options{Shape{2, 3, 4}, ElementType::i16, {{0.5, 1, 2}}};
  const Volume volume = io::read_volume(put("a.nii", small_voxels()), options);
  CHECK(values_of(volume) == ramp(24));
  CHECK(volume.geometry.spacing() == std::array{0.5, 1.0, 2.0});
  CHECK_FALSE(volume.geometry.oriented);
  CHECK(values_of(io::read_volume(put("a.raw", "\x1f\x8b" + small_voxels().substr(2)), options))[23] == 23);

  CHECK_ERROR(io::read_volume(put("a.raw", noise(47)), options),
              "expected 48 bytes for 2x3x4 int16 voxels, found 47");
  CHECK_ERROR(io::read_volume(put("a.raw", noise(49)), options), "found 49");
  CHECK_ERROR(read("a.raw", small_voxels()), "give their shape and type");
  CHECK_ERROR(io::read_volume(path() / "a.raw", {options.shape, {}, {}}), "both a shape and a type");
  CHECK_ERROR(io::read_volume(path() / "a.raw", {options.shape, options.type, {{1, 0, 1}}}), "positive");
}

TEST_CASE_FIXTURE(Files, "voxels may start past 2^32 bytes") {
  std::ofstream(path() / "sparse.raw", std::ios::binary).seekp(5'000'000'000) << small_voxels();
  const Volume volume = read("a.mhd",
                             "NDims = 1\nDimSize = 24\nElementType = MET_SHORT\nHeaderSize = 5000000000\n"
                             "ElementDataFile = sparse.raw");
  CHECK(values_of(volume) == ramp(24));
}

TEST_SUITE_END();
