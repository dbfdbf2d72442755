#include "io/fixtures.hpp"

using namespace sclpp;
using namespace test;

namespace {

constexpr Affine turned{{{0, 3, 0, -10}, {-2, 0, 0, -20}, {0, 0, 4, 30}}};

std::string nrrd(const std::string& fields, const std::string& encoding = "raw") {
  return "NRRD0005\ntype: short\ndimension: 3\nsizes: 2 3 4\nendian: little\nencoding: " + encoding + "\n" +
         fields;
}

std::string in_space(const std::string& space) {
  return nrrd("space: " + space + "\nspace directions: (0,2,0) (-3,0,0) (0,0,4)\nspace origin: (10,20,30)\n");
}

std::string metaimage(const std::string& fields, const std::string& data_file = "LOCAL") {
  return "ObjectType = Image\nNDims = 3\nDimSize = 2 3 4\nElementType = MET_SHORT\n" + fields +
         "ElementDataFile = " + data_file + "\n";
}

void put_slices(const Files& files) {
  for (int slice = 0; slice < 4; ++slice) {
    files.put("s0" + std::to_string(slice + 1), small_voxels().substr(12 * slice, 12));
  }
}

}  // namespace

TEST_SUITE_BEGIN("nrrd");

TEST_CASE_FIXTURE(Files, "every NRRD encoding holds the same voxels") {
  CHECK(values_of(read("a.nrrd", nrrd("\n") + small_voxels())) == ramp(24));
  CHECK(values_of(read("A.NRRD", nrrd("\n", "gzip") + gzip(small_voxels()))) == ramp(24));
  CHECK(values_of(read("a.nrrd", nrrd("line skip: 1\nbyte skip: 2\n\nnote\nxx") + small_voxels())) ==
        ramp(24));
  const std::string windows =
      "NRRD0004\r\ntype: int16\r\ndimension: 3\r\nsizes: 2 3 4\r\nendian: big\r\nencoding: raw\r\n\r\n";
  CHECK(values_of(read("a.nrrd", windows + small_voxels(true))) == ramp(24));

  std::string text;
  for (int value = 0; value < 23; ++value) text += std::to_string(value) + " ";
  CHECK(values_of(read("a.nrrd", nrrd("\n", "ascii") + text + "23")) == ramp(24));
  CHECK_ERROR(read("a.nrrd", nrrd("\n", "ascii") + text), "cut off");
}

TEST_CASE_FIXTURE(Files, "a detached NRRD with byte skip -1 opens from another folder") {
  const std::string header = nrrd("byte skip: -1\ndata file: data/a.raw\n");
  put("scan/data/a.raw", "a foreign header" + small_voxels());
  CHECK(values_of(io::read_volume(relative(put("scan/a.nhdr", header)))) == ramp(24));
  put("scan/data/a.gz", gzip("a foreign header" + small_voxels()));
  CHECK(values_of(read("scan/b.nhdr", nrrd("byte skip: -1\ndata file: data/a.gz\n", "gzip"))) == ramp(24));

  put("scan/data/a.raw", small_voxels().substr(1));
  CHECK_ERROR(read("scan/a.nhdr", header), "a.raw: cut off: expected 48 bytes, found 47");
  CHECK_ERROR(read("b.nhdr", header), "a.raw");
}

TEST_CASE_FIXTURE(Files, "a typed NRRD header may have stray spaces and no last line break") {
  put("a.raw", "xx" + small_voxels());
  CHECK(values_of(read("a.nhdr", nrrd("data file: a.raw \n \nbyte skip: 2"))) == ramp(24));
}

TEST_CASE_FIXTURE(Files, "an NRRD may have a data file a slice") {
  put_slices(*this);
  CHECK(values_of(read("a.nhdr", nrrd("data file: s%02d 1 4 1\n"))) == ramp(24));
  CHECK(values_of(read("a.nhdr", nrrd("data file: LIST\ns01\ns02\ns03\ns04\n"))) == ramp(24));
}

TEST_CASE_FIXTURE(Files, "NRRD spaces and units become RAS millimetres") {
  const auto geometry = [&](const std::string& header) {
    return read("a.nrrd", header + "\n" + small_voxels()).geometry;
  };
  check_affine(geometry(in_space("left-posterior-superior")), turned);
  check_affine(geometry(in_space("RAS")), {{{0, -3, 0, 10}, {2, 0, 0, 20}, {0, 0, 4, 30}}});
  check_affine(geometry(in_space("LAS")), {{{0, 3, 0, -10}, {2, 0, 0, 20}, {0, 0, 4, 30}}});
  CHECK(geometry(in_space("LPS") + "space units: \"cm\" \"cm\" \"cm\"\n").spacing() ==
        std::array{20.0, 30.0, 40.0});

  const Geometry plain = geometry(nrrd("spacings: 500 nan 2\nunits: \"um\" \"\" \"mm\"\n"));
  CHECK_FALSE(plain.oriented);
  CHECK(plain.spacing() == std::array{0.5, 1.0, 2.0});
  CHECK(geometry(nrrd("spacings: 500 2e6 1\nunits: \"Micrometers\" \"nanometre\" \"ms\"\n")).spacing() ==
        std::array{0.5, 2.0, 1.0});
  CHECK(geometry(nrrd("axis mins: 0 0 1\naxis maxs: 4 6 3\ncenterings: cell node cell\n")).spacing() ==
        std::array{2.0, 3.0, 0.5});
  CHECK_ERROR(geometry(nrrd("spacings: 1e30 1 1\n")), "outside the limits");
  CHECK_ERROR(geometry(nrrd("space: RAS\nspace directions: (1,0,0) (1,0,0) (0,0,1)\n")), "parallel");
}

TEST_CASE_FIXTURE(Files, "an NRRD axis of components is not space") {
  CHECK_ERROR(read("a.nrrd", nrrd("kinds: 2-vector domain domain\n\n") + small_voxels()),
              "2 colours or components");
  const Volume one_layer =
      read("a.nrrd",
           "NRRD0004\ntype: short\ndimension: 4\nsizes: 1 2 3 4\nendian: little\nencoding: raw\n"
           "space: LPS\nspace directions: none (0,2,0) (-3,0,0) (0,0,4)\n"
           "space origin: (10,20,30)\nkinds: list domain domain domain\n\n" +
               small_voxels());
  CHECK(one_layer.shape == Shape{2, 3, 4});
  check_affine(one_layer.geometry, turned);
}

TEST_CASE_FIXTURE(Files, "a cut-off or damaged NRRD is an error") {
  const std::string compressed = nrrd("\n", "gzip") + gzip(small_voxels());
  check_every_cut_fails("a.nrrd", in_space("LPS") + "\n" + small_voxels());
  check_every_cut_fails("a.nrrd", nrrd("byte skip: -1\n\n") + small_voxels());
  check_every_cut_fails("a.nrrd", compressed);
  CHECK_ERROR(read("a.nrrd", with_byte_flipped(compressed, 6)), "checksum");
  CHECK_ERROR(read("a.nrrd", nrrd("spacings: 1 2\n\n")), "spacings");
  for (const std::string encoding : {"raw", "gzip", "ascii"}) {
    const std::string absurd = "NRRD0004\ntype: uchar\ndimension: 3\nsizes: 99999 99999 99999\nencoding: ";
    CHECK_ERROR(read("a.nrrd", absurd + encoding + "\n\n1 2 3"), "cut off");
  }
}

TEST_SUITE_END();
TEST_SUITE_BEGIN("metaimage");

TEST_CASE_FIXTURE(Files, "every MetaImage layout holds the same voxels") {
  CHECK(values_of(read("a.mha", metaimage("") + small_voxels())) == ramp(24));
  CHECK(values_of(read("A.MHA", metaimage("ElementByteOrderMSB = True\r\n") + small_voxels(true))) ==
        ramp(24));
  CHECK(values_of(read("a.mha", metaimage("CompressedData = True\n") + zlib(small_voxels()))) == ramp(24));
  CHECK(values_of(read("a.mha", metaimage("CompressedData = True\n") + gzip(small_voxels()))) == ramp(24));

  put("scan/50% dose.raw", "skip" + small_voxels());
  CHECK(values_of(read("scan/a.mhd", metaimage("HeaderSize = 4\n", "50% dose.raw"))) == ramp(24));
  CHECK(values_of(read("scan/a.mhd", metaimage("HeaderSize = -1\n", "50% dose.raw"))) == ramp(24));
  put_slices(*this);
  CHECK(values_of(read("a.mhd", metaimage("", "s%02d 1 4 1"))) == ramp(24));
  CHECK(values_of(read("a.mhd", metaimage("", "LIST\ns01\ns02\ns03\ns04"))) == ramp(24));
}

TEST_CASE_FIXTURE(Files, "a MetaImage matrix lists each axis's direction in LPS") {
  const std::string spacing = "ElementSpacing = 2 3 4\n";
  const std::string placement =
      "TransformMatrix = 0 1 0 -1 0 0 0 0 1\nOffset = 10 20 30\nModality = MET_MOD_CT\n";
  const Volume placed = read("a.mha", metaimage(spacing + placement) + small_voxels());
  check_affine(placed.geometry, turned);
  CHECK(placed.geometry.oriented);
  CHECK(placed.modality == Modality::ct);

  const Geometry plain = read("a.mha", metaimage(spacing) + small_voxels()).geometry;
  CHECK_FALSE(plain.oriented);
  CHECK(plain.spacing() == std::array{2.0, 3.0, 4.0});
}

TEST_CASE_FIXTURE(Files, "a cut-off or damaged MetaImage is an error") {
  const std::string compressed = metaimage("CompressedData = True\n") + zlib(small_voxels());
  check_every_cut_fails("a.mha", metaimage("") + small_voxels());
  check_every_cut_fails("a.mha", compressed);
  put("a.mhd", metaimage("", "a.raw"));
  check_every_cut_fails("a.raw", small_voxels(), "a.mhd");
  CHECK_ERROR(read("a.mha", with_byte_flipped(compressed, 2)), "checksum");
  CHECK_ERROR(read("a.mhd", metaimage("", "absent.raw")), "absent.raw: cannot open");
  CHECK_ERROR(read("a.mhd", metaimage("", "LIST\na.raw\na.raw")), "4 data files, found 2");
  CHECK_ERROR(read("a.mha", metaimage("DimSize = 2 3\n")), "DimSize should have 3 values");
  CHECK_ERROR(read("a.mha", metaimage("DimSize = 9999999 9999999 9999999\n")), "impossibly large");
  CHECK_ERROR(read("a.mha", metaimage("ElementSpacing = 0,5 1 1\n")),
              "ElementSpacing has the invalid value \"0,5\"");
  CHECK_ERROR(read("a.mha", metaimage("ElementNumberOfChannels = 3\n") + noise(144)), "3 colours");
}

TEST_SUITE_END();
