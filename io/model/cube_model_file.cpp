#include "model/parts.hpp"

namespace sclpp::io {

using nlohmann::json;

CubeModel as_cube_model(const LibsvmModel& imported) {
  std::vector<std::int64_t> ids(imported.classes.size());
  std::ranges::transform(imported.classes, ids.begin(), &ClassInfo::id);
  CubeModel model;
  model.classes = cube_classes(ids);
  model.bands = std::get<svm::Model>(imported.classifier).features;
  model.classifier = imported.classifier;
  return model;
}

json describe(const CubeModel& model, ContainerWriter& writer) {
  const cube::Preparation& preparation = model.preparation;
  return {{"kind", "cube"},
          {"classes", describe(model.classes)},
          {"bands", model.bands},
          {"wavelengths", model.wavelengths},
          {"bad_bands", model.bad_bands},
          {"levels", model.levels},
          {"white", model.white},
          {"dark", model.dark},
          {"preparation",
           {{"smooth", preparation.smooth},
            {"first_band", preparation.first_band},
            {"end_band", preparation.end_band},
            {"bands", preparation.bands},
            {"normalise", preparation.normalise}}},
          {"classifier", describe(model.classifier, writer)}};
}

CubeModel load_cube_model(const ContainerReader& reader) {
  const json& root = reader.description();
  const json& preparation = root.at("preparation");
  return CubeModel{
      read_classes(root.at("classes")),
      whole(root.at("bands")),
      root.at("wavelengths").get<std::vector<double>>(),
      root.at("white"),
      root.at("dark"),
      {whole(preparation.at("smooth")), whole(preparation.at("first_band")),
       whole(preparation.at("end_band")), whole(preparation.at("bands")), preparation.at("normalise")},
      read_classifier(root.at("classifier"), reader),
      root.contains("bad_bands") ? wholes<std::size_t>(root["bad_bands"]) : std::vector<std::size_t>(),
      root.value("levels", std::vector<CubeLevel>())};
}

}  // namespace sclpp::io
