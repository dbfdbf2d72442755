#include <fmt/core.h>

#include "classifier_options.hpp"
#include "commands.hpp"
#include "model_report.hpp"
#include "sclpp/io/model_file.hpp"
#include "sclpp/io/prediction_file.hpp"
#include "table_options.hpp"

namespace sclpp::cli {
namespace {

void add_counts(Report& report, const TableModel& model, const TablePrediction& prediction) {
  for (std::size_t index = 0; index < prediction.unseen.size(); ++index) {
    if (prediction.unseen[index] == 0) continue;
    add_note(report, fmt::format("categories of \"{}\" that were not trained on count as missing: {} of {}",
                                 model.schema.columns[index].name, prediction.unseen[index],
                                 prediction.classes.size()));
  }
  std::vector<std::size_t> counts(model.classes.size());
  for (const std::uint8_t index : prediction.classes) ++counts[index];
  std::vector<std::vector<std::string>> rows{{"class", "rows"}};
  for (std::size_t index = 0; index < counts.size(); ++index) {
    report.json["classes"].push_back({{"name", model.classes[index].name}, {"rows", counts[index]}});
    rows.push_back({model.classes[index].name, std::to_string(counts[index])});
  }
  report.text += "\n" + format_table(rows, 1) + "\n";
}

class ClassifyJob final : public Job {
  void add_options(Command& command) override {
    command.option("DATA", data_, "A table with the columns that were trained on").required();
    command.option("--model", model_, "A model from table train, or a linear one from libsvm").required();
    command.option("--out", output_, "The labels and probabilities: .csv or .tsv").required();
    command.option("--keep", reading_.keep, "Columns to copy to the output, such as an id")
        .list()
        .called("COLUMN,...");
    command.flag("--labels-only", labels_only_, "Leave out the probabilities");
    add_table_options(command, reading_);
    add_decoding_option(command, decoding_);
  }

  Report run() override {
    Stopwatch stopwatch;
    io::check_prediction_output(output_);
    check_output(output_, {data_, model_});
    const TableModel model = io::read_table_model(model_);
    check_decoding(decoding_, method_of(model.classifier));
    stopwatch.lap("load");
    io::TableReadOptions reading = reading_;
    reading.purpose = io::TableReadOptions::Purpose::predict;
    reading.like = &model.schema;
    reading.threads = threads();
    const io::TableFile file = io::read_table(data_, reading);
    stopwatch.lap("read");
    const Device device = open_device(prediction_cost(file.table.samples.rows, model.classifier));
    stopwatch.lap("start");
    const TablePrediction prediction =
        classify_table(device, file.table, model, {!labels_only_, decoding_}, progress_bar("classifying"));
    stopwatch.lap("predict");
    io::write_predictions(output_, prediction, model.classes, file.kept, threads());
    stopwatch.lap("write");

    Report report;
    add_table(report, file);
    if (const auto run = std::ranges::find(file.empty_rows, true, &io::EmptyRows::cells);
        run != file.empty_rows.end())
      add_note(report,
               fmt::format("empty rows, as on line {}, are passed over; --keep ties the labels to their rows",
                           run->line));
    add_device(report, device);
    add_caveats(report, model.classifier);
    add_counts(report, model, prediction);
    stopwatch.add_to(report);
    return report;
  }

  Path data_;
  Path model_;
  Path output_;
  bool labels_only_ = false;
  io::TableReadOptions reading_;
  ecoc::Decoding decoding_ = ecoc::Decoding::loss_weighted;
};

}  // namespace

void add_table_classify(Command table) {
  Job::attach(table.command("classify", "Label the rows of a table"), std::make_shared<ClassifyJob>());
}

}  // namespace sclpp::cli
