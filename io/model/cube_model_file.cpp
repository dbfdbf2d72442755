#include "model/parts.hpp"
#include "sclpp/io/libsvm_model.hpp"
#include "sclpp/io/model_file.hpp"

namespace sclpp::io {
namespace {

using nlohmann::json;

CubeModel from_libsvm(const LibsvmModel& imported) {
  std::vector<std::int64_t> ids(imported.classes.size());
  std::ranges::transform(imported.classes, ids.begin(), &ClassInfo::id);
  CubeModel model;
  model.classes = cube_classes(ids);
  model.bands = std::get<svm::Model>(imported.classifier).features;
  model.classifier = imported.classifier;
  return model;
}

}  // namespace

void write_model(const std::filesystem::path& path, const CubeModel& model) {
  model.validate();
  ContainerWriter writer;
  const cube::Preparation& preparation = model.preparation;
  writer.write(path, {{"kind", "cube"},
                      {"classes", describe(model.classes)},
                      {"bands", model.bands},
                      {"wavelengths", model.wavelengths},
                      {"bad_bands", model.bad_bands},
                      {"white", model.white},
                      {"dark", model.dark},
                      {"preparation",
                       {{"smooth", preparation.smooth},
                        {"first_band", preparation.first_band},
                        {"end_band", preparation.end_band},
                        {"bands", preparation.bands},
                        {"normalise", preparation.normalise}}},
                      {"classifier", describe(model.classifier, writer)}});
}

CubeModel read_cube_model(const std::filesystem::path& path) {
  if (is_libsvm_model(path)) return from_libsvm(read_libsvm_model(path));
  return read_model(path, "cube", [](const json& root, const ContainerReader& reader) {
    const json& preparation = root.at("preparation");
    return CubeModel{read_classes(root.at("classes")),
                     root.at("bands"),
                     root.at("wavelengths").get<std::vector<double>>(),
                     root.at("white"),
                     root.at("dark"),
                     {preparation.at("smooth"), preparation.at("first_band"), preparation.at("end_band"),
                      preparation.at("bands"), preparation.at("normalise")},
                     read_classifier(root.at("classifier"), reader),
                     root.value("bad_bands", std::vector<std::size_t>())};
  });
}

}  // namespace sclpp::io
