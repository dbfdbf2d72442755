#include "model_report.hpp"

#include <fmt/format.h>

#include "sclpp/io/class_file.hpp"
#include "table_options.hpp"

namespace sclpp::cli {
namespace {

using Rows = std::vector<std::vector<std::string>>;

Json or_null(const std::optional<double>& value) {
  return value ? Json(*value) : Json();
}

std::string to_text(const Spread& spread) {
  if (!spread.mean) return "-";
  return spread.deviation ? fmt::format("{:.4f} ± {:.4f}", *spread.mean, *spread.deviation)
                          : fmt::format("{:.4f}", *spread.mean);
}

/// Records the measure and returns it as text.
std::string put(Json& object, const std::string& key, const Spread& spread) {
  object[key] = or_null(spread.mean);
  if (spread.deviation) object[key + "_sd"] = *spread.deviation;
  return to_text(spread);
}

void add_classes(Report& report, const Evaluation& evaluation, const Confusion& pooled, Items items) {
  const bool voxels = items == Items::voxels;
  Rows rows{{"class", "count", voxels ? "recall" : "sensitivity", "specificity", voxels ? "Dice" : "F1"}};
  report.json["classes"] = Json::array();
  for (std::size_t index = 0; index < evaluation.classes.size(); ++index) {
    const ClassInfo& info = evaluation.classes[index];
    Json entry{{"id", info.id}, {"name", info.name}, {"count", pooled.true_count(index)}};
    if (!voxels) entry.erase("id");
    rows.push_back({voxels ? title_of(info) : info.name, std::to_string(pooled.true_count(index)),
                    put(entry, "recall", evaluation.spread(&Confusion::recall, index)),
                    put(entry, "specificity", evaluation.spread(&Confusion::specificity, index)),
                    put(entry, "dice", evaluation.spread(&Confusion::dice, index))});
    entry["sensitivity"] = entry["recall"];
    report.json["classes"].push_back(entry);
  }
  report.text += "\n" + format_table(rows, 1);
}

void add_confusion(Report& report, const Evaluation& evaluation, const Confusion& pooled) {
  Rows rows{{"true \\ predicted"}};
  for (std::size_t truth = 0; truth < pooled.classes(); ++truth) {
    rows[0].push_back(evaluation.classes[truth].name);
    rows.push_back({evaluation.classes[truth].name});
    for (std::size_t predicted = 0; predicted < pooled.classes(); ++predicted) {
      report.json["confusion"][truth][predicted] = pooled.count(truth, predicted);
      rows.back().push_back(std::to_string(pooled.count(truth, predicted)));
    }
  }
  constexpr std::size_t widest_readable = 32;
  if (pooled.classes() <= widest_readable) report.text += "\n" + format_table(rows, 1);
}

void add_rounds(Report& report, const Evaluation& evaluation) {
  Rows rows{{"round", "trained on", "scored", "accuracy", "balanced"}};
  for (const Evaluation::Round& round : evaluation.rounds) {
    const Confusion& confusion = round.confusion;
    Json entry{{"name", round.name}, {"trained_on", round.trained_on}, {"scored", confusion.total()}};
    rows.push_back({round.name, std::to_string(round.trained_on), std::to_string(confusion.total()),
                    put(entry, "accuracy", {confusion.accuracy(), {}}),
                    put(entry, "balanced_accuracy", {confusion.balanced_accuracy(), {}})});
    for (std::size_t index = 0; index < confusion.classes(); ++index)
      entry["dice"].push_back(or_null(confusion.dice(index)));
    report.json["rounds"].push_back(entry);
  }
  report.text += "\n" + format_table(rows, 1);
}

void add_convergence(Report& report, std::size_t unconverged) {
  report.json["converged"] = unconverged == 0;
  if (unconverged == 0) return;
  add_note(report, fmt::format("the SVM did not converge for {} of its pairs; lower --cost or raise --steps",
                               unconverged));
}

void list_classes(Report& report, const std::vector<ClassInfo>& classes) {
  std::vector<std::string> titles;
  for (const ClassInfo& info : classes) {
    report.json["classes"].push_back(to_json(info));
    titles.push_back(title_of(info));
  }
  report.text += fmt::format("classes: {}\n", fmt::join(titles, ", "));
}

}  // namespace

void add_caveats(Report& report, const Classifier& classifier) {
  const auto* model = std::get_if<svm::Model>(&classifier);
  if (model == nullptr) return;
  add_convergence(report, model->unconverged);
  if (!model->vote_order.empty())
    add_note(report, "the model was trained without -b 1, so its probabilities are shares of the vote");
}

Json to_json(const ClassInfo& info) {
  return {{"id", info.id}, {"name", info.name}, {"colour", io::to_hex(info.colour)}};
}

std::string title_of(const ClassInfo& info) {
  return info.name == std::to_string(info.id) ? info.name : fmt::format("{} {}", info.id, info.name);
}

Report describe_model(const VolumeModel& model) {
  const std::string_view method = method_names[model.classifier.index()];
  const std::string_view intensity = intensity_names[static_cast<std::size_t>(model.scale.intensity)];
  Report report{{{"kind", "volume"}, {"method", method}, {"intensity", intensity}}, {}};
  report.text = fmt::format("model: {} for volumes, intensity {}\n", method, intensity);
  list_classes(report, model.classes);
  add_caveats(report, model.classifier);
  return report;
}

Report describe_model(const CubeModel& model) {
  const std::string_view method = method_names[model.classifier.index()];
  const cube::Preparation& preparation = model.preparation;
  std::vector<std::string> steps;
  if (model.white) steps.emplace_back("--white");
  if (model.dark) steps.emplace_back("--dark");
  if (preparation.smooth > 1) steps.push_back(fmt::format("--smooth {}", preparation.smooth));
  if (preparation.first_band + preparation.end_band > 0) {
    steps.push_back(fmt::format("--crop {}:{}", preparation.first_band,
                                preparation.end_band > 0 ? preparation.end_band : model.bands));
  }
  if (preparation.bands > 0) steps.push_back(fmt::format("--bands {}", preparation.bands));
  if (preparation.normalise) steps.emplace_back("--normalise");
  Report report{{{"kind", "cube"},
                 {"method", method},
                 {"bands", model.bands},
                 {"wavelengths", model.wavelengths},
                 {"preparation", steps}},
                fmt::format("model: {} for cubes of {} bands\n", method, model.bands)};
  if (!model.wavelengths.empty())
    report.text += fmt::format("wavelengths: {:.6g} to {:.6g} nm\n", model.wavelengths.front(),
                               model.wavelengths.back());
  if (!steps.empty()) report.text += fmt::format("preparation: {}\n", fmt::join(steps, " "));
  list_classes(report, model.classes);
  add_caveats(report, model.classifier);
  return report;
}

Report describe_model(const TableModel& model) {
  const std::string_view method = method_names[model.classifier.index()];
  Report report{{{"kind", "table"}, {"method", method}}, {}};
  std::vector<std::string> names;
  for (const ClassInfo& info : model.classes) {
    report.json["classes"].push_back({{"name", info.name}});
    names.push_back(info.name);
  }
  report.text = fmt::format("model: {} for tables of {} features\nclasses: {}\n", method,
                            model.schema.columns.size(), fmt::join(names, ", "));
  for (const Column& column : model.schema.columns) {
    report.json["columns"].push_back(column.name);
    if (!column.categories) continue;
    report.json["categories"][column.name] = *column.categories;
    report.text += fmt::format("\"{}\" has {} categories\n", column.name, column.categories->size());
  }
  add_caveats(report, model.classifier);
  return report;
}

Report describe_evaluation(const Evaluation& evaluation, Items items) {
  const Confusion pooled = evaluation.pooled();
  // Means over rounds mislead if a round lacks a class, as when each patient has one diagnosis.
  const bool pool = std::ranges::any_of(evaluation.rounds, [&](const Evaluation::Round& round) {
    for (std::size_t index = 0; index < pooled.classes(); ++index) {
      if (pooled.true_count(index) > 0 && round.confusion.true_count(index) == 0) return true;
    }
    return false;
  });
  Evaluation scored = evaluation;
  if (pool) scored.rounds = {{"", 0, pooled}};

  Report report;
  report.text = format_table({{"accuracy", put(report.json, "accuracy", scored.spread(&Confusion::accuracy))},
                              {"balanced accuracy", put(report.json, "balanced_accuracy",
                                                        scored.spread(&Confusion::balanced_accuracy))}},
                             2);
  report.json["pooled"] = pool;
  if (pool) report.text += "Some rounds lack a class, so these measures are of all rounds together.\n";
  add_classes(report, scored, pooled, items);
  add_confusion(report, evaluation, pooled);
  if (evaluation.rounds.front().trained_on > 0) add_rounds(report, evaluation);
  if (evaluation.unconverged > 0) add_convergence(report, evaluation.unconverged);
  return report;
}

}  // namespace sclpp::cli
