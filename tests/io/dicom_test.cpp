#include <fmt/core.h>

#include "io/dicom_fixture.hpp"

using namespace sclpp;
using namespace test;

namespace {

constexpr const char* implicit = "1.2.840.10008.1.2";
constexpr const char* deflated = "1.2.840.10008.1.2.1.99";
constexpr const char* big_endian = "1.2.840.10008.1.2.2";
constexpr const char* jpeg_lossless = "1.2.840.10008.1.2.4.70";
constexpr const char* jpeg_ls = "1.2.840.10008.1.2.4.80";
constexpr const char* jpeg_2000 = "1.2.840.10008.1.2.4.90";
constexpr const char* run_length = "1.2.840.10008.1.2.5";

constexpr Affine axial{{{-0.75, 0, 0, -10}, {0, -0.5, 0, -20}, {0, 0, 2.5, -2.5}}};

/// The pixels of slice `depth` in a volume that is a ramp.
Values layer(int depth, std::size_t count = 6) {
  Values values = ramp(count);
  for (double& value : values) value += depth * count;
  return values;
}

/// Large enough for every codec.
Dicom large_slice(int depth) {
  return Dicom::slice(depth, layer(depth, 64 * 48)).set_short(tag::columns, 64).set_short(tag::rows, 48);
}

struct DicomFiles : Files {
  void add(std::string_view name, const Dicom& dicom) const { put(name, dicom.file()); }
  void add_at(std::initializer_list<double> positions) const {
    for (const double z : positions) add(fmt::format("z{}", z), Dicom::slice(z));
  }
  [[nodiscard]] Volume series() const { return io::read_volume(path()); }
};

}  // namespace

TEST_SUITE_BEGIN("dicom");

TEST_CASE_FIXTURE(DicomFiles, "order and spacing come from positions, not from names or tags") {
  int number = 0;
  for (const int depth : {2, 0, 3, 1}) {
    ++number;
    add(fmt::format("IM{}", number), Dicom::slice(2.5 * (depth - 1), layer(depth))
                                         .set(tag::instance_number, "IS", std::to_string(number))
                                         .set(tag::spacing_between_slices, "DS", "-7")
                                         .set(tag::intercept, "DS", "+0.0E0"));
  }
  const Volume volume = series();
  CHECK(volume.shape == Shape{3, 2, 4});
  CHECK(volume.type == ElementType::i16);
  CHECK(volume.modality == Modality::ct);
  CHECK(values_of(volume) == ramp(24));
  check_affine(volume.geometry, axial);
}

TEST_CASE_FIXTURE(DicomFiles, "sagittal slices ascend along their own normal") {
  for (const int depth : {0, 1}) {
    add(fmt::format("{}.DCM", depth),
        Dicom::slice(0, layer(depth))
            .set(tag::modality, "CS", "MR")
            .set(tag::orientation, "DS", R"(0\1\0\0\0\-1)")
            .set(tag::position, "DS", fmt::format("{}\\20\\30", 10 - 2 * depth)));
  }
  CHECK(values_of(series()) == ramp(12));
  CHECK(series().modality == Modality::other);
  check_affine(series().geometry, {{{0, 0, 2, -10}, {-0.75, 0, 0, -20}, {0, -0.5, 0, 30}}});
}

TEST_CASE_FIXTURE(DicomFiles, "a tilted gantry gives a sheared affine") {
  for (const int z : {0, 2, 4})
    add(std::to_string(z), Dicom::slice(z).set(tag::orientation, "DS", R"(1\0\0\0\0.8\-0.6)"));
  check_affine(series().geometry, {{{-0.75, 0, 0, -10}, {0, -0.4, 0, -20}, {0, -0.3, 2, 0}}});
}

TEST_CASE_FIXTURE(DicomFiles, "slices must form one even grid") {
  SUBCASE("a gap") {
    add_at({1, 2, 4, 5});
    CHECK_ERROR(series(), "a gap of 2 mm between z2 and z4");
  }
  SUBCASE("two spacings") {
    add_at({0, 1, 2, 3.25, 4.5});
    CHECK_ERROR(series(), "unevenly spaced");
  }
  SUBCASE("rounded positions") {
    add_at({0, 0.63, 1.25, 1.88, 2.5});
    CHECK(series().geometry.spacing()[2] == 0.625);
  }
  SUBCASE("a copy") {
    add_at({1, 2});
    add("z2 (copy)", Dicom::slice(2));
    CHECK_ERROR(series(), "z2 and z2 (copy) are at the same position");
  }
  SUBCASE("a localizer") {
    add_at({1, 2});
    add("scout", Dicom::slice(3).set(tag::orientation, "DS", R"(0\1\0\0\0\-1)"));
    CHECK_ERROR(series(), "scout and z1 differ in orientation");
  }
  SUBCASE("another size") {
    add_at({1});
    add("large", large_slice(2));
    CHECK_ERROR(series(), "rows or columns");
  }
  SUBCASE("two series") {
    add_at({1, 2});
    add("other", Dicom::slice(3).set(tag::series, "UI", "1.9").set(tag::description, "LO", "Lung 1.0"));
    CHECK_ERROR(series(), "2 DICOM series");
    CHECK_ERROR(series(), "1.2.3 \"\": 2 images");
    CHECK_ERROR(series(), "1.9 \"Lung 1.0\": 1 images");
  }
}

TEST_CASE_FIXTURE(DicomFiles, "a shared scale stays beside the voxels, and differing ones are applied") {
  const auto scaled = [](double z, const char* slope) {
    return Dicom::slice(z, Values(6, 9)).set(tag::slope, "DS", slope).set(tag::intercept, "DS", "0");
  };
  add("a", scaled(0, "0.5"));
  add("b", scaled(1, "0.5"));
  CHECK(series().type == ElementType::i16);
  CHECK(series().slope == 0.5);
  add("a", scaled(0, "1"));
  CHECK(series().type == ElementType::f32);
  CHECK(values_of(series()) == Values{9, 9, 9, 9, 9, 9, 4.5, 4.5, 4.5, 4.5, 4.5, 4.5});
}

TEST_CASE_FIXTURE(DicomFiles, "bits that are not stored are dropped") {
  Dicom dicom = Dicom::slice(0, {0x0fff, 0x7001, 0x0800, 0, 1, 2});
  dicom.set_short(tag::bits_stored, 12).set_short(tag::high_bit, 11).set(tag::intercept, "DS", "-1000");
  CHECK(values_of(read("a.dcm", dicom.file())) == Values{-1001, -999, -3048, -1000, -999, -998});
  dicom.set_short(tag::is_signed, 0);
  CHECK(values_of(read("a.dcm", dicom.file())) == Values{3095, -999, 1048, -1000, -999, -998});
}

TEST_CASE_FIXTURE(DicomFiles, "stray files are passed over, and slices may lie in a subfolder") {
  for (const std::string folder : {"", "study/series/"}) {
    put(folder + "README", "Patient CD\n");
    put(folder + "DICOMDIR", std::string(128, '\0') + "DICM" + noise(100));
    put(folder + ".DS_Store", noise(6000));
    put(folder + "._a.dcm", noise(300));
    put(folder + "table.bin", std::string("\x08\0", 2) + noise(300));
    put(folder + "empty", "");
    add(folder + "report.dcm", Dicom().set(tag::sop_class, "UI", "1.2.840.10008.5.1.4.1.1.88.11"));
  }
  CHECK_ERROR(series(), "holds no image");
  add("study/series/a.dcm", Dicom::slice(0, layer(0)));
  put("study/series/no_preamble", Dicom::slice(1, layer(1)).data_set());
  CHECK(values_of(series()) == ramp(12));
}

TEST_CASE_FIXTURE(DicomFiles, "slices without positions follow their instance numbers") {
  const auto numbered = [](int depth) {
    return Dicom::slice(0, layer(depth))
        .remove(tag::position)
        .set(tag::instance_number, "IS", std::to_string(depth + 9));
  };
  add("b", numbered(0));
  add("a", numbered(1));
  CHECK(values_of(series()) == ramp(12));
  CHECK_FALSE(series().geometry.oriented);
  add("c", numbered(3));
  CHECK_ERROR(series(), "instance numbers 10 and 12");
}

TEST_CASE_FIXTURE(DicomFiles, "an enhanced file places and scales each of its frames") {
  std::vector<Dicom> frames;
  for (const char* z : {"0", "-2.5"}) {
    const Dicom position = Dicom().set(tag::position, "DS", fmt::format("10\\20\\{}", z));
    const Dicom scale = Dicom().set(tag::intercept, "DS", z);
    frames.push_back(
        Dicom().set_items(tag::plane_position, {position}).set_items(tag::value_transformation, {scale}));
  }
  const Dicom orientation = Dicom().set(tag::orientation, "DS", R"(1\0\0\0\1\0)");
  Dicom dicom = Dicom::slice(0, ramp(12));
  dicom.set(tag::sop_class, "UI", "1.2.840.10008.5.1.4.1.1.2.1").set(tag::frames, "IS", "2");
  dicom.remove(tag::position).remove(tag::orientation).set_items(tag::per_frame_groups, frames);
  dicom.set_items(tag::shared_groups, {Dicom().set_items(tag::plane_orientation, {orientation})});
  for (const std::string& bytes : {dicom.file(), dicom.file_in(implicit), dicom.file_in(run_length)}) {
    const Volume volume = read("a.dcm", bytes);
    CHECK(values_of(volume) == Values{3.5, 4.5, 5.5, 6.5, 7.5, 8.5, 0, 1, 2, 3, 4, 5});
    check_affine(volume.geometry, axial);
  }
}

TEST_CASE_FIXTURE(DicomFiles, "every transfer syntax holds the same voxels") {
  for (const char* syntax : {implicit, deflated, big_endian, jpeg_lossless, jpeg_ls, jpeg_2000, run_length}) {
    INFO(std::string(syntax));
    for (const int depth : {0, 1, 2}) put(std::to_string(9 - depth), large_slice(depth).file_in(syntax));
    CHECK(values_of(series()) == ramp(3 * 64 * 48));
  }
}

TEST_CASE_FIXTURE(DicomFiles, "colours and mosaics are refused by name") {
  CHECK_ERROR(read("a.dcm", Dicom::slice(0, ramp(18)).set_short(tag::samples, 3).file()), "colour images");
  CHECK_ERROR(read("a.dcm", Dicom::slice(0).set(tag::image_type, "CS", "ORIGINAL\\MOSAIC").file()),
              "mosaics");
}

TEST_CASE_FIXTURE(DicomFiles, "a lookup table is refused, and a radiograph has its detector's spacing") {
  CHECK_ERROR(
      read("a.dcm", Dicom::slice(0).set_items(0x0028'3000, {Dicom().set_short(0x0028'3006, 1)}).file()),
      "modality lookup table");
  const Dicom radiograph = Dicom::slice(0).remove(tag::pixel_spacing).set(0x0018'1164, "DS", "0.25\\0.5");
  CHECK(read("a.dcm", radiograph.file()).geometry.spacing() == std::array{0.5, 0.25, 1.0});
}

TEST_CASE_FIXTURE(DicomFiles, "an end slice that is cut to nothing is told by its name") {
  add_at({0, 1});
  put("notes", "");
  CHECK(series().shape[2] == 2);
  put("z2", "");
  CHECK_ERROR(series(), "z2: cut off");
}

TEST_CASE_FIXTURE(DicomFiles, "a cut-off slice fails its whole series") {
  add_at({0, 1});
  const Dicom last = Dicom::slice(2);
  check_every_cut_fails("last.dcm", last.file(), ".");
  check_every_cut_fails("last.dcm", last.file_in(run_length), ".");
  const std::string squeezed = last.file_in(deflated);
  CHECK_ERROR(read("last.dcm", squeezed.substr(0, squeezed.size() - 14)), "cut off");
  put("last.dcm", last.file().substr(0, last.file().size() - 1));
  CHECK_ERROR(series(), fmt::format("last.dcm: cut off: expected {} bytes, found", last.file().size()));
}

TEST_CASE_FIXTURE(DicomFiles, "damaged pixels and absurd headers are silent errors") {
  CHECK_ERROR(read("a.dcm", Dicom::slice(0, ramp(5)).file()), "expected 12 bytes of pixels, found 10");
  CHECK_ERROR(read("a.dcm", Dicom::slice(0).set(tag::frames, "IS", "2000000000").file()),
              "2000000000 frames");
  CHECK_ERROR(read("a.dcm", Dicom::slice(0).set(tag::position, "DS", "1\\x\\3").file()),
              "ImagePositionPatient");

  std::string garbled = Dicom::slice(0).file_in(implicit);
  garbled[garbled.find("MONOCHROME2") - 1] = '\x7f';
  CHECK_ERROR(read("a.dcm", garbled), "cut off or damaged");

  for (const char* syntax : {jpeg_lossless, jpeg_ls}) {
    std::string bytes = large_slice(0).file_in(syntax);
    bytes.replace(bytes.size() - 60, 2, "\xff\xd9");
    std::string message;
    CHECK(printed_by([&] { message = error_of([&] { (void)read("a.dcm", bytes); }); }).empty());
    CHECK_CONTAINS(message, "damaged");
  }
}

TEST_SUITE_END();
