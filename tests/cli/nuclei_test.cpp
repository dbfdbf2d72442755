#include <fmt/core.h>

#include <cmath>
#include <sstream>

#include "cli/program.hpp"
#include "sclpp/io/image_file.hpp"
#include "sclpp/io/nucleus_files.hpp"
#include "sclpp/io/slide_database.hpp"
#include "sclpp/io/slide_file.hpp"
#include "sclpp/tissue_phantom.hpp"

using namespace sclpp;
using nlohmann::json;
namespace fs = std::filesystem;

namespace {

struct Lab : test::Workspace {
  void add_tissue(const std::string& name, std::uint64_t seed = 0) const {
    fs::create_directories((*this / name).parent_path());
    Image image = make_tissue_phantom(300, 200, seed);
    image.microns_per_pixel.reset();
    io::write_image(*this / name, image);
  }

  void add_slide(const std::string& name) const {
    const auto tissue = slide_of(make_tissue_phantom(700, 600));
    io::write_jpeg_slide(*this / name, {700, 600, 128, 0.5},
                         [&](auto x, auto y, auto... rest) { tissue->read(x, y, rest...); },
                         {.pyramid = false});
  }

  /// Without the header.
  [[nodiscard]] std::vector<std::vector<double>> rows(const std::string& name) const {
    std::istringstream lines(read(name));
    std::vector<std::vector<double>> table;
    std::string line;
    for (std::getline(lines, line); std::getline(lines, line);)
      table.push_back(json::parse("[" + line + "]"));
    return table;
  }
};

}  // namespace

TEST_SUITE("cli-nuclei") {
  TEST_CASE("the label image, the CSV, the GeoJSON and the database agree") {
    const Lab lab;
    lab.add_slide("it's, \"a\".tif");
    const json slide = lab.succeed("nuclei *.tif --out o --db r.db --tile 256")["slides"][0];
    CHECK(slide["mpp"] == 0.5);
    CHECK(slide["mpp_source"] == "file");
    const std::string prefix = "o/it's, \"a\"";
    const auto rows = lab.rows(prefix + ".nuclei.csv");
    REQUIRE(rows.size() > 100);
    CHECK(slide["nuclei"] == rows.size());
    const json features = json::parse(lab.read(prefix + ".geojson"))["features"];
    REQUIRE(features.size() == rows.size());
    const Image labels = io::read_image(lab / (prefix + ".labels.png"));
    REQUIRE(labels.type == ElementType::u16);
    std::vector<std::array<double, 3>> sums(rows.size() + 1);
    for (int y = 0; y < 600; ++y) {
      for (int x = 0; x < 700; ++x) {
        auto& sum = sums.at(labels.row<std::uint16_t>(y)[x]);
        sum = {sum[0] + 1, sum[1] + x + 0.5, sum[2] + y + 0.5};
      }
    }
    for (std::size_t id = 1; id <= rows.size(); ++id) {
      const std::vector<double>& row = rows[id - 1];
      CHECK(row[0] == id);
      CHECK(std::hypot(row[1] - sums[id][1] / sums[id][0], row[2] - sums[id][2] / sums[id][0]) < 0.008);
      CHECK(row[3] == sums[id][0] / 4);
      CHECK(features[id - 1]["properties"]["measurements"]["area_um2"] == row[3]);
    }
    CHECK(lab.query("SELECT name, nuclei FROM slides") == fmt::format("it's, \"a\" {} ", rows.size()));
    CHECK(std::stod(lab.query("SELECT haematoxylin_od FROM nuclei WHERE id = 7")) == rows[6][8]);
    CHECK(lab.query("SELECT value FROM parameters WHERE name = 'mpp'") == "0.5 ");
    CHECK(io::read_image(lab / (prefix + ".overlay.png")).width == 700);
  }

  TEST_CASE("70,000 nuclei get 32-bit labels, and a measure that is undefined is empty or null") {
    const Lab lab;
    const auto slide = slide_of(make_tissue_phantom(700, 100));
    std::vector<Nucleus> nuclei(70'000);
    for (int index = 0; index < 70'000; ++index) {
      nuclei[index] = measure({0,
                               0,
                               {.area = 1,
                                .x = 0,
                                .y = 0,
                                .xx = 0,
                                .xy = 0,
                                .yy = 0,
                                .density = 50,
                                .threshold = 0,
                                .straight_edges = 2,
                                .diagonal_edges = 2}},
                              1, index % 700, index / 700);
      nuclei[index].id = index + 1;
      nuclei[index].pixels = {{index / 700, index % 700, index % 700 + 1}};
    }
    const auto write = [&](const std::unique_ptr<io::NucleusWriter>& writer, std::size_t count) {
      writer->add({std::span(nuclei).first(count / 2), 10});
      writer->add({std::span(nuclei).subspan(count / 2, count / 2), 100});
      return writer->commit();
    };
    const Image labels = io::read_image(
        write(io::open_nucleus_writer(io::NucleusOutput::labels, {lab / "a", *slide}), 70'000));
    REQUIRE(labels.type == ElementType::u32);
    CHECK(std::ranges::all_of(nuclei, [&](const Nucleus& nucleus) {
      return labels.row<std::uint32_t>(nucleus.peak_y)[nucleus.peak_x] == nucleus.id;
    }));

    write(io::open_nucleus_writer(io::NucleusOutput::csv, {lab / "a", *slide}), 70'000);
    CHECK(lab.read("a.nuclei.csv").ends_with("\n70000,699.5,99.5,1,2.682,0,0,,0.301\n"));
    write(io::open_nucleus_writer(io::NucleusOutput::geojson, {lab / "a", *slide}), 2);
    const json feature = json::parse(lab.read("a.geojson"))["features"][0];
    CHECK(feature["properties"].at("eccentricity").is_null());
    CHECK(feature["geometry"]["coordinates"] == json::parse("[[[0,0.5],[0.5,0],[1,0.5],[0.5,1],[0,0.5]]]"));
    write(io::SlideDatabase(lab / "r.db").open_writer({"a.png", "a", ""}), 2);
    CHECK(lab.query("SELECT eccentricity FROM nuclei") == "null null ");
  }

  TEST_CASE("a blank image gives empty files, and an assumed scale is said") {
    const Lab lab;
    io::write_image(lab / "a.png", {ImageLayout::packed(1, 1, 1), std::make_shared<std::uint8_t>(0)});
    const test::Outcome outcome = lab.run("nuclei a.png --out o");
    CHECK(outcome.status == 0);
    CHECK_CONTAINS(outcome.errors, "0.25 µm a pixel (40x) is assumed");
    CHECK(lab.read("o/a.nuclei.csv") ==
          "id,x,y,area_um2,perimeter_um,major_axis_um,minor_axis_um,eccentricity,haematoxylin_od\n");
    CHECK(json::parse(lab.read("o/a.geojson")) ==
          json::parse(R"({"type":"FeatureCollection","features":[]})"));
  }

  TEST_CASE("the edge of a transparent area is no row of nuclei") {
    const Lab lab;
    const Image tissue = make_tissue_phantom(200, 200);
    std::vector<std::uint8_t> rgba(std::size_t{400} * 200 * 4);
    for (std::size_t pixel = 0; pixel < rgba.size() / 4; ++pixel) {
      const std::size_t x = pixel % 400;
      if (x >= 300) continue;
      constexpr std::array<std::uint8_t, 3> stroma{200, 140, 190};
      std::copy_n(x < 200 ? tissue.row(pixel / 400) + 3 * x : stroma.data(), 3, &rgba[4 * pixel]);
      rgba[4 * pixel + 3] = 255;
    }
    io::write_png(lab / "a.png", {400, 200, rgba});
    lab.succeed("nuclei a.png --mpp 0.25 --out o");
    const auto rows = lab.rows("o/a.nuclei.csv");
    CHECK(rows.size() > 10);
    for (const std::vector<double>& row : rows) CHECK(row[1] < 201);
  }

  TEST_CASE("a garbled tile fails its slide alone, and leaves nothing of it") {
    const Lab lab;
    lab.add_slide("bad.tif");
    lab.add_tissue("good.png");
    std::string bytes = lab.read("bad.tif");
    lab.write("bad.tif", bytes.replace(bytes.size() / 2, 9000, 9000, '\xFF'));
    const test::Outcome outcome =
        lab.run("nuclei bad.tif absent.svs good.png --out o --db r.db --value-max 0.7 --tile 128 --json");
    CHECK(outcome.status == 1);
    CHECK_CONTAINS(outcome.errors, "bad.tif: cannot read the region");
    CHECK_CONTAINS(outcome.errors, "absent.svs: cannot open");
    CHECK(json::parse(outcome.output)["slides"][2]["status"] == "done");
    for (const auto& file : fs::directory_iterator(lab / "o"))
      CHECK(file.path().filename().string().starts_with("good."));
    CHECK(lab.query("SELECT name FROM slides") == "good ");
  }

  TEST_CASE("a rerun with fewer outputs keeps the others only while their ids still hold") {
    const Lab lab;
    lab.add_tissue("a.png");
    lab.succeed("nuclei a.png --out o --mpp 0.25");
    lab.succeed("nuclei a.png --out o --mpp 0.25 --outputs csv --force");
    CHECK(std::filesystem::exists(lab / "o/a.labels.png"));
    lab.succeed("nuclei a.png --out o --mpp 0.5 --outputs csv");
    CHECK(!std::filesystem::exists(lab / "o/a.labels.png"));
    CHECK(std::filesystem::exists(lab / "o/a.nuclei.csv"));
  }

  TEST_CASE("a batch resumes from any point without duplicate rows") {
    const Lab lab;
    lab.add_tissue("a.png");
    lab.add_tissue("b.png", 1);
    const auto statuses = [&](const std::string& more = "--mpp 0.25") {
      const json slides = lab.succeed("nuclei a.png b.png ./a.png --out o --db r.db " + more)["slides"];
      REQUIRE(slides.size() == 2);
      CHECK(lab.query("SELECT count(*) FROM nuclei GROUP BY slide_id") ==
            fmt::format("{} {} ", slides[0]["nuclei"].dump(), slides[1]["nuclei"].dump()));
      return fmt::format("{}, {}", slides[0].value("status", ""), slides[1].value("status", ""));
    };
    CHECK(statuses() == "done, done");
    CHECK(statuses() == "already done, already done");
    json summary = json::parse(lab.read("o/b.summary.json"));
    summary["complete"] = false;
    lab.write("o/b.summary.json", summary.dump());
    CHECK(statuses() == "already done, done");
    fs::remove(lab / "o/a.geojson");
    CHECK(statuses() == "done, already done");
    fs::remove(lab / "r.db");
    CHECK(statuses() == "done, done");
    CHECK(statuses("--mpp 0.25 --force") == "done, done");
    CHECK(statuses("--mpp 0.3") == "done, done");
  }

  TEST_CASE("nothing overwrites another slide's results, an input or a slide's annotations") {
    const Lab lab;
    for (const char* name : {"x/a.png", "y/a.png", "z/A.png", "b.png", "b.overlay.png", "c.png"})
      lab.add_tissue(name);
    lab.write("c.geojson", "mine");
    const auto names = [&](const std::string& inputs) {
      std::string text;
      const json report = lab.succeed("nuclei --out . --mpp 0.25 " + inputs);
      for (const json& slide : report["slides"]) text += slide.value("name", "") + " ";
      return text;
    };
    CHECK(names("x/a.png y/a.png z/A.png") == "a a-2 A-3 ");
    CHECK(names("y/a.png") == "a-2 ");
    CHECK(names("b.png b.overlay.png c.png") == "b-2 b.overlay c-2 ");
    CHECK(lab.read("c.geojson") == "mine");

    for (const char* name : {"d.png", "e.png", "f.png"}) lab.add_tissue(name);
    CHECK(names("e.png --outputs csv") == "e ");
    for (const char* name : {"d.labels.png", "e.labels.png"}) lab.write(name, "truth");
    CHECK(names("e.png --outputs csv") == "e ");
    CHECK(names("d.png e.png f.png --db f.nuclei.csv") == "d-2 e-2 f-2 ");
    CHECK(lab.read("d.labels.png") + lab.read("e.labels.png") == "truthtruth");
    lab.write("d-2.labels.tif", "converted");
    CHECK(names("d-2.labels.png d-2.overlay.png d.png") == "d-2 ");
  }

  TEST_CASE("a label file of the other format does not outlive its run") {
    const Lab lab;
    lab.add_tissue("a.png");
    lab.succeed("nuclei a.png --out o --mpp 0.25");
    json summary = json::parse(lab.read("o/a.summary.json"));
    summary["files"]["labels"] = "a.labels.tif";
    lab.write("o/a.summary.json", summary.dump());
    fs::rename(lab / "o/a.labels.png", lab / "o/a.labels.tif");
    lab.succeed("nuclei a.png --out o --mpp 0.5");
    CHECK(fs::exists(lab / "o/a.labels.png"));
    CHECK(!fs::exists(lab / "o/a.labels.tif"));
  }

  TEST_CASE("a database takes slides after a user has deleted one, and no path that is not UTF-8") {
    const Lab lab;
    for (const char* name : {"a.png", "b.png", "caf\xE9.png"}) lab.add_tissue(name, name[0]);
    lab.succeed("nuclei a.png --out o --db r.db --mpp 0.25");
    lab.query("DELETE FROM slides");
    const json count = lab.succeed("nuclei b.png --out o --db r.db --mpp 0.25")["slides"][0]["nuclei"];
    CHECK(lab.query("SELECT count(*) FROM nuclei") == count.dump() + " ");
    CHECK_CONTAINS(lab.run("nuclei caf*.png --out o --db r.db").errors, "not UTF-8");
  }

  TEST_CASE("a list gives each slide its settings and its region") {
    const Lab lab;
    lab.add_tissue("in/a.png");
    lab.add_tissue("b.png");
    lab.write(
        "in/left.geojson",
        R"([{"type":"Feature","geometry":{"type":"Polygon","coordinates":[[[0,0],[150,0],[150,200],[0,200],[0,0]]]}}])");
    lab.write("in/list.csv",
              "Slide;Name;MPP;Region\r\na.png;whole;0,5;\r\na.png;left;;left.geojson\r\nb;right;;150,0,150,"
              "200\r\n");
    const json slides =
        lab.succeed("nuclei b.png --params in/list.csv --mpp 0.5 --out o --outputs csv,overlay")["slides"];
    REQUIRE(slides.size() == 3);
    CHECK(slides[1]["nuclei"] > 5);
    CHECK(slides[0]["nuclei"] == slides[1].value("nuclei", 0) + slides[2].value("nuclei", 0));
    CHECK(io::read_image(lab / "o/right.overlay.png").width == 150);
    CHECK_FALSE(fs::exists(lab / "o/left.geojson"));

    lab.write("more.csv", "slide,patient\nb.png,7\n");
    const test::Outcome outcome = lab.run("nuclei --params more.csv --out o");
    CHECK(outcome.status == 0);
    CHECK_CONTAINS(outcome.errors, "\"patient\" is no setting, and is ignored");
  }

  TEST_CASE("bad settings, lists and databases are refused") {
    const Lab lab;
    lab.add_tissue("a.png");
    lab.write("typo.csv", "slide,mp\na.png,0.5\n");
    lab.write("unit.csv", "slide,mpp\na.png,250\n");
    lab.write("line.geojson", R"({"type":"LineString","coordinates":[[0,0],[9,9]]})");
    lab.check_refused("nuclei --out .", 2, "one or more slides");
    lab.check_refused("nuclei a.png --out . --mpp 0", 2, "--mpp");
    lab.check_refused("nuclei a.png --out . --outputs pdf", 2, "'pdf' is not one of");
    lab.check_refused("nuclei a.png --out . --value-min 0.9 --value-max 0.1", 2, "must rise");
    lab.check_refused("nuclei a.png --out . --region 1,2,3", 2, "X,Y,WIDTH,HEIGHT");
    lab.check_refused("nuclei a.png --out . --region 900,0,5,5", 1, "outside the slide");
    lab.check_refused("nuclei a.png --out . --region line.geojson", 1, "no polygon");
    lab.check_refused("nuclei --params typo.csv --out .", 1, "typo.csv:1: the column \"mp\"");
    lab.check_refused("nuclei --params unit.csv --out .", 1, "unit.csv:2: mpp is from");
    lab.check_refused("nuclei a.png --out . --device cuda:99", 1, "cuda:99");
    lab.check_refused("nuclei a.png --out . --db unit.csv", 1, "not a database");
    lab.query("CREATE TABLE mine (a)");
    lab.check_refused("nuclei a.png --out . --db r.db", 1, "not one of sclpp's");
    fs::remove(lab / "r.db");
    lab.succeed("nuclei a.png --mpp 1 --out o --db r.db");
    lab.query("PRAGMA user_version = 99");
    lab.check_refused("nuclei a.png --out . --db r.db", 1, "version 99");
  }
}

TEST_SUITE("cli-nuclei-samples") {
  TEST_CASE("the defaults reach an AJI of 0.45 and an F1 of 0.5 on the labelled tiles") {
    const Lab lab;
    std::vector<json> scores;
    for (const auto& file : fs::directory_iterator(test::sample("nuclei"))) {
      if (file.path().stem().extension() != ".truth") continue;
      const fs::path name = file.path().stem().stem();
      REQUIRE(lab.run(fmt::format("nuclei '{}.png' --out . --outputs labels",
                                  (file.path().parent_path() / name).string()))
                  .status == 0);
      scores.push_back(lab.succeed(
          fmt::format("score --instances '{}' {}.labels.png", file.path().string(), name.string())));
    }
    REQUIRE_FALSE(scores.empty());
    for (const auto& [measure, least] : {std::pair{"aji", 0.45}, std::pair{"f1", 0.5}}) {
      double sum = 0;
      for (const json& score : scores) sum += score.at(measure).get<double>();
      CHECK(sum >= least * static_cast<double>(scores.size()));
    }
  }
}
