#include "program.hpp"
#include "sclpp/host_memory.hpp"
#include "sclpp/io/image_file.hpp"
#include "sclpp/io/slide_file.hpp"

using namespace sclpp;

namespace {

template <class T>
void write_grey(const std::filesystem::path& path, std::size_t width, const std::vector<T>& values) {
  io::write_image(path, {ImageLayout::packed(width, values.size() / width, 1, element_type_of<T>()),
                         borrow(values.data())});
}

}  // namespace

TEST_SUITE("cli-image") {
  TEST_CASE("blur takes the binomial filter unless it is given a sigma") {
    const test::Workspace folder;
    write_grey<std::uint16_t>(folder / "in.png", 4, {0, 0, 0, 0, 0, 1600, 0, 0, 0, 0, 0, 0});
    CHECK(folder.succeed("blur in.png out.tif")["taps"] == 3);
    const Image result = io::read_image(folder / "out.tif");
    CHECK(std::vector(result.row<std::uint16_t>(0), result.row<std::uint16_t>(2)) ==
          std::vector<std::uint16_t>{100, 200, 100, 0, 200, 400, 200, 0});
    const auto info = folder.succeed("info out.tif");
    CHECK(info["shape"] == nlohmann::json{3, 4});
    CHECK(info["max"] == 400);
    CHECK(info["sum"] == 1600);
    CHECK(folder.succeed("blur in.png out.png --sigma 2")["taps"] == 13);
    CHECK(folder.succeed("info out.png")["max"] == 64);
  }

  TEST_CASE("blur refuses bad requests and leaves no file") {
    const test::Workspace folder;
    write_grey<float>(folder / "in.tif", 1, {0.5F});
    folder.write("cut.png", "\x89PNG\r\n");
    for (const std::string sigma : {"-1", "nan", "inf", "1,5"}) {
      folder.check_refused("blur in.tif out.tif --sigma " + sigma, 2, "--sigma");
    }
    folder.check_refused("blur in.tif out.png", 1, "cannot hold float32");
    folder.check_refused("blur in.tif in.tif", 1, "would destroy it");
    folder.check_refused("blur cut.png out.png", 1, "cut off");
    folder.check_refused("blur absent.png out.png", 1, "absent.png");
  }

  TEST_CASE("info describes a slide") {
    const test::Workspace folder;
    io::write_jpeg_slide(folder / "slide.tif", {1040, 32, 16, 0.25},
                         [](auto, auto, auto, std::size_t height, std::uint8_t* rgb, std::size_t stride) {
                           std::fill_n(rgb, height * stride, 128);
                         });
    const auto info = folder.succeed("info slide.tif");
    CHECK(info["shape"] == nlohmann::json{32, 1040, 3});
    CHECK(info["mpp"] == 0.25);
    CHECK(info["sum"] == 1040 * 32 * 3 * 128);
    CHECK(!folder.succeed("info slide.tif --header").contains("sum"));
  }

  TEST_CASE("score compares instances and classes in label images") {
    const test::Workspace folder;
    // Object 1 is found at 3/4, object 2 at exactly 1/2, object 3 is missed, and object 9 is invented.
    write_grey<std::uint8_t>(folder / "truth.png", 6, {1, 1, 1, 1, 0, 0, 2, 2, 0, 3, 0, 0});
    write_grey<std::uint32_t>(folder / "found.tif", 6, {70'000, 70'000, 70'000, 0, 0, 9, 5, 0, 0, 0, 0, 9});
    write_grey<std::uint8_t>(folder / "empty.png", 6, std::vector<std::uint8_t>(12));
    write_grey<std::uint8_t>(folder / "turned.png", 2, std::vector<std::uint8_t>(12));
    const auto score = folder.succeed("score --instances truth.png found.tif");
    CHECK(score["aji"] == 4.0 / 9);
    CHECK(score["f1"] == 1.0 / 3);
    CHECK(score["dice"] == 8.0 / 13);
    CHECK(folder.succeed("score --instances truth.png empty.png")["aji"] == 0);
    CHECK(folder.succeed("score --instances empty.png empty.png")["f1"] == 1);
    CHECK(folder.succeed("score truth.png empty.png")["accuracy"] == 5.0 / 12);
    folder.check_refused("score --instances truth.png turned.png", 1, "shape");
    io::write_png(folder / "colour.png", {1, 1, {1, 2, 3, 255}});
    folder.check_refused("score --instances colour.png colour.png", 1,
                         "colour.png: pixel (0, 0) has a colour");
  }
}
