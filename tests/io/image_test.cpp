#include <png.h>
#include <tiffio.h>

#include <cstring>
#include <random>

// clang-format off: it needs the headers above
#include <jpeglib.h>
// clang-format on

#include "image_fixture.hpp"
#include "sclpp/host_memory.hpp"
#include "sclpp/io/image_file.hpp"
#include "support/support.hpp"

using namespace sclpp;
using namespace std::string_literals;
using test::Bytes;
using test::bytes_of;
using test::gradient;
using test::TiffFixture;
using Path = std::filesystem::path;

namespace {

struct PngFixture {
  std::uint32_t width = 2;
  std::uint32_t height = 1;
  int bits = 8;
  int colour = PNG_COLOR_TYPE_GRAY;
  bool interlaced = false;
  int filters = PNG_ALL_FILTERS;
  std::function<void(png_structp, png_infop)> more_chunks{};

  void write(const Path& path, Bytes samples) const {
    FILE* file = std::fopen(path.c_str(), "wb");
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
    png_infop info = png_create_info_struct(png);
    png_init_io(png, file);
    png_set_IHDR(png, info, width, height, bits, colour, interlaced ? 1 : 0, 0, 0);
    png_set_filter(png, 0, filters);
    png_set_compression_buffer_size(png, 100);
    if (more_chunks) more_chunks(png, info);
    std::vector<png_bytep> rows;
    for (std::size_t y = 0; y < height; ++y) rows.push_back(&samples[y * samples.size() / height]);
    png_set_rows(png, info, rows.data());
    png_write_png(png, info, PNG_TRANSFORM_SWAP_ENDIAN, nullptr);
    png_destroy_write_struct(&png, &info);
    std::fclose(file);
  }
};

void write_jpeg(const Path& path, const Image& image,
                const std::function<void(jpeg_compress_struct&)>& adjust, const std::string& exif = "") {
  FILE* file = std::fopen(path.c_str(), "wb");
  jpeg_compress_struct encoder{};
  jpeg_error_mgr errors{};
  encoder.err = jpeg_std_error(&errors);
  jpeg_create_compress(&encoder);
  jpeg_stdio_dest(&encoder, file);
  encoder.image_width = image.width;
  encoder.image_height = image.height;
  encoder.input_components = static_cast<int>(image.channels);
  encoder.in_color_space = image.channels == 4 ? JCS_CMYK : JCS_RGB;
  jpeg_set_defaults(&encoder);
  jpeg_set_quality(&encoder, 98, TRUE);
  adjust(encoder);
  jpeg_start_compress(&encoder, TRUE);
  jpeg_write_marker(&encoder, JPEG_APP0 + 1, reinterpret_cast<const JOCTET*>(exif.data()), exif.size());
  for (std::size_t y = 0; y < image.height; ++y) {
    auto* row = const_cast<JSAMPROW>(image.row(y));
    jpeg_write_scanlines(&encoder, &row, 1);
  }
  jpeg_finish_compress(&encoder);
  jpeg_destroy_compress(&encoder);
  std::fclose(file);
}

template <class Fixture>
Image reread(const Fixture& fixture, const Bytes& samples, bool as_labels = false) {
  const test::TempFolder folder;
  fixture.write(folder / "image", samples);
  return io::read_image(folder / "image", {.as_labels = as_labels});
}

template <class... Values>
std::function<void(void*)> tag(std::uint32_t id, Values... values) {
  return [=](void* tiff) { TIFFSetField(static_cast<TIFF*>(tiff), id, values...); };
}

template <class T>
Bytes raw(const std::vector<T>& values) {
  const auto* first = reinterpret_cast<const std::uint8_t*>(values.data());
  return {first, first + values.size() * sizeof(T)};
}

}  // namespace

TEST_SUITE("image") {
  TEST_CASE("what is written is read back, with its pixel size") {
    const test::TempFolder folder;
    for (const auto& [name, type] : {std::pair{"a.png", ElementType::u8},
                                     {"a.PNG", ElementType::u16},
                                     {"a.tif", ElementType::u8},
                                     {"a.tif", ElementType::u16},
                                     {"a.tiff", ElementType::f32},
                                     {"a.tif", ElementType::u32},
                                     {"a.jpg", ElementType::u8}}) {
      const bool lossy = name == "a.jpg"s;
      for (const std::size_t channels : {1, 3, 4}) {
        if (lossy && channels == 4) continue;
        Image image = gradient(403, 701, channels, type).crop(1, 0, channels == 3 ? 400 : 402, 701);
        image.microns_per_pixel = 0.25;
        io::write_image(folder / name, image);
        const Image read = io::read_image(folder / name);
        CHECK(ImageLayout(read) == image.packed());
        CHECK(test::largest_difference(bytes_of(read), bytes_of(image)) <= (lossy ? 3 : 0));
        CHECK(read.microns_per_pixel.value_or(0) == doctest::Approx(0.25));
      }
    }
  }

  TEST_CASE("a JPEG of more bands than there are restart markers") {
    const test::TempFolder folder;
    const Image image = gradient(90, 60'001, 1);
    io::write_image(folder / "a.jpg", image);
    CHECK(test::largest_difference(bytes_of(io::read_image(folder / "a.jpg")), bytes_of(image)) <= 3);
  }

  TEST_CASE("a format that cannot hold an image refuses it") {
    const test::TempFolder folder;
    CHECK_ERROR(io::write_image(folder / "a.png", gradient(2, 2, 1, ElementType::f32)),
                "cannot hold float32");
    CHECK_ERROR(io::write_image(folder / "a.jpg", gradient(2, 2, 1, ElementType::u16)), "cannot hold uint16");
    CHECK_ERROR(io::write_image(folder / "a.jpg", gradient(2, 2, 4)), "transparency");
    CHECK_ERROR(io::write_image(folder / "a.bmp", gradient(2, 2, 1)), "must end in");
    CHECK(std::filesystem::is_empty(folder.path()));
  }

  TEST_CASE("PNG with each filter, depth and interlacing") {
    std::mt19937 random(1);
    for (const auto& [colour, channels] :
         {std::pair{PNG_COLOR_TYPE_GRAY, 1}, {PNG_COLOR_TYPE_RGB, 3}, {PNG_COLOR_TYPE_RGBA, 4}}) {
      for (const int bits : {8, 16}) {
        Bytes samples(std::size_t{19} * 7 * channels * bits / 8);
        for (std::uint8_t& byte : samples) byte = random() % 2 == 0 ? random() : random() % 4;
        for (const int filters :
             {PNG_FILTER_NONE, PNG_FILTER_SUB, PNG_FILTER_UP, PNG_FILTER_AVG, PNG_FILTER_PAETH}) {
          CHECK(bytes_of(reread(PngFixture{19, 7, bits, colour, false, filters}, samples)) == samples);
        }
        CHECK(bytes_of(reread(PngFixture{19, 7, bits, colour, true}, samples)) == samples);
      }
    }
  }

  TEST_CASE("PNG with a palette, few bits or grey and alpha") {
    PngFixture indexed{.bits = 2, .colour = PNG_COLOR_TYPE_PALETTE};
    int transparent = 0;
    indexed.more_chunks = [&](png_structp png, png_infop info) {
      const png_color palette[]{{1, 2, 3}, {4, 5, 6}, {7, 8, 9}};
      const png_byte alpha = 100;
      png_set_PLTE(png, info, palette, 3);
      if (transparent > 0) png_set_tRNS(png, info, &alpha, transparent, nullptr);
    };
    CHECK(bytes_of(reread(indexed, {0b1000'0000})) == Bytes{7, 8, 9, 1, 2, 3});
    transparent = 1;
    CHECK(bytes_of(reread(indexed, {0b1000'0000})) == Bytes{7, 8, 9, 255, 1, 2, 3, 100});
    CHECK(bytes_of(reread(indexed, {0b1000'0000}, true)) == Bytes{2, 0});
    CHECK(bytes_of(reread(PngFixture{.bits = 1}, {0b0100'0000})) == Bytes{0, 255});
    CHECK(bytes_of(reread(PngFixture{.bits = 1}, {0b0100'0000}, true)) == Bytes{0, 1});
    CHECK(bytes_of(reread(PngFixture{.colour = PNG_COLOR_TYPE_GA}, {1, 2, 3, 4})) ==
          Bytes{1, 1, 1, 2, 3, 3, 3, 4});
  }

  TEST_CASE("JPEG that is progressive, CMYK, turned or at a screen's resolution") {
    const test::TempFolder folder;
    const Path path = folder / "named wrongly.png";
    const Image image = gradient(48, 32, 3);
    write_jpeg(path, image, [](jpeg_compress_struct& encoder) {
      jpeg_simple_progression(&encoder);
      encoder.density_unit = 1;
      encoder.X_density = encoder.Y_density = 96;
    });
    const Image plain = io::read_image(path);
    CHECK(test::largest_difference(bytes_of(plain), bytes_of(image)) <= 3);
    CHECK(!plain.microns_per_pixel);

    for (const std::string& exif : {"Exif\0\0II*\0\x08\0\0\0\1\0\x12\1\3\0\1\0\0\0\6\0\0\0"s,
                                    "Exif\0\0MM\0*\0\0\0\x08\0\1\1\x12\0\3\0\0\0\1\0\6\0\0"s}) {
      write_jpeg(
          path, image, [](auto&) {}, exif);
      const Image turned = io::read_image(path);
      REQUIRE(turned.width == 32);
      CHECK(bytes_of(turned.crop(31, 0, 1, 48)) == bytes_of(plain.crop(0, 0, 48, 1)));
    }

    const Bytes inverted_inks{255, 128, 0, 200};
    for (const J_COLOR_SPACE space : {JCS_CMYK, JCS_YCCK}) {
      write_jpeg(path, {ImageLayout::packed(1, 1, 4), borrow(inverted_inks.data())},
                 [&](jpeg_compress_struct& encoder) { jpeg_set_colorspace(&encoder, space); });
      CHECK(test::largest_difference(bytes_of(io::read_image(path)), {200, 100, 0}) <= 2);
    }
  }

  TEST_CASE("TIFF in strips or tiles, planar or not, in both byte orders") {
    for (const ElementType type : {ElementType::u8, ElementType::u16}) {
      const Bytes samples = bytes_of(gradient(37, 21, 3, type));
      for (unsigned choice = 0; choice < 16; ++choice) {
        const TiffFixture fixture{.width = 37,
                                  .height = 21,
                                  .channels = 3,
                                  .bits = static_cast<int>(8 * size_of(type)),
                                  .photometric = PHOTOMETRIC_RGB,
                                  .compression = (choice & 1) != 0 ? COMPRESSION_LZW : COMPRESSION_NONE,
                                  .planar = (choice & 2) != 0,
                                  .tile = (choice & 4) * 4,
                                  .mode = (choice & 8) != 0 ? "wb8" : "wl"};
        CHECK(bytes_of(reread(fixture, samples)) == samples);
      }
    }
    const Bytes samples = bytes_of(gradient(48, 40, 3));
    CHECK(test::largest_difference(
              bytes_of(reread(TiffFixture{48, 40, 3, 8, PHOTOMETRIC_YCBCR, COMPRESSION_JPEG}, samples)),
              samples) <= 6);
  }

  TEST_CASE("TIFF samples of each meaning") {
    CHECK(bytes_of(reread(TiffFixture{.bits = 1, .photometric = PHOTOMETRIC_MINISWHITE}, {0b0100'0000})) ==
          Bytes{255, 0});
    CHECK(bytes_of(reread(TiffFixture{.bits = 4}, {0x1F})) == Bytes{17, 255});
    CHECK(bytes_of(reread(TiffFixture{.bits = 12}, {0x12, 0x3F, 0xFE})) ==
          raw<std::uint16_t>({0x123, 0xFFE}));
    CHECK(bytes_of(reread(TiffFixture{.width = 1, .channels = 4, .photometric = PHOTOMETRIC_SEPARATED},
                          {0, 127, 255, 55})) == Bytes{200, 100, 0});
    const std::uint16_t associated = EXTRASAMPLE_ASSOCALPHA;
    CHECK(bytes_of(reread(
              TiffFixture{.width = 1, .channels = 2, .more_tags = tag(TIFFTAG_EXTRASAMPLES, 1, &associated)},
              {20, 51})) == Bytes{100, 100, 100, 51});
    CHECK(test::largest_difference(bytes_of(reread(TiffFixture{1, 1, 3, 8, PHOTOMETRIC_CIELAB}, {0, 0, 0})),
                                   {0, 0, 0}) <= 5);

    const std::vector<std::uint16_t> ramp{0x1111, 0x2222, 0x3333, 0x4444};
    const TiffFixture indexed{.bits = 1,
                              .photometric = PHOTOMETRIC_PALETTE,
                              .more_tags = tag(TIFFTAG_COLORMAP, ramp.data(), &ramp[1], &ramp[2])};
    CHECK(bytes_of(reread(indexed, {0b1000'0000})) == Bytes{0x22, 0x33, 0x44, 0x11, 0x22, 0x33});
    CHECK(bytes_of(reread(indexed, {0b1000'0000}, true)) == Bytes{1, 0});

    const auto signed_values = tag(TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_INT);
    CHECK(bytes_of(reread(TiffFixture{.bits = 16, .more_tags = signed_values}, raw<std::int16_t>({-5, 7}))) ==
          raw<float>({-5, 7}));
    const TiffFixture wide{.bits = 64, .more_tags = signed_values};
    CHECK(bytes_of(reread(wide, raw<std::int64_t>({16'777'217, 0}), true)) ==
          raw<std::int32_t>({16'777'217, 0}));
    CHECK_ERROR(reread(wide, raw<std::int64_t>({1LL << 40, 0}), true), "does not fit");
    CHECK_ERROR(reread(TiffFixture{.width = 1, .channels = 2}, {1, 2}), "2 channels");
  }

  TEST_CASE("each orientation comes out upright") {
    const std::vector<Bytes> shown{{1, 2, 3, 4, 5, 6}, {3, 2, 1, 6, 5, 4}, {6, 5, 4, 3, 2, 1},
                                   {4, 5, 6, 1, 2, 3}, {1, 4, 2, 5, 3, 6}, {4, 1, 5, 2, 6, 3},
                                   {6, 3, 5, 2, 4, 1}, {3, 6, 2, 5, 1, 4}};
    for (int code = 1; code <= 8; ++code) {
      const Image image =
          reread(TiffFixture{.width = 3, .height = 2, .more_tags = tag(TIFFTAG_ORIENTATION, code)}, shown[0]);
      CHECK(bytes_of(image) == shown[code - 1]);
      CHECK(image.width == (code < 5 ? 3 : 2));
    }
  }

  TEST_CASE("a TIFF's resolution becomes µm, unless it is a screen's or a printer's") {
    const auto microns = [](int unit, double resolution, const char* description = "") {
      const auto tags = [&](void* tiff) {
        tag(TIFFTAG_RESOLUTIONUNIT, unit)(tiff);
        tag(TIFFTAG_XRESOLUTION, resolution)(tiff);
        tag(TIFFTAG_YRESOLUTION, resolution)(tiff);
        tag(TIFFTAG_IMAGEDESCRIPTION, description)(tiff);
      };
      return reread(TiffFixture{.more_tags = tags}, {1, 2}).microns_per_pixel.value_or(0);
    };
    CHECK(microns(RESUNIT_CENTIMETER, 40'000) == 0.25);
    CHECK(microns(RESUNIT_INCH, 50'800) == 0.5);
    for (const double dpi : {0, 1, 72, 96, 300, 1200}) CHECK(microns(RESUNIT_INCH, dpi) == 0);
    CHECK(microns(RESUNIT_NONE, 40'000) == 0);
    CHECK(microns(RESUNIT_NONE, 4, "ImageJ=1.54\nunit=micron\n") == 0.25);
    CHECK(microns(RESUNIT_INCH, 72,
                  R"(<Pixels PhysicalSizeX="0.5" PhysicalSizeY="500" PhysicalSizeYUnit="nm">)") == 0.5);
  }

  TEST_CASE("a stack, a cut-off file and a garbled one are errors that name the file") {
    const test::TempFolder folder;
    TiffFixture{}.write(folder / "stack.tif", {1, 2});
    TiffFixture{.mode = "a"}.write(folder / "stack.tif", {3, 4});
    CHECK_ERROR(io::read_image(folder / "stack.tif"), "stack.tif: the TIFF is a stack");

    for (const char* name : {"a.png", "a.jpg", "a.tif"}) {
      io::write_image(folder / name, gradient(90, 80, 3));
      std::string whole = test::read_file(folder / name);
      for (const std::size_t kept : {std::size_t{0}, std::size_t{9}, whole.size() / 2, whole.size() - 30}) {
        test::write_file(folder / name, whole.substr(0, kept));
        CHECK_ERROR(io::read_image(folder / name), name);
      }
      // Uncompressed pixels have nothing to check them by.
      if (name == "a.tif"s) continue;
      test::write_file(folder / name, whole.replace(whole.size() * 3 / 4, 4, "\xFF\xD3\xFF\xD3"));
      CHECK_ERROR(io::read_image(folder / name), name);
    }
  }
}
