// Files and commands as people save and type them.
#include <fmt/core.h>

#include "cli/studio.hpp"
#include "sclpp/host_memory.hpp"
#include "sclpp/io/image_file.hpp"

using namespace sclpp;
using nlohmann::json;

namespace {

/// An 8-bit RGB image in 16 bits, with `white` for 255 and for opaque.
Image deepened(const Image& rgb, unsigned white, std::size_t channels) {
  const auto samples = allocate_host<std::uint16_t>(rgb.width * rgb.height * channels);
  for (std::size_t index = 0; index < rgb.width * rgb.height * channels; ++index) {
    const unsigned value = index % channels < 3 ? rgb.row(0)[index / channels * 3 + index % channels] : 255;
    samples[index] = (value * white + 127) / 255;
  }
  return {ImageLayout::packed(rgb.width, rgb.height, channels, ElementType::u16), samples,
          rgb.microns_per_pixel};
}

}  // namespace

TEST_SUITE_BEGIN("cli-everyday");

TEST_CASE_FIXTURE(test::Studio,
                  "8 to 16 bits of colour stored in 16, with or without alpha, give the same nuclei") {
  const Image rgb = io::read_image(*this / "tissue.png");
  const std::vector<std::pair<std::string, unsigned>> files{{"8.png", 255},    {"10.TIF", 1023},
                                                            {"12.png", 4095},  {"12a.tif", 4095},
                                                            {"14.tif", 16383}, {"16a.png", 65535}};
  std::string names;
  for (const auto& [name, white] : files) {
    io::write_image(*this / name, deepened(rgb, white, name.find("a.") == std::string::npos ? 3 : 4));
    names += " " + name;
  }
  REQUIRE(succeed("nuclei --mpp 0.25 --out o tissue.png" + names)["slides"][0]["nuclei"] > 3);
  for (const auto& file : files) {
    const std::string& name = file.first;
    CAPTURE(name);
    CHECK(read("o/" + name.substr(0, name.find('.')) + ".nuclei.csv") == read("o/tissue.nuclei.csv"));
  }
}

TEST_CASE_FIXTURE(test::Studio, "a grey image has the nuclei of its colour form, and tissue refuses it") {
  const Image rgb = io::read_image(*this / "tissue.png");
  std::vector<std::uint8_t> green;
  for (std::size_t pixel = 0; pixel < rgb.width * rgb.height; ++pixel)
    green.push_back(rgb.row(0)[3 * pixel + 1]);
  io::write_image(*this / "grey.png", {ImageLayout::packed(rgb.width, rgb.height, 1), borrow(green.data())});
  succeed("nuclei --mpp 0.25 --out o tissue.png grey.png");
  CHECK(succeed("score --instances o/tissue.labels.png o/grey.labels.png")["f1"] > 0.9);
  CHECK_CONTAINS(run("tissue grey.png --mpp 0.25 --out o").errors, "the image is grey");
}

TEST_CASE_FIXTURE(test::Studio, "GeoJSON rings are closed and follow the right-hand rule") {
  succeed("nuclei tissue.png --mpp 0.25 --out o");
  const json features = json::parse(read("o/tissue.geojson"))["features"];
  REQUIRE(features.size() > 3);
  for (const json& feature : features) {
    const std::vector<std::array<double, 2>> ring = feature["geometry"]["coordinates"][0];
    double area = 0;
    for (std::size_t at = 1; at < ring.size(); ++at)
      area += ring[at - 1][0] * ring[at][1] - ring[at][0] * ring[at - 1][1];
    CHECK(ring.front() == ring.back());
    CHECK(area > 0);
  }
}

TEST_CASE_FIXTURE(test::Studio, "paths may have spaces, accents and signs, and extensions any case") {
  const std::string odd = "Ünï cödé {0} 50%s; [é] #1";
  std::filesystem::create_directory(*this / odd);
  for (const auto& [name, copy] : std::map<std::string, std::string>{{"tissue.png", "PNG"},
                                                                     {"pets.csv", "CSV"},
                                                                     {"scene.hdr", "HDR"},
                                                                     {"scene.img", "IMG"},
                                                                     {"ct.nii", "Nii"}}) {
    write(fmt::format("{0}/{0}.{1}", odd, copy), read(name));
  }
  const auto check_alike = [&](std::string_view words, const char* input, const char* copy,
                               const char* output, const char* other_case) {
    succeed(fmt::format(fmt::runtime(words), input, output));
    succeed(fmt::format(fmt::runtime(words), fmt::format("'{0}/{0}.{1}'", odd, copy),
                        fmt::format("'{0}/out {0}.{1}'", odd, other_case)));
    CHECK((read(output) == read(fmt::format("{0}/out {0}.{1}", odd, other_case))));
  };
  check_alike("blur {} {}", "tissue.png", "PNG", "o.tif", "TIFF");
  check_alike("table classify {} --model pets.model --out {}", "pets.csv", "CSV", "o.tsv", "TSV");
  check_alike("cube classify {} --model scene.model --out {}", "scene.hdr", "HDR", "o.img", "IMG");
  check_alike("volume classify {} --model ct.model --out {}", "ct.nii", "Nii", "o.nii.gz", "NII.GZ");
  check_alike("volume render {} --model ct.model --size 30x20 --out {}", "ct.nii", "Nii", "o.png", "Png");
  succeed("nuclei tissue.png --mpp 0.25 --out o");
  CHECK(succeed(fmt::format("nuclei '{0}/{0}.PNG' --mpp 0.25 --out '{0}/à b' --db '{0}/{0}.db'",
                            odd))["slides"][0]["name"] == odd);
  CHECK(read(fmt::format("{0}/à b/{0}.nuclei.csv", odd)) == read("o/tissue.nuclei.csv"));
}

TEST_CASE_FIXTURE(test::Studio, "the name of a column may be in another case") {
  succeed("table classify pets.csv --model pets.model --out plain.csv");
  write("loud.csv", "SIZE,Coat,KIND" + read("pets.csv").substr(14));
  succeed("table classify loud.csv --model pets.model --out loud.txt");
  CHECK(read("loud.txt") == read("plain.csv"));
  CHECK(succeed("table train loud.csv --label kind --ignore coat --trees 1 --model m")["label"] == "KIND");
  write("both.csv", "Size,SIZE,coat\n1,2,long\n");
  check_refused("table classify both.csv --model pets.model --out o.csv", 1, "lacks the column \"size\"");
}

TEST_CASE_FIXTURE(test::Studio, "labels may have a title, and a last column that holds none is named") {
  write("rows.csv", "size\n1\n2\n30\n");
  write("kinds.csv", "Pets of 2024\n\nLabel\nmouse\nmouse\ncat\n");
  CHECK(succeed("table train rows.csv kinds.csv --trees 1 --model m")["label"] == "Label");
  write("kinds.csv", "dog\nrat\nmouse\nmouse\ncat\n");
  check_refused("table train rows.csv kinds.csv --model m", 1, "there are 5 labels");
  write("noted.csv", "size,kind,remarks\n1,mouse,checked\n30,cat,checked\n");
  check_refused("table train noted.csv --model m", 1, "\"remarks\" holds a single class");
}

TEST_CASE_FIXTURE(test::Studio, "a MetaImage header may start with a byte-order mark") {
  write("a.mha",
        "\xEF\xBB\xBF"
        "ElementByteOrderMSB = True\nNDims = 1\nDimSize = 1\nElementType = MET_USHORT\nElementDataFile = "
        "LOCAL\n\1\2");
  CHECK(succeed("info a.mha")["sum"] == 258);
}

TEST_CASE_FIXTURE(test::Studio, "names that look like formulas, markup or JSON stay text") {
  write("odd.csv", "=x,<y>\n1,\"=SUM(A1)\"\n2,-2+3\n3,\"\"\"}\\\"\n4,+A1\n5,-1e3\n");
  succeed("table train odd.csv --model m --trees 1 --without-replacement --sample-fraction 1");
  const json report = succeed("table classify odd.csv --model m --out o.csv --labels-only --keep =x");
  CHECK(read("o.csv") == "'=x,label\n1,'=SUM(A1)\n2,'-2+3\n3,\"\"\"}\\\"\n4,'+A1\n5,-1e3\n");
  CHECK(report["classes"][0]["name"] == "\"}\\");
}

TEST_CASE_FIXTURE(test::Studio,
                  "an option of another method, or an output of no known format, is bad usage") {
  check_refused("table train pets.csv --model m --trees 5 --method svm", 2, "--trees: needs --method forest");
  check_refused("table evaluate pets.csv --cost 2", 2, "--cost: needs --method svm");
  check_refused("cube train scene.hdr truth.hdr --model m --exact", 2, "--exact: needs --method forest");
  check_refused("volume train ct.nii organs.nii --model m --without-replacement", 2, "needs --method forest");
  check_refused("volume evaluate ct.nii organs.nii --method forest --stumps 9", 2, "needs --method ecoc");
  check_refused("table evaluate pets.csv --decoding hamming", 2, "--method ecoc");
  check_refused("table classify pets.csv --model pets.model --out o.csv --decoding hamming", 2,
                "--method ecoc");
  succeed("table train pets.csv --model m --cost 2 --method svm");

  for (const char* words : {"blur tissue.png", "table classify pets.csv --model pets.model --out",
                            "cube prepare scene.hdr --out", "cube cluster scene.hdr --out",
                            "cube classify scene.hdr --model scene.model --out o.npy --probabilities",
                            "volume classify ct.nii --model ct.model --out", "volume phantom a.nii"}) {
    check_refused(std::string(words) + " out.docx", 2, "out.docx");
  }
}

TEST_SUITE_END();
