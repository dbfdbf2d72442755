#pragma once

#include "job.hpp"
#include "sclpp/cube_model.hpp"
#include "sclpp/table_model.hpp"
#include "sclpp/volume_model.hpp"

namespace sclpp::cli {

Json to_json(const ClassInfo& info);

/// The id, and the name if it says more.
std::string title_of(const ClassInfo& info);

/// Notes what a user should know before relying on the classifier.
void add_caveats(Report& report, const Classifier& classifier);

Report describe_model(const VolumeModel& model);
Report describe_model(const TableModel& model);
Report describe_model(const CubeModel& model);

/// The classes of rows have names but no ids, and their Dice score is known as F1.
enum class Items : std::uint8_t { voxels, rows };

/// Accuracy and each class's measures: means over the rounds, with their spread.
Report describe_evaluation(const Evaluation& evaluation, Items items = Items::voxels);

}  // namespace sclpp::cli
