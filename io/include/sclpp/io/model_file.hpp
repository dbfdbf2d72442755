#pragma once

#include <filesystem>
#include <variant>

#include "sclpp/cube_model.hpp"
#include "sclpp/table_model.hpp"
#include "sclpp/volume_model.hpp"

namespace sclpp::io {

/// Equal models give equal bytes. A failure leaves `path` as it was.
void write_model(const std::filesystem::path& path, const VolumeModel& model);
void write_model(const std::filesystem::path& path, const TableModel& model);
void write_model(const std::filesystem::path& path, const CubeModel& model);

/// Throws, naming the cause, if the file is no model, is cut off or damaged, or comes from a later format.
VolumeModel read_volume_model(const std::filesystem::path& path);
/// Also takes what read_libsvm_model() does.
TableModel read_table_model(const std::filesystem::path& path);
/// Also takes what read_libsvm_model() does, with a band for each feature.
CubeModel read_cube_model(const std::filesystem::path& path);
std::variant<VolumeModel, TableModel, CubeModel> read_any_model(const std::filesystem::path& path);

/// Whether the file starts as a model does.
bool is_model_file(const std::filesystem::path& path);

}  // namespace sclpp::io
