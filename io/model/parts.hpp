#pragma once

#include "model/container.hpp"
#include "sclpp/classifier.hpp"

// What the model files of all kinds of data share.
namespace sclpp::io {

nlohmann::json describe(const std::vector<ClassInfo>& classes);
std::vector<ClassInfo> read_classes(const nlohmann::json& list);

nlohmann::json describe(const Classifier& classifier, ContainerWriter& writer);
Classifier read_classifier(const nlohmann::json& entry, const ContainerReader& reader);

/// Returns `read(reader)`, and puts the file's name in any error.
template <class Read>
auto with_model_file(const std::filesystem::path& path, Read read) {
  try {
    return read(ContainerReader(path));
  } catch (const nlohmann::json::exception& error) {
    fail("{}: the model is damaged: {}", path.string(), error.what());
  } catch (const Error& error) {
    fail("{}: {}", path.string(), error.what());
  }
}

/// Returns `read(description, reader)` for a sound model of this kind.
template <class Read>
auto read_model(const std::filesystem::path& path, std::string_view kind, Read read) {
  return with_model_file(path, [&](const ContainerReader& reader) {
    const std::string found = reader.description().at("kind");
    if (found != kind) fail("this model is for a {}, not a {}", found, kind);
    auto model = read(reader.description(), reader);
    model.validate();
    return model;
  });
}

}  // namespace sclpp::io
