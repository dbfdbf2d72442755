#include <openslide.h>
#include <tiffio.h>

#include "image_fixture.hpp"
#include "sclpp/host_memory.hpp"
#include "sclpp/io/image_file.hpp"
#include "sclpp/io/slide_file.hpp"
#include "sclpp/io/slide_summary.hpp"
#include "sclpp/parallel.hpp"
#include "sclpp/white_level.hpp"
#include "support/support.hpp"

using namespace sclpp;
using test::Bytes;
using test::bytes_of;
using Path = std::filesystem::path;

namespace {

Bytes region(const Slide& slide, std::int64_t x, std::int64_t y, std::size_t width, std::size_t height) {
  Bytes rgb(width * height * 3, 1);
  slide.read(x, y, width, height, rgb.data(), width * 3);
  return rgb;
}

Bytes region_by_openslide(const Path& path, std::int64_t x, std::int64_t y, std::int64_t width,
                          std::int64_t height) {
  std::vector<std::uint32_t> argb(width * height);
  openslide_t* slide = openslide_open(path.c_str());
  REQUIRE(slide != nullptr);
  openslide_read_region(slide, argb.data(), x, y, 0, width, height);
  openslide_close(slide);
  Bytes rgb;
  for (const std::uint32_t pixel : argb) {
    for (const int shift : {16, 8, 0}) rgb.push_back(pixel == 0 ? 255 : pixel >> shift);
  }
  return rgb;
}

void write_slide(const Path& path, const Image& image, const io::JpegSlideOptions& options = {}) {
  io::write_jpeg_slide(
      path, {image.width, image.height, 64, 0.5},
      [source = slide_of(image)](auto... rectangle) { source->read(rectangle...); }, options);
}

test::TiffFixture tiled_colour(int compression) {
  return {.width = 100,
          .height = 70,
          .channels = 3,
          .photometric = PHOTOMETRIC_RGB,
          .compression = compression,
          .tile = 32};
}

/// Makes a TIFF a Leica scan at 0.5 µm a pixel, 40 and 20 pixels into its canvas. Only OpenSlide reads those.
void as_leica(void* tiff) {
  TIFFSetField(static_cast<TIFF*>(tiff), TIFFTAG_IMAGEDESCRIPTION, R"(<?xml version="1.0"?>
    <scn xmlns="http://www.leica-microsystems.com/scn/2010/10/01"><collection sizeX="200000" sizeY="100000"><image>
    <pixels><dimension sizeX="100" sizeY="70" r="0" ifd="0"/></pixels>
    <view sizeX="50000" sizeY="35000" offsetX="20000" offsetY="10000"/>
    <scanSettings><objectiveSettings><objective>20</objective></objectiveSettings>
    <illuminationSettings><illuminationSource>brightfield</illuminationSource></illuminationSettings></scanSettings>
    </image></collection></scn>)");
}

}  // namespace

TEST_SUITE("slide") {
  TEST_CASE("JPEG tiles give OpenSlide's pixels, and the same colours as RGB and as YCbCr") {
    const test::TempFolder folder;
    const Image image = test::gradient(384, 320, 3);
    for (const bool ycbcr : {false, true}) {
      write_slide(folder / "a.tif", image, {.quality = 95, .ycbcr = ycbcr});
      REQUIRE(io::is_slide_file(folder / "a.tif"));
      const auto slide = io::open_slide(folder / "a.tif");
      CHECK(slide->description().microns_per_pixel == 0.5);
      CHECK(slide->description().tile_width == 64);
      CHECK(slide->description().levels == 3);
      CHECK(test::largest_difference(region(*slide, 0, 0, 384, 320), bytes_of(image)) <= 3);
      CHECK(region(*slide, -9, 50, 400, 300) == region_by_openslide(folder / "a.tif", -9, 50, 400, 300));
      CHECK(bytes_of(io::read_image(folder / "a.tif")) == region(*slide, 0, 0, 384, 320));
    }
  }

  TEST_CASE("a slide with bounds starts at their corner, and shows the background through its alpha") {
    const test::TempFolder folder;
    test::TiffFixture fixture = tiled_colour(COMPRESSION_LZW);
    fixture.channels = 4;
    fixture.more_tags = [](void* tiff) {
      const std::uint16_t alpha = EXTRASAMPLE_UNASSALPHA;
      TIFFSetField(static_cast<TIFF*>(tiff), TIFFTAG_EXTRASAMPLES, 1, &alpha);
      as_leica(tiff);
    };
    const Image image = test::gradient(100, 70, 4);
    fixture.write(folder / "a.scn", bytes_of(image));
    const auto slide = io::open_slide(folder / "a.scn");
    const SlideDescription& about = slide->description();
    CHECK(about.vendor == "leica");
    CHECK(std::pair(about.bounds_x, about.bounds_y) == std::pair<std::int64_t, std::int64_t>(40, 20));
    CHECK(std::pair(about.width, about.height) == std::pair(image.width, image.height));
    CHECK(test::largest_difference(region(*slide, 0, 0, 100, 70), bytes_of(to_rgb8(image))) <= 1);

    io::SlideSummary summary{"a.scn", "a", ""};
    summary.describe(about, {}, plan_nuclei(*slide));
    io::OutputFolder(folder.path(), {}, "nuclei", {}).store(summary);
    CHECK_CONTAINS(test::read_file(folder / "a.summary.json"), "\"bounds_x\": 40");
  }

  TEST_CASE("the white level of 16-bit colours allows for hot pixels and for overshoot") {
    std::vector<std::uint16_t> grey(3000, 4000);
    const Image image(ImageLayout::packed(100, 30, 1, ElementType::u16), borrow(grey.data()));
    std::fill_n(grey.begin(), 500, 4500);
    std::fill_n(grey.begin(), 3, 65535);
    CHECK(white_level(image) == 4095);
    CHECK(region(*slide_of(image), 0, 4, 1, 2) == test::Bytes{255, 255, 255, 249, 249, 249});
    grey[3] = 30'000;
    CHECK(white_level(image) == 65535);
  }

  TEST_CASE("a large tiled TIFF of 12 bits in 16 is not cut to its high bytes") {
    const test::TempFolder folder;
    {
      const std::unique_ptr<TIFF, decltype(&TIFFClose)> tiff(TIFFOpen((folder / "a.tif").c_str(), "w"),
                                                             TIFFClose);
      for (const auto& [tag, value] : {std::pair{TIFFTAG_IMAGEWIDTH, 8448},
                                       {TIFFTAG_IMAGELENGTH, 8192},
                                       {TIFFTAG_TILEWIDTH, 256},
                                       {TIFFTAG_TILELENGTH, 256},
                                       {TIFFTAG_BITSPERSAMPLE, 16},
                                       {TIFFTAG_SAMPLESPERPIXEL, 1},
                                       {TIFFTAG_PLANARCONFIG, 1},
                                       {TIFFTAG_PHOTOMETRIC, 1}}) {
        TIFFSetField(tiff.get(), tag, value);
      }
      std::vector<std::uint16_t> tile(65536, 4000);
      REQUIRE(TIFFWriteEncodedTile(tiff.get(), 0, tile.data(), 131'072) > 0);
    }
    CHECK_FALSE(io::is_slide_file(folder / "a.tif"));
    std::string bytes = test::read_file(folder / "a.tif");
    test::write_file(folder / "a.tif", bytes.replace(8, 131'072, 131'072, '\xF0'));
    CHECK(io::is_slide_file(folder / "a.tif"));
  }

  TEST_CASE("threads read overlapping regions at once") {
    const test::TempFolder folder;
    for (const int compression : {COMPRESSION_JPEG, COMPRESSION_LZW}) {
      tiled_colour(compression).write(folder / "a.tif", bytes_of(test::gradient(100, 70, 3)));
      const auto slide = io::open_slide(folder / "a.tif");
      const Image whole = io::read_image(folder / "a.tif");
      std::atomic<int> wrong = 0;
      parallel_for(200, 4, [&](std::size_t index, int) {
        const std::size_t x = index * 7 % 50;
        const std::size_t y = index % 30;
        wrong += region(*slide, x, y, 50, 40) == bytes_of(whole.crop(x, y, 50, 40)) ? 0 : 1;
      });
      CHECK(wrong == 0);
    }
  }

  TEST_CASE("a reduced read is the mean of each square, from any level") {
    const test::TempFolder folder;
    const Image image = test::gradient(1101, 259, 3);
    const Image exact = slide_of(image)->read_reduced(3);
    REQUIRE(ImageLayout(exact) == ImageLayout::packed(367, 87, 3));
    for (const std::size_t x : {0, 340, 341, 366}) {
      const Bytes square = bytes_of(image.crop(3 * x, 258, 3, 1));
      CHECK(exact.row(86)[3 * x] == (square[0] + square[3] + square[6] + 1) / 3);
    }
    write_slide(folder / "a.tif", image, {.quality = 98});
    for (const std::size_t factor : {1, 3, 4, 10, 16, 5000}) {
      const Image reduced = io::open_slide(folder / "a.tif")->read_reduced(factor);
      CHECK(reduced.microns_per_pixel == 0.5 * factor);
      CHECK(test::largest_difference(bytes_of(reduced), bytes_of(slide_of(image)->read_reduced(factor))) <=
            8);
    }
  }

  TEST_CASE("a tiled TIFF of several pictures is refused, but not one with levels and a label") {
    const test::TempFolder folder;
    const auto open_pages = [&](std::initializer_list<std::uint32_t> widths,
                                const std::string& description = "") {
      const auto describe = [&](void* tiff) {
        TIFFSetField(static_cast<TIFF*>(tiff), TIFFTAG_IMAGEDESCRIPTION, description.c_str());
      };
      const char* mode = "w";
      for (const std::uint32_t width : widths) {
        test::TiffFixture{.width = width,
                          .height = 32,
                          .channels = 3,
                          .photometric = PHOTOMETRIC_RGB,
                          .tile = 16,
                          .mode = std::exchange(mode, "a"),
                          .more_tags = describe}
            .write(folder / "a.tif", Bytes(std::size_t{width} * 32 * 3));
      }
      return io::open_slide(folder / "a.tif")->description().width;
    };
    CHECK_ERROR(open_pages({64, 64}), "stack");
    CHECK_ERROR(open_pages({64, 32, 64}), "stack");
    CHECK_ERROR(open_pages({32, 64}), "not its largest");
    const std::string first = R"(<Image Name="a"><Pixels SizeX="64" SizeY="32"/></Image>)";
    CHECK_ERROR(open_pages({64, 48}, first + R"(<Image Name="b"><Pixels SizeX="48" SizeY="32"/>)"),
                "several scenes");
    CHECK(open_pages({64, 48}, first + R"(<Image Name="Label image"><Pixels SizeX="48" SizeY="32"/>)") == 64);
    CHECK(open_pages({64, 32}, first + R"(<Image Name="b"><Pixels SizeX="32" SizeY="16"/>)") == 64);
  }

  TEST_CASE("a sample of other data is no alpha, and three samples that are tagged as grey are colours") {
    const test::TempFolder folder;
    const auto unspecified = [](void* tiff) {
      const std::uint16_t extra = EXTRASAMPLE_UNSPECIFIED;
      TIFFSetField(static_cast<TIFF*>(tiff), TIFFTAG_EXTRASAMPLES, 1, &extra);
    };
    for (const std::uint32_t tile : {0, 16}) {
      test::TiffFixture{
          .width = 1, .channels = 4, .photometric = PHOTOMETRIC_RGB, .tile = tile, .more_tags = unspecified}
          .write(folder / "a.tif", {1, 2, 3, 0});
      CHECK(region(*io::open_slide(folder / "a.tif"), 0, 0, 1, 1) == Bytes{1, 2, 3});
      test::TiffFixture{.width = 1, .channels = 3, .tile = tile}.write(folder / "a.tif", {4, 5, 6});
      CHECK(region(*io::open_slide(folder / "a.tif"), 0, 0, 1, 1) == Bytes{4, 5, 6});
    }
  }

  TEST_CASE("absent tiles, transparent pixels and the outside are background") {
    const test::TempFolder folder;
    for (const int compression : {COMPRESSION_JPEG, COMPRESSION_LZW}) {
      test::TiffFixture fixture = tiled_colour(compression);
      fixture.absent_tile = 5;
      fixture.write(folder / "a.tif", bytes_of(test::gradient(100, 70, 3)));
      const auto slide = io::open_slide(folder / "a.tif");
      const Bytes white(std::size_t{32} * 32 * 3, 255);
      CHECK(region(*slide, 32, 32, 32, 32) == white);
      CHECK(region(*slide, 100, -5, 32, 32) == white);
      CHECK(region(*slide, 31, 32, 1, 1)[0] < 100);
    }
    io::write_png(folder / "a.png", {3, 1, {0, 0, 0, 0, 0, 100, 200, 51, 1, 2, 3, 255}});
    CHECK(region(*io::open_slide(folder / "a.png"), 0, 0, 3, 1) ==
          Bytes{255, 255, 255, 204, 224, 244, 1, 2, 3});
  }

  TEST_CASE("a garbled tile is an error that names the file and the region, and spoils no other") {
    const test::TempFolder folder;
    for (const int compression : {COMPRESSION_JPEG, COMPRESSION_ADOBE_DEFLATE, COMPRESSION_DEFLATE}) {
      test::TiffFixture fixture = tiled_colour(compression);
      if (compression == COMPRESSION_DEFLATE) fixture.more_tags = as_leica;
      fixture.write(folder / "a.tif", bytes_of(test::gradient(100, 70, 3)));
      TIFF* tiff = TIFFOpen((folder / "a.tif").c_str(), "r");
      const std::size_t end = TIFFGetStrileOffset(tiff, 5) + TIFFGetStrileByteCount(tiff, 5);
      TIFFClose(tiff);
      test::write_file(
          folder / "a.tif",
          test::read_file(folder / "a.tif").replace(end - 40, 8, "\xFF\xD3\xFF\xD3\xFF\xD3\xFF\xD3"));
      const auto slide = io::open_slide(folder / "a.tif");
      CHECK_ERROR(region(*slide, 30, 40, 10, 5), "a.tif: cannot read the region of 10x5 pixels at (30, 40)");
      CHECK_ERROR(region(*slide, 0, 0, 100, 30), "no error");
      CHECK_ERROR(io::read_image(folder / "a.tif"), "a.tif");
    }
  }

  TEST_CASE("a MIRAX file without its folder is not taken for the thumbnail that it holds") {
    const test::TempFolder folder;
    io::write_image(folder / "a.jpg", test::gradient(8, 8, 3));
    std::filesystem::rename(folder / "a.jpg", folder / "a.mrxs");
    CHECK_ERROR(io::open_slide(folder / "a.mrxs"), "Slidedat.ini");
    CHECK_ERROR(io::read_image(folder / "a.mrxs"), "Slidedat.ini");
  }

  TEST_CASE("label tiles come in any order, from several threads, or not at all") {
    const test::TempFolder folder;
    const Image labels = test::gradient(100, 70, 1, ElementType::u32);
    {
      io::LabelTiffWriter abandoned(folder / "a.tif", {100, 70, 32});
      abandoned.write_tile(0, 0, labels.row<std::uint32_t>(0), 100);
      CHECK_ERROR(abandoned.write_tile(0, 0, labels.row<std::uint32_t>(0), 100), "written before");
      CHECK_ERROR(abandoned.write_tile(4, 0, labels.row<std::uint32_t>(0), 100), "no tile");
    }
    CHECK(std::filesystem::is_empty(folder.path()));

    io::LabelTiffWriter writer(folder / "a.tif", {100, 70, 32, 0.25});
    parallel_for(8, 3, [&](std::size_t index, int) {
      const std::size_t row = 2 - index / 4;
      writer.write_tile(index % 4, row, labels.row<std::uint32_t>(32 * row) + index % 4 * 32, 100);
    });
    writer.commit();
    CHECK(!io::is_slide_file(folder / "a.tif"));
    const Image read = io::read_image(folder / "a.tif", {.as_labels = true});
    CHECK(read.microns_per_pixel == 0.25);
    CHECK(bytes_of(read.crop(0, 32, 100, 38)) == bytes_of(labels.crop(0, 32, 100, 38)));
    CHECK(bytes_of(read.crop(0, 0, 100, 32)) == Bytes(std::size_t{100} * 32 * 4));
  }
}

TEST_SUITE("samples") {
  TEST_CASE("the sample slides have OpenSlide's pixels and their scanner's scale") {
    for (const char* name : {"slides/CMU-1-Small-Region.svs", "slides/CMU-1-crop.pyramid.tif"}) {
      const auto slide = io::open_slide(test::sample(name));
      CHECK(slide->description().microns_per_pixel.value_or(0) == doctest::Approx(0.499));
      CHECK(region(*slide, 101, 203, 2200, 900) ==
            region_by_openslide(test::sample(name), 101, 203, 2200, 900));
    }
    CHECK(io::open_slide(test::sample("slides/CMU-1-crop.ome.tif"))->description().microns_per_pixel ==
          0.499);
  }
}
