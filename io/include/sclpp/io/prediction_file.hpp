#pragma once

#include <filesystem>
#include <span>

#include "sclpp/classifier.hpp"
#include "sclpp/io/table_file.hpp"

namespace sclpp::io {

/// Writes a row for each row: the kept columns, `label`, and `p_NAME` for each class if there are
/// probabilities. A .tsv file has tabs, and any other commas. A failure leaves `path` as it was.
void write_predictions(const std::filesystem::path& path, const Prediction& prediction,
                       std::span<const ClassInfo> classes, std::span<const TextColumn> kept = {},
                       int threads = 0);

/// Throws if predictions could not be written to `path`, so that a job can fail before its work.
void check_prediction_output(const std::filesystem::path& path);

}  // namespace sclpp::io
