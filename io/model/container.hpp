#pragma once

#include <bit>
#include <cstring>
#include <filesystem>
#include <memory>
#include <nlohmann/json.hpp>
#include <span>
#include <vector>

#include "sclpp/error.hpp"

/// The envelope of a model file, which docs/model-format.md describes: JSON, then the arrays it refers to.
namespace sclpp::io {

static_assert(std::endian::native == std::endian::little, "arrays are stored as they lie in memory");

class ContainerWriter {
 public:
  /// Returns the reference to put in the JSON. The values must last until write().
  template <class T>
  nlohmann::json add(const std::vector<T>& values) {
    arrays_.push_back(std::as_bytes(std::span(values)));
    array_bytes_ += arrays_.back().size();
    return {{"offset", array_bytes_ - arrays_.back().size()}, {"count", values.size()}};
  }

  void write(const std::filesystem::path& path, const nlohmann::json& description) const;

 private:
  std::vector<std::span<const std::byte>> arrays_;
  std::size_t array_bytes_ = 0;
};

class ContainerReader {
 public:
  /// Checks the version, the size and the checksum.
  explicit ContainerReader(const std::filesystem::path& path);

  [[nodiscard]] const nlohmann::json& description() const { return description_; }

  template <class T>
  [[nodiscard]] std::vector<T> array(const nlohmann::json& reference) const {
    const std::size_t offset = reference.at("offset");
    const std::size_t count = reference.at("count");
    if (offset > arrays_.size() || count > (arrays_.size() - offset) / sizeof(T))
      fail("an array lies outside the file");
    std::vector<T> values(count);
    if (count > 0) std::memcpy(values.data(), arrays_.data() + offset, count * sizeof(T));
    return values;
  }

 private:
  std::shared_ptr<std::byte[]> bytes_;
  std::span<const std::byte> arrays_;
  nlohmann::json description_;
};

}  // namespace sclpp::io
