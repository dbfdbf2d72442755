#include "model/container.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <array>

#include "bytes/input_file.hpp"
#include "sclpp/host_memory.hpp"
#include "sclpp/io/model_file.hpp"
#include "sclpp/io/output_file.hpp"

namespace sclpp::io {
namespace {

constexpr std::array<char, 8> model_magic{'S', 'C', 'L', 'P', 'P', 'M', 'D', 'L'};
constexpr std::uint64_t format_version = 1;

struct Header {
  std::array<char, 8> magic{};
  std::uint64_t version = 0;
  std::uint64_t description_bytes = 0;
  std::uint64_t array_bytes = 0;
};

template <class T>
std::span<const std::byte> bytes_of(const T& value) {
  return std::as_bytes(std::span(&value, 1));
}

bool starts_as_model(const InputFile& file) {
  return std::ranges::equal(file.read_up_to(0, model_magic.size()), model_magic);
}

}  // namespace

void ContainerWriter::write(const std::filesystem::path& path, const nlohmann::json& description) const {
  const std::string text = description.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  const Header header{model_magic, format_version, text.size(), array_bytes_};
  OutputFile file(path);
  XXH3_state_t checksum{};
  XXH3_64bits_reset(&checksum);
  const auto put = [&](std::span<const std::byte> bytes) {
    XXH3_64bits_update(&checksum, bytes.data(), bytes.size());
    file.write(bytes);
  };
  put(bytes_of(header));
  put(std::as_bytes(std::span(text)));
  for (const auto array : arrays_) put(array);
  file.write(bytes_of(std::uint64_t{XXH3_64bits_digest(&checksum)}));
  file.commit();
}

ContainerReader::ContainerReader(const std::filesystem::path& path) {
  const InputFile file(path);
  const std::size_t size = file.size();
  if (!starts_as_model(file)) fail("this is not an sclpp model");
  if (size < sizeof(Header)) fail("the model is cut off after {} bytes", size);
  const auto header = file.read_value<Header>(0);
  if (header.version != format_version) {
    fail(
        "the model has format version {} and this sclpp reads version {}; it is damaged, or needs a newer "
        "sclpp",
        header.version, format_version);
  }
  const std::size_t checked = sizeof header + header.description_bytes + header.array_bytes;
  const std::size_t expected = checked + sizeof(std::uint64_t);
  if (size != expected || header.description_bytes > size || header.array_bytes > size) {
    fail("the model is {}: it should have {} bytes but has {}", size < expected ? "cut off" : "damaged",
         expected, size);
  }

  bytes_ = allocate_host_bytes(size);
  file.read(0, {bytes_.get(), size});
  const std::uint64_t checksum = XXH3_64bits(bytes_.get(), checked);
  if (std::memcmp(&checksum, bytes_.get() + checked, sizeof checksum) != 0) {
    fail("the model is damaged: its checksum does not match");
  }
  const auto* text = reinterpret_cast<const char*>(bytes_.get() + sizeof header);
  description_ = nlohmann::json::parse(text, text + header.description_bytes);
  arrays_ = {bytes_.get() + sizeof header + header.description_bytes, header.array_bytes};
}

bool is_model_file(const std::filesystem::path& path) {
  return std::filesystem::is_regular_file(path) &&
         naming_file(path, [&] { return starts_as_model(InputFile(path)); });
}

}  // namespace sclpp::io
