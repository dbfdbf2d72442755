#pragma once

#include "job.hpp"
#include "sclpp/volume_model.hpp"

namespace sclpp::cli {

Json to_json(const ClassInfo& info);

/// The id, and the name if it says more.
std::string title_of(const ClassInfo& info);

Report describe_model(const VolumeModel& model);

/// Accuracy and each class's measures: means over the rounds, with their spread.
Report describe_evaluation(const Evaluation& evaluation);

}  // namespace sclpp::cli
