#include <fmt/core.h>

#include <charconv>
#include <cmath>
#include <numeric>

#include "classifier_options.hpp"
#include "commands.hpp"
#include "model_report.hpp"
#include "protocol_options.hpp"
#include "sclpp/io/model_file.hpp"
#include "table_options.hpp"

namespace sclpp::cli {
namespace {

/// What train and evaluate share: the labelled table and how to learn from it.
class LearningJob : public Job {
 protected:
  void add_options(Command& command) override {
    command.option("DATA", data_, "A table: CSV, TSV, LIBSVM text, NPY or MAT").required();
    command.option("LABELS", reading_.label_file, "A label for each row, if DATA has none");
    command.option("--label", reading_.label, "The labels' column, by name or number; by default the last")
        .called("COLUMN");
    command.option("--categorical", reading_.categorical, "Columns of categories, whatever they look like")
        .list()
        .called("COLUMN,...");
    add_table_options(command, reading_);
    command.option("--sample", options_.sample, "Share of each class to train on").within(1e-9, 1);
    add_classifier_options(command, options_.classifier);
    command.option("--class-weights", weights_, "forest: weights by class name, or balanced")
        .list()
        .called("NAME=WEIGHT,...");
  }

  Option add_group_option(Command& command, const std::string& help) {
    return command.option("--group", reading_.group, help).called("COLUMN");
  }

  [[nodiscard]] std::vector<Path> inputs() const { return {data_, reading_.label_file}; }

  [[nodiscard]] io::TableReadOptions reading() const {
    io::TableReadOptions options = reading_;
    options.threads = threads();
    return options;
  }

  [[nodiscard]] io::TableFile read() const {
    io::TableFile file = io::read_table(data_, reading());
    if (const auto& labels = file.table.labels; labels && labels->texts.size() < 2) {
      fail("the column \"{}\" holds {}, but training needs two classes; choose the labels with --label",
           labels->name, labels->texts.empty() ? "nothing" : "a single class");
    }
    return file;
  }

  [[nodiscard]] TableTrainOptions options() const {
    TableTrainOptions options = options_;
    options.classifier.seed = seed();
    if (!weights_.empty() && options.classifier.method != Method::forest)
      throw UsageError("--class-weights needs --method forest");
    for (const std::string& entry : weights_) {
      if (entry == "balanced") {
        options.balanced = true;
        continue;
      }
      const std::size_t sign = entry.rfind('=');
      const char* end = entry.data() + entry.size();
      double weight = 0;
      if (sign == std::string::npos || std::from_chars(&entry[sign + 1], end, weight).ptr != end ||
          !(weight > 0 && std::isfinite(weight))) {
        throw UsageError(fmt::format("--class-weights: '{}' is not balanced, or NAME=WEIGHT above 0", entry));
      }
      options.class_weights.emplace_back(entry.substr(0, sign), weight);
    }
    return options;
  }

  [[nodiscard]] Device device_for(const Table& table, std::size_t models) const {
    const auto rows = static_cast<std::size_t>(std::ceil(options_.sample * table.samples.rows));
    const JobCost cost = training_cost(rows, table.samples.features, options_.classifier);
    return open_device({cost.cpu_core_seconds * models, cost.gpu_seconds * models});
  }

 private:
  Path data_;
  io::TableReadOptions reading_;
  TableTrainOptions options_;
  std::vector<std::string> weights_;
};

void add_importance(Report& report, const Schema& schema, const std::vector<double>& importance) {
  std::vector<std::size_t> order(importance.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater{}, [&](std::size_t index) { return importance[index]; });
  std::vector<std::vector<std::string>> rows{{"column", "importance"}};
  for (const std::size_t index : order) {
    const std::string& name = schema.columns[index].name;
    report.json["importance"].push_back({{"column", name}, {"value", importance[index]}});
    rows.push_back({name, fmt::format("{:.6f}", importance[index])});
  }
  report.text += "\n" + format_table(rows, 1) + "\n";
}

class TrainJob final : public LearningJob {
  enum class Importance : std::uint8_t { impurity, permutation };

  void add_options(Command& command) override {
    static constexpr std::array<std::string_view, 2> measures{"impurity", "permutation"};
    LearningJob::add_options(command);
    add_group_option(command, "A column of groups, such as patients, which is no feature");
    command.choice<Importance>("--importance", importance_, measures, "forest: rank the columns");
    command.option("--model", model_, "Where to write the model").required();
  }

  Report run() override {
    const TableTrainOptions training = options();
    if (importance_ && training.classifier.method != Method::forest)
      throw UsageError("--importance needs --method forest");
    Stopwatch stopwatch;
    check_model_output(model_, inputs());
    const io::TableFile file = read();
    stopwatch.lap("read");
    const Device device = device_for(file.table, 1);
    stopwatch.lap("start");
    const TableModel model = train_table(device, file.table, training, progress_bar("training"));
    stopwatch.lap("train");

    Report report = describe_model(model);
    add_table(report, file);
    add_device(report, device);
    if (const auto* trees = std::get_if<forest::Model>(&model.classifier)) {
      const bool shuffle = importance_ == Importance::permutation;
      const forest::OutOfBag left_out =
          out_of_bag(device, model, file.table, training, shuffle, progress_bar("out of bag"));
      stopwatch.lap("out_of_bag");
      report.json["out_of_bag_error"] = left_out.error ? Json(*left_out.error) : Json();
      if (left_out.error) report.text += fmt::format("out-of-bag error: {:.4f}\n", *left_out.error);
      if (importance_)
        add_importance(report, model.schema,
                       shuffle ? left_out.permutation_importance : trees->impurity_importance);
    }
    io::write_model(model_, model);
    stopwatch.lap("write");
    stopwatch.add_to(report);
    return report;
  }

  Path model_;
  std::optional<Importance> importance_;
};

class EvaluateJob final : public LearningJob {
  void add_options(Command& command) override {
    LearningJob::add_options(command);
    protocol_.add_options(command, "Score on another table: DATA [LABELS]",
                          add_group_option(command, "Leave out each value of this column in turn"));
    add_decoding_option(command, decoding_);
  }

  [[nodiscard]] io::TableFile read_test(const Schema& schema) const {
    const std::vector<std::string>& files = protocol_.test();
    io::TableReadOptions options = reading();
    options.like = &schema;
    options.label_file = files.size() == 2 ? files[1] : "";
    // The schema finds the label's column by its name, wherever it now lies.
    if (!schema.layout.label.empty()) options.label.clear();
    return io::read_table(files[0], options);
  }

  Report run() override {
    using Scheme = Protocol::Scheme;
    const TableTrainOptions training = options();
    check_decoding(decoding_, training.classifier.method);
    Stopwatch stopwatch;
    const io::TableFile file = read();
    const Table& table = file.table;
    const Protocol protocol = protocol_.protocol(table.groups          ? Scheme::groups
                                                 : training.sample < 1 ? Scheme::sampling
                                                                       : Scheme::folds);
    std::optional<io::TableFile> test;
    if (protocol.scheme == Scheme::test_set) test = read_test(table.schema);
    stopwatch.lap("read");

    const std::size_t parts = table.groups                       ? table.groups->texts.size()
                              : protocol.scheme == Scheme::folds ? protocol.folds
                                                                 : 1;
    const Device device = device_for(table, parts * protocol.runs);
    stopwatch.lap("start");
    const Evaluation evaluation =
        evaluate_table(device, table, protocol, training, test ? &test->table : nullptr, decoding_,
                       progress_bar("evaluating"));
    stopwatch.lap("evaluate");

    Report report = describe_evaluation(evaluation, Items::rows);
    report.text += '\n';
    add_table(report, file);
    if (test) {
      for (const std::string& note : test->notes) add_note(report, note);
    }
    add_device(report, device);
    stopwatch.add_to(report);
    return report;
  }

  ProtocolOptions protocol_;
  ecoc::Decoding decoding_ = ecoc::Decoding::loss_weighted;
};

}  // namespace

void add_table_training(Command table) {
  Job::attach(table.command("train", "Learn from a labelled table"), std::make_shared<TrainJob>());
  Job::attach(table.command("evaluate", "Train, and score on what was left out"),
              std::make_shared<EvaluateJob>());
}

}  // namespace sclpp::cli
