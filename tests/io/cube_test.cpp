#include <fmt/format.h>
#include <matio.h>
#include <tiffio.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <numeric>

#include "io/fixtures.hpp"
#include "io/image_fixture.hpp"
#include "sclpp/host_memory.hpp"
#include "sclpp/io/csv.hpp"
#include "sclpp/io/cube_file.hpp"
#include "sclpp/io/image_file.hpp"
#include "sclpp/io/mat_file.hpp"

using namespace sclpp;
using namespace test;

namespace {

constexpr CubeShape small{2, 3, 4};

/// A cube's values, pixel by pixel. They fit in any type.
Values pattern(const CubeShape& shape) {
  Values values = ramp(shape.values());
  for (double& value : values) value = std::fmod(value, 127);
  return values;
}

/// `order` names the axes, slowest first: "bls" is band, line, sample.
Values reordered(const CubeShape& shape, std::string_view order) {
  const std::map<char, std::pair<std::size_t, std::size_t>> axes{
      {'l', {shape.lines, shape.samples * shape.bands}},
      {'s', {shape.samples, shape.bands}},
      {'b', {shape.bands, 1}}};
  const auto [slow, middle, fast] = std::array{axes.at(order[0]), axes.at(order[1]), axes.at(order[2])};
  const Values pixels = pattern(shape);
  Values values;
  for (std::size_t i = 0; i < slow.first; ++i) {
    for (std::size_t j = 0; j < middle.first; ++j) {
      for (std::size_t k = 0; k < fast.first; ++k)
        values.push_back(pixels[i * slow.second + j * middle.second + k * fast.second]);
    }
  }
  return values;
}

Values lines_of(const Cube& cube, std::size_t first, std::size_t count) {
  const auto values = cube.read(first, count);
  return {values.get(), values.get() + count * cube.shape.samples * cube.shape.bands};
}

/// Reads it whole, and a strip of it.
void check_pattern(const io::CubeFile& file, const CubeShape& shape) {
  REQUIRE(file.cube.shape == shape);
  const Values expected = pattern(shape);
  CHECK(lines_of(file.cube, 0, shape.lines) == expected);
  const std::size_t first = shape.lines / 2;
  const std::size_t count = (shape.lines + 2) / 3;
  const std::span strip =
      std::span(expected).subspan(first * shape.samples * shape.bands, count * shape.samples * shape.bands);
  CHECK(lines_of(file.cube, first, count) == Values(strip.begin(), strip.end()));
}

std::string header(const CubeShape& shape, int type = 1, std::string_view interleave = "bip") {
  return fmt::format("ENVI\nsamples = {}\nlines = {}\nbands = {}\ndata type = {}\ninterleave = {}\n",
                     shape.samples, shape.lines, shape.bands, type, interleave);
}

struct CubeFiles : Files {
  io::CubeFile envi(std::string_view text,
                    const std::string& data = stored_as(ElementType::u8, pattern(small))) const {
    put("c.img", data);
    return io::open_cube(put("c.hdr", text));
  }

  /// Each variable holds the pattern, in its shape.
  std::filesystem::path mat(const std::map<std::string, CubeShape>& variables, mat_ft version) const {
    mat_t* file = Mat_CreateVer((path() / "c.mat").c_str(), nullptr, version);
    for (const auto& [name, shape] : variables) {
      Values values = reordered(shape, "bsl");
      std::array axes{shape.lines, shape.samples, shape.bands};
      matvar_t* variable = Mat_VarCreate(name.c_str(), MAT_C_DOUBLE, MAT_T_DOUBLE, shape.bands == 1 ? 2 : 3,
                                         axes.data(), values.data(), 0);
      REQUIRE(Mat_VarWrite(file, variable, MAT_COMPRESSION_ZLIB) == 0);
      Mat_VarFree(variable);
    }
    Mat_Close(file);
    return path() / "c.mat";
  }
};

Cube small_cube() {
  const auto values = allocate_host<float>(small.values());
  std::iota(values.get(), values.get() + small.values(), 0.0F);
  return {small, {400.125, 500, 600, 700}, [values](std::size_t first, std::size_t) {
            return std::shared_ptr<const float[]>(values, values.get() + first * small.samples * small.bands);
          }};
}

const std::array<std::pair<const char*, const char*>, 3> interleaves{
    {{"bsq", "bls"}, {"bil", "lbs"}, {"bip", "lsb"}}};

}  // namespace

TEST_SUITE_BEGIN("cube");

TEST_CASE_FIXTURE(CubeFiles, "every ENVI interleave, type and byte order gives the same values") {
  using enum ElementType;
  const std::map<int, ElementType> types{{1, u8},   {2, i16},  {3, i32},  {4, f32}, {5, f64},
                                         {12, u16}, {13, u32}, {14, i64}, {15, u64}};
  for (const auto& [interleave, order] : interleaves) {
    for (const auto& [code, type] : types) {
      for (const int big_endian : {0, 1}) {
        const std::string text =
            header(small, code, interleave) + fmt::format("byte order = {}\nheader offset = 3\n", big_endian);
        CAPTURE(text);
        check_pattern(envi(text, "abc" + stored_as(type, reordered(small, order), big_endian != 0)), small);
      }
    }
    const CubeShape many_tiles{61, 103, 43};
    check_pattern(envi(header(many_tiles, 2, interleave), stored_as(i16, reordered(many_tiles, order))),
                  many_tiles);
  }
  check_pattern(envi(header(small) + "file compression = 1\n", gzip(stored_as(u8, pattern(small)))), small);
}

TEST_CASE_FIXTURE(CubeFiles, "an ENVI header is read however it is laid out") {
  const io::CubeFile file = envi(
      "\xEF\xBB\xBF"
      "ENVI\r\n; lines = 9\r\nDescription = {a = b\r\n bands = 7; \xE9}\r\nSamples=3\r\nLINES   = 2 ; two\r\n"
      "bands = 4\r\nData  Type = 1\r\nsensor type =\r\nbyte order =\r\nfwhm = {}\r\nInterleave = BIP\r\n"
      "Wavelength Units = Micrometers\r\nwavelength =\r\n{\r\n 0.5,\r\n; checked\r\n 0.75, 1\r\n, 2.5,\r\n}");
  check_pattern(file, small);
  CHECK(file.cube.wavelengths == Values{500, 750, 1000, 2500});
  const auto wavelengths = [&](const char* lines) { return envi(header(small) + lines).cube.wavelengths; };
  CHECK(wavelengths("wavelength = {0.5, 1, 2, 4}") == Values{500, 1000, 2000, 4000});
  CHECK(wavelengths("wavelength = {500 600 700 800}") == Values{500, 600, 700, 800});
  CHECK(wavelengths("wavelength = {1e3,2e3,4e3,5e3}\nwavelength units = Wavenumber") ==
        Values{1e4, 5e3, 2500, 2e3});
  CHECK(wavelengths("wavelength = {1,2,3,4}\nwavelength units = Index").empty());
}

TEST_CASE_FIXTURE(CubeFiles, "a faulty ENVI header gets an error that names the field") {
  for (const std::string key : {"samples", "lines", "bands", "data type", "interleave"}) {
    std::string text = header(small);
    CHECK_ERROR(envi(text.insert(text.find(key), ";")), "c.hdr: the header has no \"" + key);
  }
  CHECK_ERROR(envi(header(small, 6)), "data type 6 is not supported");
  CHECK_ERROR(envi(header(small, 1, "bop")), "interleave is \"bop\"");
  CHECK_ERROR(envi(header({0, 3, 4})), "is empty");
  CHECK_ERROR(envi(header({1ULL << 32, 1ULL << 32, 4})), "impossibly large");
  CHECK_ERROR(envi(header(small) + "lines = 1"), "gives lines twice");
  CHECK_ERROR(envi(header(small) + "byte order = 2"), "byte order is 2");
  CHECK_ERROR(envi(header(small) + "header offset = -1"), "header offset has the invalid value");
  CHECK_ERROR(envi(header(small) + "wavelength = {1, 2}"), "wavelength has 2 values, but there are 4 bands");
  CHECK_ERROR(envi(header(small) + "bbl = {0, 0, 0, 0}"), "every band");
  CHECK_ERROR(envi(header(small) + "description = {on\nbyte order = 1"), "never closed");
  CHECK_ERROR(envi(header(small) + "major frame offsets = {8, 0}"), "not supported");
  CHECK_ERROR(envi(header(small), std::string(23, 'x')), "c.img: cut off: expected 24 bytes, found 23");
  CHECK_ERROR(io::open_cube(put("alone.hdr", header(small))), "there is no data file");
  CHECK_ERROR(io::open_cube(put("lost.img", "x")), "there is no ENVI header");
}

TEST_CASE_FIXTURE(CubeFiles, "bands and offsets past 2^31 bytes are found") {
  const CubeShape shape{1 << 16, 40'000, 2};
  const std::size_t offset = 3ULL << 30;
  std::ofstream sparse(path() / "big.img", std::ios::binary);
  sparse.seekp(static_cast<std::streamoff>(offset + shape.pixels() - 1)).put(7);
  sparse.seekp(static_cast<std::streamoff>(offset + shape.values() - 1)).put(9).flush();
  const Cube cube =
      io::open_cube(put("big.hdr", header(shape, 1, "bsq") + fmt::format("header offset = {}", offset))).cube;
  const Values line = lines_of(cube, shape.lines - 1, 1);
  CHECK(Values(line.end() - 3, line.end()) == Values{0, 7, 9});
  CHECK_ERROR(cube.read(shape.lines, 1), "cannot read 1 lines");
}

TEST_CASE_FIXTURE(CubeFiles, "the header decides what raw data is") {
  for (const std::string_view start : {std::string_view("\x1F\x8B\x08\1"), std::string_view("II*\0", 4)}) {
    envi(header({1, 1, 4}), std::string(start));
    CHECK(io::is_envi_file(path() / "c.img"));
    CHECK(lines_of(io::open_cube(path() / "c.img").cube, 0, 1)[0] == start[0]);
  }
  CHECK_FALSE(io::is_envi_file(put("c.csv", "a,b")));
  CHECK_FALSE(io::is_envi_file(put("analyze.hdr", std::string("\x5C\1\0\0", 4))));
}

TEST_CASE_FIXTURE(CubeFiles, "bad bands are left out, and the value to ignore is NaN") {
  for (const auto& [interleave, order] : interleaves) {
    const io::CubeFile file =
        envi(header(small, 2, interleave) +
                 "bbl = {1, 0, 1.0, 0.0}\nwavelength = {400,500,600,700}\ndata ignore value = 6.0e0",
             stored_as(ElementType::i16, reordered(small, order)));
    CHECK(file.cube.wavelengths == Values{400, 600});
    CHECK(fmt::to_string(fmt::join(lines_of(file.cube, 0, 1), " ")) == "0 2 4 nan 8 10");
    CHECK(file.statistics().count == 11);
    CHECK(file.statistics().sum == 126);
  }
  const std::string lowest = stored_as(ElementType::f32, {-3.4028234663852886e38, 0.1F});
  CHECK(envi(header({1, 2, 1}, 4) + "data ignore value = -3.4028235e+38", lowest).statistics().min == 0.1F);
  CHECK(envi(header({1, 2, 1}, 4) + "data ignore value = 0.1", lowest).statistics().count == 1);
  CHECK(envi(header(small) + "data ignore value = -255").statistics().count == 24);
}

TEST_CASE_FIXTURE(CubeFiles, "MAT and NPY files have the same axes") {
  for (const CubeShape& shape : {small, CubeShape{61, 103, 43}}) {
    const std::string axes = fmt::format("({}, {}, {})", shape.lines, shape.samples, shape.bands);
    check_pattern(
        io::open_cube(put("c.npy", npy("'<f4'", axes, false) + stored_as(ElementType::f32, pattern(shape)))),
        shape);
    check_pattern(io::open_cube(put("f.npy", npy("'>i2'", axes, true) +
                                                 stored_as(ElementType::i16, reordered(shape, "bsl"), true))),
                  shape);
  }
  CHECK_ERROR(io::open_cube(put("v.npy", npy("'|u1'", "(2,)", false) + "ab")),
              "v.npy: the array has the shape 2,");
  for (const mat_ft version : {MAT_FT_MAT5, MAT_FT_MAT73}) {
    const auto file = mat({{"scene", small}, {"truth", {2, 3, 1}}, {"wavelengths", {1, 4, 1}}}, version);
    check_pattern(io::open_cube(file), small);
    CHECK(io::read_label_image(file).ids == std::vector<std::int64_t>{0, 1, 2, 3, 4, 5});
    mat({{"raw", small}, {"white", {1, 3, 4}}}, version);
    CHECK_ERROR(io::open_cube(file), "raw (2x3x4), white (1x3x4); choose one with --variable");
    check_pattern(io::open_cube(file, {.variable = "white"}), {1, 3, 4});
  }
  io::MatFile file(mat({{"scene", small}}, MAT_FT_MAT73));
  const io::ArrayFile second_line = file.rows(file.variables()[0], 1, 1);
  const auto* values = static_cast<const double*>(second_line.values.get());
  CHECK(Values(values, values + 12) == Values{12, 16, 20, 13, 17, 21, 14, 18, 22, 15, 19, 23});
}

TEST_CASE_FIXTURE(CubeFiles, "a TIFF's bands are its samples or its pages") {
  const CubeShape shape{37, 21, 7};
  const std::string samples = stored_as(ElementType::u16, pattern(shape));
  const std::filesystem::path file = path() / "c.tif";
  for (const bool planar : {false, true}) {
    for (const std::uint32_t tile : {0, 16}) {
      TiffFixture{.width = 21,
                  .height = 37,
                  .channels = 7,
                  .bits = 16,
                  .compression = COMPRESSION_LZW,
                  .planar = planar,
                  .tile = tile}
          .write(file, {samples.begin(), samples.end()});
      CHECK(io::is_multiband_tiff(file));
      check_pattern(io::open_cube(file), shape);
    }
  }
  const std::string bands = stored_as(ElementType::u8, reordered(shape, "bls"));
  for (std::size_t band = 0; band < shape.bands; ++band) {
    const std::string page = bands.substr(band * shape.pixels(), shape.pixels());
    TiffFixture{.width = 21, .height = 37, .mode = band == 0 ? "w" : "a"}.write(file,
                                                                                {page.begin(), page.end()});
    CHECK(io::is_multiband_tiff(file) == (band > 0));
  }
  check_pattern(io::open_cube(file), shape);
  TiffFixture{.mode = "a"}.write(file, {1, 2});
  CHECK_ERROR(io::open_cube(file), "8 pages are not bands");

  const auto no_data = [](void* tiff) {
    static std::string name = "GDALNoDataValue";
    const TIFFFieldInfo field{TIFFTAG_GDAL_NODATA, -1, -1, TIFF_ASCII, FIELD_CUSTOM, 1, 0, name.data()};
    TIFFMergeFieldInfo(static_cast<TIFF*>(tiff), &field, 1);
    TIFFSetField(static_cast<TIFF*>(tiff), TIFFTAG_GDAL_NODATA, "255");
  };
  TiffFixture{.more_tags = no_data}.write(file, {255, 2});
  CHECK(io::open_cube(file).statistics().sum == 2);
  TiffFixture{.width = 32, .height = 16, .tile = 16, .absent_tile = 1, .more_tags = no_data}.write(
      file, test::Bytes(512, 1));
  CHECK(std::isnan(io::open_cube(file).cube.read(0, 1)[16]));

  const auto truncated = [](void* tiff) {
    TIFFSetField(static_cast<TIFF*>(tiff), TIFFTAG_IMAGEDESCRIPTION, "ImageJ=1.54\nimages=8\n");
  };
  TiffFixture{.more_tags = truncated}.write(file, {1, 2});
  CHECK_ERROR(io::open_cube(file), "8 images, but the TIFF lists only 1");
}

TEST_CASE_FIXTURE(CubeFiles, "a written cube reads back, with its wavelengths and its place") {
  const io::MapFields map{{"map info", "UTM, 1, 1, 440720, 3751320, 60, 60, 11, North"},
                          {"coordinate system string", "PROJCS[\"a b\",UNIT[\"Meter\",1.0]]"}};
  for (const char* name : {"a.hdr", "b.img", "c.dat", "d.npy"}) {
    io::write_cube(path() / name, small_cube(), {.map = map});
    const io::CubeFile file = io::open_cube(path() / name);
    check_pattern(file, small);
    if (file.format == "NPY") continue;
    CHECK(file.cube.wavelengths == small_cube().wavelengths);
    CHECK(file.map == map);
  }
  for (const char* line : {"samples = 3", "lines = 2", "bands = 4", "data type = 4", "interleave = bip",
                           "byte order = 0", "header offset = 0"})
    CHECK_CONTAINS(read_file(path() / "b.hdr"), line);
  CHECK(read_file(path() / "d.npy").size() == 128 + 4 * small.values());
  CHECK_ERROR(io::write_cube(path() / "e.bsq", small_cube()), "must end in");

  Cube failing = small_cube();
  failing.read = [](std::size_t, std::size_t) -> std::shared_ptr<const float[]> { fail("unplugged"); };
  CHECK_ERROR(io::write_cube(path() / "b.img", failing), "unplugged");
  CHECK(io::open_cube(path() / "b.img").map == map);
}

TEST_CASE_FIXTURE(CubeFiles, "writing never replaces the header of other data") {
  for (const auto& [data, own, written] : std::array<std::array<std::string, 3>, 3>{
           {{"a.b", "a.b.hdr", "a.b.img"}, {"c.d", "c.hdr", "c.d.img"}, {"e.raw", "e.hdr", "e.img"}}}) {
    put(data, "x");
    put(own, header({1, 1, 1}));
    for (int turn = 0; turn < 2; ++turn) io::write_cube(path() / written, small_cube());
    CHECK(read_file(path() / own) == header({1, 1, 1}));
    CHECK(io::open_cube(path() / data).statistics().sum == 'x');
    check_pattern(io::open_cube(path() / written), small);
  }
  CHECK(io::open_cube(path() / "e.hdr").statistics().sum == 'x');
  CHECK_ERROR(io::write_cube(put("f.img", "x").replace_extension(".hdr"), small_cube()), "other data");
}

TEST_CASE_FIXTURE(CubeFiles, "labels keep their ids, and in ENVI their names and colours") {
  const std::vector<std::uint8_t> indices{0, 1, no_class, 1, 1, 0};
  for (const std::int64_t id : {3, 300, 20'000'001}) {
    const std::vector<ClassInfo> classes{{1, "normal", {0, 255, 0}}, {id, "tumour, {core}", {255, 0, 0}}};
    for (const std::string name : {"l.img", "l.npy", "l.tif", "l.png"}) {
      if (id > 65'535 && name == "l.png") continue;
      io::write_label_image(path() / name, small, indices, classes);
      const io::LabelImage labels = io::read_label_image(path() / name);
      CHECK(labels.shape == CubeShape{2, 3, 1});
      CHECK(labels.ids == std::vector<std::int64_t>{1, id, 0, id, id, 1});
      if (id > 65'535 || name != "l.img") continue;
      CHECK_CONTAINS(read_file(path() / "l.hdr"), "file type = ENVI Classification");
      CHECK(labels.classes.at(id).name == "tumour core");
      CHECK(labels.classes.at(id).colour == classes[1].colour);
    }
    io::write_colour_map(path() / "map.png", small, indices, classes);
  }
  const Bytes pixels = bytes_of(io::read_image(path() / "map.png"));
  CHECK(Bytes(pixels.begin(), pixels.begin() + 12) == Bytes{0, 255, 0, 255, 255, 0, 0, 255, 0, 0, 0, 0});
  CHECK_ERROR(io::read_label_image(path() / "map.png"), "save them as grey or indexed");
  CHECK_ERROR(io::read_label_image(
                  put("half.npy", npy("'<f8'", "(1, 2)", false) + stored_as(ElementType::f64, {NAN, 0.5}))),
              "0.5 at line 0, sample 1");
}

TEST_CASE_FIXTURE(Files, "an ENVI header of another format's file, or of infinite wavelengths, is refused") {
  put("a.img", "1234");
  const auto open_with = [&](const std::string& fields) {
    return io::open_cube(
        put("a.hdr", "ENVI\nsamples = 2\nlines = 2\nbands = 1\ndata type = 1\ninterleave = bsq\n" + fields));
  };
  CHECK(open_with("file type = Other").cube.shape.pixels() == 4);
  CHECK_ERROR(open_with("file type = TIFF"), "not plain values");
  CHECK_ERROR(open_with("file type = ENVI Meta File"), "not plain values");
  CHECK_ERROR(open_with("wavelength units = Wavenumber\nwavelength = {0}"), "infinite");
  CHECK(open_with("wavelength units = [cm-1]\nwavelength = {1e4}").cube.wavelengths[0] == 1000);
  put("a.img", "12345678");
  CHECK_ERROR(open_with(""), "exactly 2 times the data");
}

TEST_SUITE_END();

TEST_SUITE_BEGIN("samples");

TEST_CASE("ENVI files from other programs have their expected values") {
  enum Column { name, variable, axes_lengths, axes, type, minimum, maximum, sum, maximum_at };
  int seen = 0;
  std::ranges::for_each(io::read_csv(sample("formats/expected.tsv")), [&](const io::CsvRow& row) {
    const auto text = [&](Column column) { return std::string(row.fields[column]); };
    if (!text(name).starts_with("envi/")) return;
    ++seen;
    INFO(text(name));
    const io::CubeFile file = io::open_cube(sample("formats") / text(name));
    const CubeShape& shape = file.cube.shape;
    CHECK(fmt::format("{}x{}x{}", shape.lines, shape.samples, shape.bands) == text(axes_lengths));
    CHECK(std::string(name_of(file.type)) == text(type));
    const Statistics statistics = file.statistics();
    CHECK(Values{statistics.min, statistics.max, statistics.sum} ==
          Values{std::stod(text(minimum)), std::stod(text(maximum)), std::stod(text(sum))});
    const Values values = lines_of(io::open_cube(file.files[0]).cube, 0, shape.lines);
    const std::size_t place = std::ranges::max_element(values) - values.begin();
    CHECK(fmt::format("{},{},{}", place / shape.bands / shape.samples, place / shape.bands % shape.samples,
                      place % shape.bands) == text(maximum_at));
  });
  CHECK(seen == 7);
}

TEST_SUITE_END();
