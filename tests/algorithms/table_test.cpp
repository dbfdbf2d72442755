#include <fmt/format.h>

#include <cmath>

#include "algorithms/fixtures.hpp"
#include "sclpp/table_model.hpp"

using namespace sclpp;
using namespace test;

namespace {

using Texts = std::vector<std::string>;

Table make_table(const std::vector<Column>& columns, const std::vector<float>& values, const Texts& labels) {
  return {make_set(columns.size(), values, std::vector<std::uint8_t>(labels.size()), 2).samples,
          {columns},
          TextColumn::of("y", labels)};
}

/// Row r has the class r modulo their number. It shows in "signal", with overlap as wide as `blur`.
Table blobs(const Texts& classes, std::size_t rows = 90, float blur = 0.5F) {
  std::mt19937 random(1);
  std::uniform_real_distribution<float> unit;
  std::vector<float> values;
  Texts labels;
  for (std::size_t row = 0; row < rows; ++row) {
    values.insert(values.end(),
                  {unit(random), static_cast<float>(row % classes.size()) + blur * unit(random)});
    labels.push_back(classes[row % classes.size()]);
  }
  return make_table({{"noise"}, {"signal"}}, values, labels);
}

TableTrainOptions few_trees(Method method = Method::forest) {
  return {.classifier = {.method = method, .forest = {.trees = 25, .mtry = 2}}};
}

std::string names_of(const std::vector<ClassInfo>& classes) {
  std::string names;
  for (const ClassInfo& info : classes) names += info.name + ' ';
  return names;
}

const Protocol folds{.scheme = Protocol::Scheme::folds};

}  // namespace

TEST_SUITE_BEGIN("host");

TEST_CASE("texts sort by number if all are numbers, and keep their spelling") {
  CHECK(TextColumn::of("", Texts{"10", "-3", "+4", "", "0.5", "4.0"}).texts ==
        Texts{"-3", "0.5", "+4", "10"});
  CHECK(TextColumn::of("", Texts{"10", "9", "b", "B"}).texts == Texts{"10", "9", "B", "b"});
  CHECK(TextColumn::of("", Texts{"1", "01", "1.10", "1.1", "1.9"}).texts.size() == 5);
  CHECK(TextColumn::of("", Texts{"250.1", "250.10", "250,1", "-0", "0"}).texts ==
        Texts{"-0", "250.1", "250.10"});
  CHECK(TextColumn::of("", Texts{"1", "1,000"}).texts.size() == 2);
  CHECK(match_texts(Texts{"1.10"}, Texts{"1.1", "1.9", "1.10"})[0] == 2);
  CHECK(TextColumn::of("", Texts{"9007199254740993", "9007199254740992"}).texts.size() == 2);
}

TEST_CASE("classes are sorted, and the label is the largest probability") {
  const Table table = blobs({"c", "a", "b"});
  for (const Method method : {Method::forest, Method::ecoc}) {
    const TableModel model = train_table(cpu(), table, few_trees(method));
    CHECK(names_of(model.classes) == "a b c ");
    const TablePrediction prediction = classify_table(cpu(), table, model);
    for (std::size_t row = 0; row < table.samples.rows; ++row) {
      const auto shares = std::span(prediction.probabilities).subspan(3 * row, 3);
      CHECK(std::ranges::max_element(shares) - shares.begin() == prediction.classes[row]);
      CHECK(prediction.classes[row] == (row + 2) % 3);
    }
  }
}

TEST_CASE("the names of the classes do not change the accuracy") {
  const auto accuracy = [](const Texts& classes) {
    return evaluate_table(cpu(), blobs(classes, 90, 2), folds, few_trees()).pooled().accuracy();
  };
  CHECK(accuracy({"0", "1", "2"}) < 0.9);
  CHECK(accuracy({"-3", "0", "4"}) == accuracy({"0", "1", "2"}));
  CHECK(accuracy({"ant", "bee", "cat"}) == accuracy({"0", "1", "2"}));
}

TEST_CASE("columns and categories are matched by name") {
  const Column colour{"colour", {{"blue", "green", "red", "unused"}}};
  std::vector<float> values;
  Texts labels;
  for (int row = 0; row < 40; ++row) {
    values.insert(values.end(), {0, row % 4 == 3 ? NAN : static_cast<float>(row % 4)});
    labels.push_back(std::to_string(row % 4));
  }
  const TableModel model = train_table(cpu(), make_table({{"x"}, colour}, values, labels), few_trees());
  CHECK(model.schema.columns[1].categories == Texts{"blue", "green", "red"});

  const Table later = make_table({{"colour", {{"amber", "blue", "red"}}}, {"extra"}, {"x"}},
                                 {0, 9, 0, 1, 9, 0, 2, 9, 0}, {"", "", ""});
  const TablePrediction prediction = classify_table(cpu(), later, model);
  CHECK(prediction.classes == std::vector<std::uint8_t>{3, 0, 2});
  CHECK(prediction.unseen == std::vector<std::size_t>{0, 1});
  CHECK_ERROR(classify_table(cpu(), make_table({colour}, {0}, {""}), model), "lacks the column \"x\"");
  CHECK_ERROR(classify_table(cpu(), make_table({{"x"}, {"colour"}}, {0, 0}, {""}), model),
              "must hold categories");
  CHECK_ERROR(classify_table(cpu(), make_table({{"x"}, colour}, {0, 4}, {""}), model), "has no category 4");
}

TEST_CASE("a class that training lacks stays in the report with recall 0") {
  Table table = blobs({"a", "c"});
  const Evaluation tested = [&] {
    const Table test = blobs({"a", "c", "b"}, 30);
    return evaluate_table(cpu(), table, {}, few_trees(), &test);
  }();
  CHECK(names_of(tested.classes) == "a b c ");
  CHECK(tested.pooled().count(0, 0) == 10);
  CHECK(tested.pooled().count(1, 2) == 10);
  CHECK(tested.pooled().count(2, 2) == 10);
  const Table strangers = blobs({"x", "y"});
  CHECK_ERROR(evaluate_table(cpu(), table, {}, few_trees(), &strangers), "none of the test table's classes");

  TextColumn& labels = table.labels.value();
  labels.texts.emplace_back("lone");
  labels.indices[0] = 2;
  labels.indices[1] = TextColumn::missing;
  for (const Method method : {Method::forest, Method::ecoc}) {
    const Confusion pooled = evaluate_table(cpu(), table, folds, few_trees(method)).pooled();
    CHECK(pooled.total() == 89);
    CHECK(pooled.recall(2) == 0.0);
  }
}

TEST_CASE("leaving groups out shows what folds would leak") {
  std::vector<float> values;
  Texts labels;
  Texts patients;
  for (int row = 0; row < 60; ++row) {
    values.insert(values.end(), {static_cast<float>(row % 6), 0});
    labels.push_back(std::to_string(row % 2));
    patients.push_back(fmt::format("p{}", row % 6));
  }
  Table table = make_table({{"scanner"}, {"flat"}}, values, labels);
  table.groups = TextColumn::of("patient", patients);
  CHECK(evaluate_table(cpu(), table, folds, few_trees()).pooled().accuracy() == 1.0);
  const Evaluation grouped = evaluate_table(cpu(), table, {.scheme = Protocol::Scheme::groups}, few_trees());
  CHECK(grouped.rounds.size() == 6);
  CHECK(grouped.rounds[5].name == "p5");
  CHECK(grouped.pooled().accuracy() == 0.0);
  table.groups->indices[7] = TextColumn::missing;
  CHECK_ERROR(evaluate_table(cpu(), table, {.scheme = Protocol::Scheme::groups}), "row 8 has no group");
}

TEST_CASE("class weights go by name") {
  Texts labels(100, "common");
  std::fill_n(labels.begin(), 20, "rare");
  const Table table = make_table({{"a"}, {"b"}}, std::vector<float>(200), labels);
  const auto share_of_rare = [&](bool balanced, const std::string& name, double weight) {
    TableTrainOptions options{.balanced = balanced, .class_weights = {{name, weight}}};
    return classify_table(cpu(), table, train_table(cpu(), table, options)).probabilities[1];
  };
  CHECK(share_of_rare(false, "rare", 1) == 0);
  CHECK(share_of_rare(false, "rare", 20) == 1);
  CHECK(std::abs(share_of_rare(true, "rare", 1) - 0.5) < 0.15);
  CHECK_ERROR(share_of_rare(false, "odd", 2),
              "there is no class \"odd\" to weigh; the classes are common, rare");
}

TEST_CASE("the out-of-bag measures follow the rows that were sampled") {
  const Table table = blobs({"a", "b"}, 400);
  TableTrainOptions options = few_trees();
  options.sample = 0.5;
  const forest::OutOfBag left_out =
      out_of_bag(cpu(), train_table(cpu(), table, options), table, options, true);
  CHECK(left_out.error == 0.0);
  CHECK(left_out.permutation_importance.at(0) == 0);
  CHECK(left_out.permutation_importance.at(1) > 0.4);
}

TEST_CASE("labels that cannot be learnt are refused") {
  CHECK_ERROR(train_table(cpu(), blobs({"a"})), "a single class, a");
  CHECK_ERROR(train_table(cpu(), blobs({""})), "has no labels");
  Texts many;
  for (int index = 0; index < 256; ++index) many.push_back(std::to_string(index));
  CHECK_ERROR(train_table(cpu(), blobs(many, 256)), "256 classes, past the limit of 255");
}

TEST_SUITE_END();
