#include <fmt/core.h>

#include "cli/program.hpp"

using nlohmann::json;

namespace {

/// Holds ct.nii, truth.nii and ct.model, of six classes.
class TrainedWorkspace : public test::Workspace {
 public:
  TrainedWorkspace() {
    succeed("volume phantom ct.nii truth.nii --shape 48x36x30 --classes 6");
    write(
        "names.json",
        R"({"classes": [{"id": 1, "name": " liver ", "colour": "#B5533c"}, {"id": 3, "name": "lung, \"left\""}]})");
    succeed("volume train ct.nii truth.nii --model ct.model --classes names.json --sample 0.2");
  }
};

const std::string classify = "volume classify ct.nii --model ct.model ";

}  // namespace

TEST_SUITE_BEGIN("cli");

TEST_CASE("train, classify and score, with one result on every device") {
  const TrainedWorkspace space;
  const json report = space.succeed(classify + "--out auto.nii.gz");
  CHECK(report["device"] == "cpu");
  CHECK(report["classes"][1]["name"] == "liver");
  CHECK(report["classes"][1]["colour"] == "#b5533c");
  CHECK(report["classes"][3]["name"] == "lung, \"left\"");
  CHECK(report["classes"][1]["millilitres"].get<double>() ==
        doctest::Approx(report["classes"][1]["voxels"].get<double>() * 0.421875));
  CHECK(space.succeed("score truth.nii auto.nii.gz")["balanced_accuracy"] > 0.97);

  const json devices = space.succeed("devices")["devices"];
  for (const json& device : devices) {
    space.succeed(classify + "--out named.nii.gz --device " + device["id"].get<std::string>());
    CHECK(space.read("named.nii.gz") == space.read("auto.nii.gz"));
  }
  space.succeed(
      "volume train ct.nii truth.nii --model again.model --classes names.json --sample 0.2 --threads 1");
  CHECK(space.read("again.model") == space.read("ct.model"));
  CHECK(space.succeed("info ct.model")["intensity"] == "hu");
}

TEST_CASE("select and map choose and group classes") {
  const TrainedWorkspace space;
  const json selected =
      space.succeed("volume classify --select 'liver, 4' ct.nii --model ct.model --out two.nrrd");
  CHECK(selected["classifiers_used"] == 9);
  CHECK(selected["classifiers"] == 15);
  CHECK(space.succeed("info two.nrrd")["sum"] ==
        selected["classes"][0]["voxels"].get<int>() + 4 * selected["classes"][1]["voxels"].get<int>());

  space.write("map.json",
              "\xEF\xBB\xBF{\"groups\": [\r\n{\"classes\": [\"liver\", 4], \"id\": 700, \"color\": [1.0, 2, "
              "3], \"opacity\": 0.5}]}");
  const json grouped = space.succeed(classify + "--map map.json --out group.nii")["classes"][0];
  CHECK(grouped["name"] == "liver + 4");
  CHECK(grouped["colour"] == "#010203");
  CHECK(grouped["voxels"] ==
        selected["classes"][0]["voxels"].get<int>() + selected["classes"][1]["voxels"].get<int>());
  CHECK(space.succeed("info group.nii")["max"] == 700);

  space.succeed("volume render ct.nii --model ct.model --map map.json --out view.png");
  CHECK(space.read("view.png").substr(16, 8) == std::string("\0\0\x02\xBC\0\0\x02\x8A", 8));

  for (const auto& [text, cause] :
       {std::pair{R"({"groups": [{"classes": [9]}]})", "map.json, entry 1: there is no class '9'"},
        {R"({"groups": [{"classes": [1], "opactiy": 1}]})", "\"opactiy\" is unknown"},
        {R"({"groups": [{"classes": [1.5]}]})", "whole number"},
        {R"({"groups": [{"classes": [1], "colour": "#12345g"}]})", "#rrggbb"},
        {R"({"groups": [{"classes": [1], "classes": [2]}]})", "\"classes\" appears twice"},
        {R"({"groups": [{"classes": []}]})", "must list ids or names"},
        {R"({"groups": [{"classes": [1], "name": 5}]})", "\"name\" must be text"},
        {R"({"groups": [{"classes": [1], "id": 18446744073709551615}]})", "whole number"},
        {"{\"groups\": [\n{", "line 2"}}) {
    space.write("map.json", text);
    space.check_refused(classify + "--map map.json --out new.nii", 1, cause);
  }
  space.write("map.json", std::string(100'000, '[') + std::string(100'000, ']'));
  space.check_refused(classify + "--map map.json --out new.nii", 1, "nested too deeply");
}

TEST_CASE("raw voxels give the labels of the same scan with a header") {
  const TrainedWorkspace space;
  space.write("ct.raw", space.read("ct.nii").substr(352));
  space.write("truth.raw", space.read("truth.nii").substr(352));
  const std::string raw =
      " --shape 48x36x30 --type int16 --spacing 7.5,7.5,7.5 --model raw.model --classes names.json --sample "
      "0.2";
  for (const char* labels : {"truth.nii", "truth.raw --label-type uint8"}) {
    space.succeed(fmt::format("volume train ct.raw {}{}", labels, raw));
    CHECK(space.read("raw.model") == space.read("ct.model"));
  }
  CHECK_CONTAINS(
      space.run("volume classify ct.raw --shape 48x36x30 --type int16 --model ct.model --out new.nii").errors,
      "voxels of 1x1x1 mm (see --spacing)");
  CHECK(space.run(classify + "--out new.nii").errors.empty());
}

TEST_CASE("evaluate samples, folds, tests and leaves groups out") {
  const TrainedWorkspace space;
  const json sampled = space.succeed("volume evaluate ct.nii truth.nii");
  CHECK(sampled["rounds"].size() == 5);
  CHECK(sampled["accuracy"] > 0.98);
  CHECK(sampled["classes"][2]["dice_sd"] > 0);
  CHECK(sampled["rounds"][0]["trained_on"].get<int>() + sampled["rounds"][0]["scored"].get<int>() ==
        48 * 36 * 30);
  CHECK(space.succeed("volume evaluate ct.nii truth.nii --folds 3 --runs 2")["rounds"].size() == 6);

  space.succeed("volume phantom other.nrrd other_truth.nrrd --shape 40x40x40 --classes 6 --seed 3");
  CHECK(space.succeed(
            "volume evaluate ct.nii truth.nii --test other.nrrd other_truth.nrrd")["rounds"][0]["scored"] ==
        64000);
  space.write("cases.csv", "data,labels,group\nct.nii,truth.nii,Ann\nother.nrrd,other_truth.nrrd,Bo\n");
  const json grouped = space.succeed("volume evaluate --list cases.csv");
  CHECK(grouped["rounds"][1]["name"] == "Bo");
  CHECK(grouped["rounds"][1]["scored"] == 64000);
  CHECK(space.succeed("volume train --list cases.csv --model both.model")["classes"].size() == 6);
}

TEST_CASE("patients with one diagnosis each are scored together, and numbers can name columns") {
  const test::Workspace space;
  std::string table = "7157,672,1956,patient,class\n";
  for (int row = 0; row < 60; ++row) table += fmt::format("1,2,3,{},{}\n", row / 6, row < 12 ? 1 : 0);
  space.write("genes.csv", table);
  const json report =
      nlohmann::json::parse(space.run("table evaluate genes.csv --group patient --trees 9 --json").output);
  CHECK(report["confusion"] == json::parse("[[48, 0], [12, 0]]"));
  CHECK(report["balanced_accuracy"] == 0.5);
}

TEST_CASE("a failed job names the cause and leaves no output") {
  const TrainedWorkspace space;
  space.succeed("volume phantom small.nii small_truth.nii --shape 8x8x8");
  space.check_refused("volume train ct.nii small_truth.nii --model new.model", 1,
                      "shape 8x8x8, but the volume has 48x36x30");
  space.check_refused("volume train ct.nii ct.nii --model new.model", 1, "ct.nii: there are more than 256");
  space.write("flat.nii", space.read("truth.nii").substr(0, 352) + std::string(48 * 36 * 30, 2));
  space.check_refused("volume train ct.nii flat.nii --model new.model", 1, "single class");
  space.write("cut.nii", space.read("ct.nii").substr(0, 5000));
  space.check_refused("volume classify cut.nii --model ct.model --out truth.nii", 1, "cut.nii");
  space.check_refused(classify + "--out ./ct.nii", 1, "would destroy it");
  space.check_refused("volume train ct.nii truth.nii --model truth.nii", 1, "would destroy it");
  space.check_refused("volume train ct.nii truth.nii --model small.nii", 1, "is not a model");
  space.check_refused(classify + "--out new.nii --device cuda:99", 1, "cuda:99");
  space.check_refused("volume classify ct.nii --model ct.nii --out new.nii", 1, "not an sclpp model");
  CHECK_CONTAINS(json::parse(space.run("info missing.nii --json").output)["error"], "missing.nii");
}

TEST_CASE("a model with any byte changed, missing or added is refused") {
  const TrainedWorkspace space;
  const std::string model = space.read("ct.model");
  const auto check = [&](const std::string& bytes, std::string_view cause) {
    space.write("bad.model", bytes);
    space.check_refused("volume classify ct.nii --model bad.model --out new.nii", 1, cause);
  };
  for (const std::size_t place :
       {std::size_t{8}, std::size_t{23}, std::size_t{40}, model.size() - 20, model.size() - 1}) {
    std::string changed = model;
    changed[place] ^= 0x10;
    check(changed, place == 23 ? "should have" : "damaged");
  }
  for (const std::size_t size : {std::size_t{12}, std::size_t{100}, model.size() - 1})
    check(model.substr(0, size), "cut off");
  check(model + "\n", "damaged");
}

TEST_CASE("bad usage exits with 2") {
  const TrainedWorkspace space;
  for (const auto& [arguments, cause] : std::vector<std::pair<std::string, std::string>>{
           {"", "give one of the commands"},
           {"volum", "'volum'"},
           {"volume train ct.nii --model new.model", "LABELS"},
           {"volume train ct.nii truth.nii --model new.model --sample nan", "--sample"},
           {"volume train ct.nii truth.nii --model new.model --stumps -1", "--stumps"},
           {"volume train ct.nii truth.nii --model new.model --intensity ct", "hu, percentile"},
           {"info ct.nii --shape 4x4 --type uint8", "3 numbers"},
           {classify + "--out new.nii --device gpu", "'gpu'"},
           {classify + "--out new.nii --select 1 --decoding hamming", "Hamming"},
           {"bench nothing", "'nothing'"}}) {
    space.check_refused(arguments, 2, cause);
  }
  CHECK_CONTAINS(space.run("volume classify --help").output, "--select");
}

TEST_CASE("without an OpenCL driver the CPU is listed and runs") {
  const TrainedWorkspace space;
  std::filesystem::create_directory(space / "vendors");
  const std::string no_driver = "OCL_ICD_VENDORS=vendors";
  const test::Outcome listed = space.run("devices", no_driver);
  CHECK(listed.output.starts_with("cpu"));
  CHECK_CONTAINS(listed.output, "not available: opencl");
  CHECK(space.run(classify + "--out new.nii", no_driver).status == 0);
  const test::Outcome refused = space.run(classify + "--out new.nii --device opencl", no_driver);
  CHECK(refused.status == 1);
  CHECK_CONTAINS(refused.errors, "driver is missing");
}

TEST_CASE("a list of devices shares a job, and gives one device's labels") {
  const test::Workspace space;
  if (space.succeed("devices").dump().find("opencl:0") == std::string::npos) return;
  space.succeed("volume phantom ct.nii truth.nii --shape 24x20x36 --classes 3");
  const std::string job =
      "volume classify ct.nii --model '" SCLPP_STORED_MODELS "/volume_ecoc_v1.model' --out ";
  space.succeed(job + "alone.nii --device cpu");
  const json report = space.succeed(job + "shared.nii --device cpu,opencl");
  CHECK(report["shares"]["cpu"].get<double>() + report["shares"]["opencl:0"].get<double>() ==
        doctest::Approx(1));
  CHECK(space.read("shared.nii") == space.read("alone.nii"));
  space.succeed("volume render ct.nii --out slide.png --model '" SCLPP_STORED_MODELS
                "/volume_ecoc_v1.model'");
  for (const std::string command : {"nuclei", "tissue"})
    CHECK(space.succeed(command + " slide.png --out found --mpp 0.5 --device cpu,opencl")["device"] ==
          "cpu,opencl:0");
  space.check_refused(job + "other.nii --device cpu,opencl:99", 1, "opencl:99");
}

// This file must open, and give these labels, in every later release.
TEST_CASE("a model of format version 1 still labels as it did") {
  const test::Workspace space;
  space.succeed("volume phantom ct.nii truth.nii --shape 24x20x16 --classes 3");
  const json report = space.succeed("volume classify ct.nii --out labels.nii --model '" SCLPP_STORED_MODELS
                                    "/volume_ecoc_v1.model'");
  CHECK(report["classes"][1]["name"] == "liver");
  CHECK(space.succeed("score truth.nii labels.nii")["confusion"] ==
        json::parse("[[6633, 41, 0], [69, 464, 0], [0, 0, 473]]"));
}

TEST_SUITE_END();
