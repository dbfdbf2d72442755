#include <fmt/core.h>

#include <cmath>

#include "cli/program.hpp"
#include "sclpp/host_memory.hpp"
#include "sclpp/io/cube_file.hpp"
#include "sclpp/io/image_file.hpp"

using namespace sclpp;
using nlohmann::json;

namespace {

constexpr CubeShape shape{20, 40, 6};
constexpr std::size_t stripe = 10;

/// Holds scene.hdr, four upright stripes of different tissues with a NaN in the first pixel, and truth.hdr,
/// which leaves the first line unlabelled.
class SceneWorkspace : public test::Workspace {
 public:
  SceneWorkspace() {
    put("scene.hdr", shape,
        [](std::size_t pixel, std::size_t band) { return pixel == 0 ? NAN : reflectance(pixel, band); });
    std::vector<std::uint8_t> truth(shape.pixels(), no_class);
    for (std::size_t pixel = shape.samples; pixel < truth.size(); ++pixel) truth[pixel] = tissue(pixel);
    const std::vector<ClassInfo> classes{
        {1, "normal", {}}, {2, "tumour", {}}, {3, "vessel", {}}, {7, "drape", {9, 8, 7}}};
    for (const char* name : {"truth.hdr", "truth.png"})
      io::write_label_image(*this / name, shape, truth, classes);
  }

  static std::size_t tissue(std::size_t pixel) { return pixel % shape.samples / stripe; }

  static float reflectance(std::size_t pixel, std::size_t band) {
    const std::size_t noise = (pixel * 7919 + band * 104'729) % 17;
    return static_cast<float>(64 + (band == tissue(pixel) ? 100 : 0) + noise) / 256;
  }

  void put(const char* name, const CubeShape& size,
           const std::function<float(std::size_t, std::size_t)>& value, double first_wavelength = 400) const {
    std::vector<float> values;
    for (std::size_t index = 0; index < size.values(); ++index)
      values.push_back(value(index / size.bands, index % size.bands));
    std::vector<double> wavelengths;
    while (wavelengths.size() < size.bands)
      wavelengths.push_back(first_wavelength + 50.0 * std::ssize(wavelengths));
    io::write_cube(*this / name, Cube::in_memory(size, borrow(values.data()), wavelengths),
                   {.map = {{"map info", "UTM, 1, 1"}}});
  }

  /// The scene as counts, with its references.
  void put_raw() const {
    const auto gain = [](std::size_t pixel) {
      return 256.0F * static_cast<float>(1 + pixel % shape.samples % 7);
    };
    put("raw.hdr", shape,
        [&](std::size_t pixel, std::size_t band) { return 10 + gain(pixel) * reflectance(pixel, band); });
    put("white.hdr", {3, shape.samples, shape.bands},
        [&](std::size_t pixel, std::size_t) { return 10 + gain(pixel); });
    put("dark.npy", {1, shape.samples, shape.bands}, [](std::size_t, std::size_t) { return 10; });
  }

  [[nodiscard]] std::vector<float> values(const char* name) const {
    const Cube cube = io::open_cube(*this / name).cube;
    const auto all = cube.read(0, cube.shape.lines);
    return {all.get(), all.get() + cube.shape.values()};
  }

  [[nodiscard]] double accuracy(const std::string& labels) const {
    return succeed("score truth.hdr " + labels)["accuracy"];
  }
};

}  // namespace

TEST_SUITE_BEGIN("cli-cube");

TEST_CASE_FIXTURE(SceneWorkspace, "a cube is trained on, classified and scored") {
  const json model = succeed("cube train scene.hdr truth.png --model scene.model");
  CHECK(model["method"] == "svm");
  CHECK(succeed("info scene.model")["wavelengths"][5] == 650);
  const json report =
      succeed("cube classify scene.img --model scene.model --out map.img --probabilities p.npy");
  CHECK(report["invalid_pixels"] == 1);
  const std::array<const char*, 4> palette{"#00ff00", "#ff0000", "#0000ff", "#000000"};
  for (std::size_t index = 0; index < palette.size(); ++index)
    CHECK(report["classes"][index]["colour"] == palette[index]);
  CHECK(values("map.img")[0] == 0);
  CHECK(values("map.img").back() == 7);
  CHECK(values("p.npy").back() > 0.9);
  CHECK(io::read_image(*this / "map.colour.png").row(5)[4 * 15] == 255);
  CHECK(succeed("info map.hdr")["map_info"] == "UTM, 1, 1");
  const json score = succeed("score truth.hdr map.hdr");
  CHECK(score["accuracy"] == 1);
  CHECK(score["classes"].size() == 4);
  CHECK(score["classes"][1]["name"] == "tumour");

  succeed("cube classify scene.hdr --model scene.model --out voted.png --vote --clusters 4 --no-picture");
  CHECK(accuracy("voted.png") == 1);
  CHECK(succeed("score truth.png voted.png")["notes"].size() == 1);
  CHECK(
      succeed(
          "cube classify scene.hdr --model scene.model --out own.npy --palette 010203,#040506,0000ff,ffffff")
          ["classes"][1]["colour"] == "#040506");

  const json forest =
      succeed("cube train scene.hdr truth.hdr --model forest.model --method forest --trees 9");
  CHECK(forest["classes"][3] == json{{"id", 7}, {"name", "drape"}, {"colour", "#090807"}});
  for (const char* file : {"forest.model", SCLPP_STORED_MODELS "/cube_svm_v1.model"}) {
    succeed(fmt::format("cube classify scene.hdr --model '{}' --out other.npy", file));
    CHECK(accuracy("other.npy") == 1);
  }
}

TEST_CASE_FIXTURE(SceneWorkspace, "a cube in other units than the model's is refused") {
  const auto put_scaled = [&](const char* name, float factor) {
    put(name, shape, [&](std::size_t pixel, std::size_t band) { return factor * reflectance(pixel, band); });
  };
  put_scaled("percent.hdr", 100);
  put_scaled("dim.hdr", 0.1F);
  put("filled.hdr", shape, [](std::size_t pixel, std::size_t band) {
    return pixel < 300 ? -9999 : pixel < 600 ? 0 : reflectance(pixel, band);
  });
  put("glints.hdr", shape, [](std::size_t pixel, std::size_t band) {
    return band == 0 || pixel % 9 == 0 ? 65535 : reflectance(pixel, band);
  });
  put("speck.hdr", shape, [](std::size_t pixel, std::size_t band) {
    return reflectance(pixel, band) * (pixel / 8 == 51 ? 1 : 0.001F);
  });
  succeed("cube train scene.hdr truth.hdr --model plain.model");
  succeed("cube train percent.hdr truth.hdr --model percent.model");
  check_refused("cube classify percent.hdr --model plain.model --out o.npy", 1, "units seem to differ");
  check_refused("cube classify scene.hdr --model percent.model --out o.npy", 1, "units seem to differ");
  for (const char* accepted : {"percent.hdr --any-scale", "dim.hdr", "filled.hdr", "glints.hdr", "speck.hdr"})
    succeed(fmt::format("cube classify {} --model plain.model --out o.npy", accepted));
  const std::string evaluate = "cube evaluate scene.hdr truth.hdr --test percent.hdr truth.hdr";
  check_refused(evaluate, 1, "cube 2: the cube's values");
  succeed(evaluate + " --any-scale");

  write("list.csv", "data,labels\nscene.hdr,truth.hdr\npercent.hdr,truth.hdr\n");
  for (const char* training :
       {"scene.hdr truth.hdr --normalise", "--list list.csv --method forest --trees 30"}) {
    succeed(fmt::format("cube train {} --model either.model", training));
    succeed("cube classify percent.hdr --model either.model --out o.npy");
    CHECK(accuracy("o.npy") == 1);
  }
}

TEST_CASE_FIXTURE(SceneWorkspace, "a linear libsvm model classifies a cube") {
  write("lib.model",
        "svm_type c_svc\nkernel_type linear\nnr_class 2\ntotal_sv 2\nrho 0.2\nlabel 5 2\nprobA -10\nprobB 0\n"
        "nr_sv 1 1\nSV\n1 1:1\n-1 6:1\n");
  put_raw();
  succeed(
      "cube classify raw.hdr --white white.hdr --dark dark.npy --model lib.model --no-filter --out l.npy "
      "--probabilities p.npy");
  CHECK(values("l.npy")[1] == 5);
  CHECK(values("l.npy")[stripe] == 2);
  const double decision = reflectance(1, 0) - reflectance(1, 5) - 0.2;
  CHECK(values("p.npy")[3] == doctest::Approx(1 / (1 + std::exp(-10 * decision))).epsilon(1e-4));
}

TEST_CASE_FIXTURE(SceneWorkspace, "filter repeats what classify does") {
  succeed("cube train scene.hdr truth.hdr --model m --normalise");
  succeed("cube classify scene.hdr --model m --out a.npy --no-filter --probabilities raw.hdr");
  const std::string options = " --model m --neighbours 12 --lambda 0.1 --distance manhattan --window 4";
  succeed("cube classify scene.hdr --out a.npy --probabilities pa.npy" + options);
  succeed("cube filter raw.hdr scene.hdr --out b.npy --probabilities pb.npy" + options);
  CHECK(values("a.npy") == values("b.npy"));
  const std::vector<float> first = values("pa.npy");
  CHECK(first != values("raw.hdr"));
  CHECK(std::ranges::equal(first, values("pb.npy"), [](float a, float b) { return std::abs(a - b) < 1e-5; }));
  CHECK(succeed("cube filter raw.hdr scene.hdr --out c.npy")["classes"][3]["id"] == 4);

  put("masked.hdr", {20, 40, 4}, [](std::size_t pixel, std::size_t band) {
    return pixel == 333 ? NAN : band == 2 ? 1.0F : 0.0F;
  });
  put("guide.hdr", {20, 40, 1}, reflectance);
  put("wide.hdr", {20, 40, 7}, reflectance);
  succeed("cube train scene.hdr truth.hdr --model narrow.model --bands 3 --normalise");
  succeed("cube filter masked.hdr guide.hdr --model narrow.model --out d.npy");
  CHECK(succeed("info d.npy")["sum"] == 3 * 799);
  put("lit.hdr", shape, [](std::size_t pixel, std::size_t band) { return pixel * reflectance(pixel, band); });
  put("bytes.hdr", {20, 40, 4},
      [](std::size_t pixel, std::size_t band) { return band == tissue(pixel) ? 255 : 0; });
  for (const char* shares : {"raw.hdr", "bytes.hdr"})
    check_refused(fmt::format("cube filter lit.hdr {} --out e.npy", shares), 1,
                  "give the probabilities first");
  check_refused("cube filter masked.hdr wide.hdr --model narrow.model --out e.npy", 1, "7 bands");
}

TEST_CASE_FIXTURE(SceneWorkspace, "references calibrate a cube, and the model repeats its preparation") {
  put_raw();
  succeed("cube prepare raw.hdr --white white.hdr --dark dark.npy --crop 1:5 --bands 2 --out ready.hdr");
  CHECK(succeed("info ready.hdr")["wavelengths"] == json{475, 575});
  CHECK(values("ready.hdr")[2 * 55] == doctest::Approx((reflectance(55, 1) + reflectance(55, 2)) / 2));

  write("raw.hdr", read("raw.hdr") + "bbl = {1, 1, 1, 1, 1, 0}\n");
  write("list.csv", "data,labels,white,dark\nraw.hdr,truth.hdr,white.hdr,dark.npy\n");
  CHECK(succeed("cube train --list list.csv --model m --crop 0:4")["preparation"] ==
        json{"--white", "--dark", "--crop 0:4"});
  succeed("cube classify raw.hdr --white white.hdr --dark dark.npy --model m --out map.npy");
  CHECK(accuracy("map.npy") == 1);
  check_refused("cube classify raw.hdr --model m --out map.npy", 1, "white");
}

TEST_CASE_FIXTURE(SceneWorkspace, "pca, angle and cluster need no model") {
  const json pca = succeed("cube pca scene.hdr --components 3 --out pcs.hdr --device cpu,opencl");
  CHECK(pca["shares"].size() == 2);
  CHECK(pca["invalid_pixels"] == 1);
  CHECK(pca["variance_shares"][2] > 0.3);
  CHECK(succeed("info pcs.hdr")["not_finite"] == 3);

  const json angle =
      succeed("cube angle --pixel 5,5 --pixel 5,35,7 --pixel 6,6,1 scene.hdr --degrees 15 --out like.hdr");
  CHECK(angle["classes"][0]["pixels"] == 199);
  CHECK(angle["classes"][1]["id"] == 7);
  CHECK(angle["unlabelled_pixels"] == 401);

  const json clusters = succeed("cube cluster scene.hdr --clusters 4 --out clusters.hdr");
  REQUIRE(clusters["classes"].size() == 4);
  for (const json& cluster : clusters["classes"]) CHECK(cluster["pixels"] >= 199);
  CHECK(succeed("cube cluster scene.hdr --out clusters.hdr")["classes"].size() == 24);
}

TEST_CASE_FIXTURE(SceneWorkspace, "evaluate samples, or leaves a cube out") {
  const json sampled = succeed("cube evaluate scene.hdr truth.hdr --sample 0.1 --runs 2");
  CHECK(sampled["rounds"][1]["scored"] == 684);
  CHECK(sampled["accuracy"] == 1);
  CHECK(sampled["unfiltered"]["balanced_accuracy"] == 1);
  write("list.csv", "data,labels,group\nscene.hdr,truth.hdr,Ann\nscene.img,truth.png,Bo\n");
  check_refused("cube evaluate --list list.csv", 1, "list.csv:3: scene.img is in the groups");
  write("copy.hdr", read("scene.hdr"));
  write("copy.img", read("scene.img"));
  write("list.csv", "data,labels,Patient ID\nscene.hdr,truth.hdr,Ann\ncopy.img,truth.png,Bo\n");
  CHECK(succeed("cube evaluate --list list.csv")["rounds"][1]["name"] == "Bo");
  CHECK(succeed("cube evaluate --list list.csv --group data")["rounds"][0]["trained_on"] == 760);
  CHECK(succeed("cube evaluate scene.hdr truth.hdr --test scene.img truth.png")["rounds"][0]["scored"] ==
        760);
}

TEST_CASE_FIXTURE(SceneWorkspace, "a test list shares no patient with the training") {
  for (const char* name : {"a.hdr", "b.hdr"}) put(name, shape, reflectance);
  write("train.csv", "data,labels,group\nscene.hdr,truth.hdr,P1\na.hdr,truth.hdr,2\n");
  const auto testing = [&](const char* row) {
    write("test.csv", fmt::format("data,labels,group\n{}\n", row));
    return "cube evaluate --list train.csv --test test.csv";
  };
  CHECK(succeed(testing("b.hdr,truth.hdr,P3"))["rounds"][0]["scored"] == 760);
  CHECK(succeed(testing("b.hdr,truth.hdr,"))["rounds"][0]["scored"] == 760);
  check_refused(testing("b.hdr,truth.hdr,P1"), 1, "\"P1\" is both trained on and tested");
  check_refused(testing("b.hdr,truth.hdr,2.0"), 1, "is both trained on and tested");
  check_refused(testing("b.hdr,truth.hdr,p 1"), 1, "look like one");
  check_refused("cube evaluate --list train.csv --test ./a.img truth.hdr", 1, "with the same labels");
  write("train.csv", "data,labels,group\nscene.hdr,truth.hdr,P1\n");
  check_refused(testing("b.hdr,truth.hdr,P1"), 1, "is both trained on and tested");
}

TEST_CASE_FIXTURE(SceneWorkspace, "bad input to a cube command is refused, and nothing is lost") {
  succeed("cube train scene.hdr truth.hdr --model m --sample 0.1");
  put("narrow.hdr", {20, 40, 5}, reflectance);
  put("shifted.hdr", shape, reflectance, 900);
  put("turned.hdr", {40, 20, 1}, [](std::size_t, std::size_t) { return 1; });
  write("short.hdr", read("scene.hdr"));
  write("short.img", read("scene.img").substr(1));
  io::write_label_image(*this / "swapped.hdr", shape, std::vector<std::uint8_t>(shape.pixels()),
                        std::vector<ClassInfo>{{1, "tumour", {}}});
  write("list.csv", "data,labels\nscene.hdr,truth.hdr\nscene.hdr,swapped.hdr\n");

  check_refused("info short.img", 1, "expected 19200 bytes, found 19199");
  check_refused("cube classify narrow.hdr --model m --out o.img", 1, "5 bands");
  check_refused("cube classify shifted.hdr --model m --out o.img", 1, "900");
  check_refused("cube classify scene.hdr --model m --out scene.img", 1, "is an input");
  check_refused("cube classify scene.img --model m --out scene.hdr", 1, "is an input");
  check_refused("cube classify scene.hdr --model m --out o.img --probabilities o.dat", 2, "would both write");
  check_refused("cube classify scene.hdr --model m --out o.img --palette 00ff00", 1, "1 colours");
  check_refused("cube classify scene.hdr --model m --out o.jpg", 2, "must end in");
  check_refused("cube classify scene.hdr --out o.img --model '" SCLPP_STORED_MODELS "/table_forest_v1.model'",
                1, "for a table, not a cube");
  check_refused("cube train scene.hdr truth.hdr --model truth.img", 1, "is an input");
  check_refused("cube train scene.hdr turned.hdr --model m", 1, "40 lines of 20 samples");
  check_refused("cube train --list list.csv --model m", 1, "\"tumour\" is class 1");
  check_refused("cube prepare scene.hdr --white narrow.hdr --out o.img", 1, "the reference narrow.hdr");
  check_refused("score truth.hdr swapped.hdr", 1, "\"tumour\" is class 1");
  check_refused("cube prepare scene.hdr --white '' --out o.img", 2, "it is empty");
  check_refused("cube prepare scene.hdr --white-variable w --out o.img", 2, "needs a MAT file");
  check_refused("cube classify scene.hdr --model m --out o.img --no-filter --lambda 2", 2, "excludes");
  check_refused("cube prepare scene.hdr --smooth 4 --out o.img", 2, "not odd");
  check_refused("cube prepare scene.hdr --crop 3:9 --out o.img", 1, "6");
  check_refused("cube angle scene.hdr --pixel 1,-2 --out o.img", 2, "LINE,SAMPLE");
  check_refused("cube angle scene.hdr --pixel 20,0 --out o.img", 1, "outside");
}

TEST_SUITE_END();

TEST_SUITE_BEGIN("cli-cube-samples");

TEST_CASE("the default chain reaches the known accuracy on Salinas-A") {
  const json report =
      test::Workspace().succeed(fmt::format("cube evaluate '{0}_corrected.mat' '{0}_gt.mat' --sample 0.05",
                                            (test::sample("cubes") / "SalinasA").string()));
  CHECK(report["unfiltered"]["accuracy"] >= 0.98);
  CHECK(report["accuracy"] >= 0.99);
}

TEST_SUITE_END();
