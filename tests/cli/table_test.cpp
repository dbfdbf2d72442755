#include <fmt/core.h>

#include "cli/program.hpp"

using nlohmann::json;

namespace {

/// Holds pets.csv, in which the size tells the kind, and pets.model.
class PetWorkspace : public test::Workspace {
 public:
  PetWorkspace() {
    const std::array<const char*, 3> kinds{"mouse", "\"cat, tame\"", "dog"};
    std::string text = "owner,size,coat,kind\n";
    for (int row = 0; row < 60; ++row)
      text += fmt::format("o{},{}.{},{},{}\n", row / 15, 10 * (row % 3), row, row % 2 ? "long" : "short",
                          kinds[row % 3]);
    write("pets.csv", text);
    write("new.csv", "tag;coat;size\n007;short;20,5\n008;bald;0,5\n009;long;10,5\n");
    report = succeed("table train pets.csv --model pets.model --group owner --trees 20 --mtry 2");
  }

  json report;
};

const std::string new_labels = "label\ndog\nmouse\n\"cat, tame\"\n";

}  // namespace

TEST_SUITE_BEGIN("cli-table");

TEST_CASE("train and classify a table, with one result on every device") {
  const PetWorkspace space;
  CHECK(space.report["method"] == "forest");
  CHECK(space.report["columns"] == json{"size", "coat"});
  CHECK(space.report["out_of_bag_error"] == 0);
  const json report = space.succeed("table classify new.csv --model pets.model --out p.csv --keep tag");
  CHECK(space.read("p.csv") ==
        "tag,label,\"p_cat, tame\",p_dog,p_mouse\n007,dog,0,1,0\n008,mouse,0,0,1\n009,\"cat, tame\",1,0,0\n");
  CHECK_CONTAINS(report["notes"][0],
                 "categories of \"coat\" that were not trained on count as missing: 1 of 3");

  space.write("gaps.csv", "size,coat\n,\n20.5,long\n\n0.5,short\n,\n");
  space.succeed("table classify gaps.csv --model pets.model --out g.csv --labels-only");
  CHECK(space.read("g.csv") == "label\ndog\nmouse\n");

  const json devices = space.succeed("devices")["devices"];
  for (const json& device : devices) {
    const std::string on = " --threads 3 --device " + device["id"].get<std::string>();
    space.succeed("table train pets.csv --model again.model --group owner --trees 20 --mtry 2" + on);
    CHECK((space.read("again.model") == space.read("pets.model")));
    space.succeed("table classify new.csv --model pets.model --out again.csv --keep tag" + on);
    CHECK(space.read("again.csv") == space.read("p.csv"));
  }
}

TEST_CASE("a table takes ECOC, and a forest ranks its columns") {
  const PetWorkspace space;
  CHECK(space.succeed("table train pets.csv --model e.model --ignore owner --method ecoc")["method"] ==
        "ecoc");
  space.succeed("table classify new.csv --model e.model --out p.csv --labels-only");
  CHECK(space.read("p.csv") == new_labels);
  for (const std::string measure : {"impurity", "permutation"}) {
    const json ranks = space.succeed(
        "table train pets.csv --model m --trees 50 --class-weights balanced,dog=2 --importance " +
        measure)["importance"];
    CHECK(ranks.size() == 3);
    CHECK(ranks[0]["column"] == "size");
  }
}

TEST_CASE("a table is evaluated by folds, groups, sampling or a test set") {
  const PetWorkspace space;
  const auto evaluate = [&](const std::string& options) {
    return space.succeed("table evaluate pets.csv --trees 20 --mtry 2 " + options);
  };
  const json folds = evaluate("--ignore owner");
  CHECK(folds["rounds"].size() == 5);
  CHECK(folds["accuracy"] == 1);
  CHECK(folds["confusion"] == json{{20, 0, 0}, {0, 20, 0}, {0, 0, 20}});
  CHECK(folds["classes"][1]["name"] == "dog");
  CHECK(folds["classes"][1]["sensitivity"] == 1);
  CHECK(folds["classes"][1]["specificity"] == 1);
  CHECK(evaluate("--folds 3 --runs 2")["rounds"].size() == 6);
  CHECK(evaluate("--group owner")["rounds"][3]["name"] == "o3");
  CHECK(evaluate("--sample 0.25")["rounds"][4]["scored"] == 45);

  space.write("test.csv", "kind,coat,size\ndog,long,20.5\nfish,long,0.5\n");
  const json tested = evaluate("--ignore owner --label 4 --test test.csv");
  CHECK(tested["accuracy"] == 0.5);
  CHECK(tested["classes"][2]["name"] == "fish");
  CHECK(tested["classes"][2]["recall"] == 0);
  space.write("labels.csv", new_labels);
  CHECK(evaluate("--ignore owner --test new.csv labels.csv")["accuracy"] == 1);
}

TEST_CASE("a saved table model splits values one ulp apart, and huge ones") {
  const test::Workspace space;
  std::string rows;
  std::string labels = "label\n";
  for (int copy = 0; copy < 10; ++copy) {
    rows += "-3.4028235e38,-3\n0,0\n1e-7,4\n1,-3\n1.0000001,0\n3.4028233e38,4\n3.4028235e38,0\n";
    labels += "-3\n0\n4\n-3\n0\n4\n0\n";
  }
  space.write("t.csv", rows);
  space.succeed("table train t.csv --model m --trees 20");
  space.succeed("table classify t.csv --model m --out p.csv --labels-only");
  CHECK(space.read("p.csv") == labels);
}

TEST_CASE("info describes tables and their models, of the first version too") {
  const PetWorkspace space;
  space.write("small.csv", "id,a,b\nx,1,NA\ny,-2,4.5\n");
  const json table = space.succeed("info small.csv");
  CHECK(table["shape"] == json{2, 3});
  CHECK(json{table["min"], table["max"], table["sum"], table["not_finite"]} == json{-2, 4.5, 3.5, 1});
  CHECK(table["text_columns"] == json{{"id", 2}});

  const std::string stored = "'" SCLPP_STORED_MODELS "/table_forest_v1.model'";
  CHECK(space.succeed("info " + stored)["categories"]["coat"] == json{"long", "short"});
  space.succeed("table classify new.csv --out p.csv --labels-only --model " + stored);
  CHECK(space.read("p.csv") == new_labels);
}

TEST_CASE("a table job that cannot be done says why, and changes nothing") {
  const PetWorkspace space;
  space.write("typo.csv", "size,kind\n1,a\n2.O,b\n");
  space.write("cut.model", space.read("pets.model").substr(0, 200));
  space.check_refused("table train typo.csv --model pets.model", 1, "typo.csv:3: column 1 (\"size\")");
  space.check_refused("table train pets.csv --model pets.csv", 1, "is an input");
  space.check_refused("table train pets.csv --model m --class-weights fish=2", 1, "no class \"fish\"");
  space.check_refused("table train pets.csv --model m --class-weights dog=0", 2, "NAME=WEIGHT");
  space.check_refused("table train pets.csv --model m --method ecoc --importance impurity", 2,
                      "--method forest");
  const std::string model = space.read("pets.model");
  CHECK(space
            .run("table train pets.csv --model pets.model --without-replacement --sample-fraction 1 "
                 "--importance permutation --trees 2")
            .status == 1);
  CHECK((space.read("pets.model") == model));
  space.check_refused("table evaluate pets.csv --folds 3 --group owner", 2, "excludes");
  space.check_refused("table classify typo.csv --model pets.model --out p.csv", 1,
                      "lacks the column \"coat\"");
  space.check_refused("table classify new.csv --model pets.model --out new.csv", 1, "is an input");
  space.check_refused("table classify new.csv --model cut.model --out p.csv", 1, "cut off");
  space.check_refused("table classify new.csv --out p.csv --model '" SCLPP_STORED_MODELS
                      "/volume_ecoc_v1.model'",
                      1, "for a volume, not a table");
}

TEST_SUITE_END();

TEST_SUITE_BEGIN("cli-table-samples");

TEST_CASE("the default forest reaches the known accuracy on public tables") {
  const test::Workspace space;
  const auto accuracy = [&](const std::string& name) -> double {
    const std::string stem = test::sample("tables") / name;
    return space.succeed(
        fmt::format("table evaluate '{0}.train.csv' --test '{0}.test.csv'", stem))["accuracy"];
  };
  CHECK(accuracy("letter") >= 0.960);
  CHECK(accuracy("satimage") >= 0.905);

  const json heart =
      space.succeed(fmt::format("table evaluate '{}'", test::sample("tables/heart_scale").string()));
  CHECK(heart["features"] == 13);
  CHECK(heart["classes"][0]["name"] == "-1");
  CHECK(heart["classes"][1]["name"] == "+1");
  CHECK(heart["accuracy"] >= 0.78);
}

TEST_SUITE_END();
