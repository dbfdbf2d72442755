// An entry is a checksum and then fields, each a length and that many bytes: the whole key, so that a clash
// of file names is harmless; a binary for each device; and the kernels' signatures.

#include "binary_cache.hpp"

#include <cstdlib>
#include <cstring>
#include <random>

#include "read_bytes.hpp"
#include "sclpp/program.hpp"

namespace sclpp {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view format_version = "sclpp program cache 1";

std::uint64_t fnv1a(std::string_view bytes) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  return hash;
}

void put_number(std::string& out, std::uint64_t number) {
  out.append(reinterpret_cast<const char*>(&number), sizeof number);
}

void put_bytes(std::string& out, std::string_view bytes) {
  put_number(out, bytes.size());
  out += bytes;
}

class FieldReader {
 public:
  explicit FieldReader(std::string_view bytes) : rest_(bytes) {}

  [[nodiscard]] std::string_view rest() const { return rest_; }
  std::string_view bytes() { return take(number()); }
  std::uint64_t number() {
    std::uint64_t value = 0;
    std::memcpy(&value, take(sizeof value).data(), sizeof value);
    return value;
  }

 private:
  std::string_view take(size_t count) {
    if (count > rest_.size()) fail("the cache entry is cut short");
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  std::string_view rest_;
};

void put_binaries(std::string& out, const detail::Binaries& binaries) {
  put_number(out, binaries.by_device.size());
  for (const auto& binary : binaries.by_device) {
    put_bytes(out, {reinterpret_cast<const char*>(binary.data()), binary.size()});
  }
  put_number(out, binaries.signatures.size());
  for (const detail::Signature& signature : binaries.signatures) {
    put_bytes(out, signature.kernel);
    put_number(out, signature.parameters.size());
    for (const Parameter& parameter : signature.parameters) {
      put_bytes(out, parameter.name);
      put_bytes(out, parameter.type);
      put_number(out, static_cast<std::uint64_t>(parameter.kind));
      put_number(out, parameter.read_only ? 1 : 0);
    }
  }
}

detail::Binaries take_binaries(FieldReader& reader) {
  detail::Binaries binaries;
  for (auto devices = reader.number(); devices > 0; --devices) {
    const std::string_view binary = reader.bytes();
    binaries.by_device.emplace_back(binary.begin(), binary.end());
  }
  for (auto kernels = reader.number(); kernels > 0; --kernels) {
    detail::Signature& signature = binaries.signatures.emplace_back();
    signature.kernel = reader.bytes();
    for (auto parameters = reader.number(); parameters > 0; --parameters) {
      Parameter& parameter = signature.parameters.emplace_back();
      parameter.name = reader.bytes();
      parameter.type = reader.bytes();
      parameter.kind = static_cast<Parameter::Kind>(reader.number());
      parameter.read_only = reader.number() != 0;
    }
  }
  return binaries;
}

fs::path folder_in_environment(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr ? value : "";
}

}  // namespace

fs::path program_cache_folder() {
  if (fs::path own = folder_in_environment("SCLPP_CACHE_DIR"); !own.empty()) return own;
  if (const fs::path caches = folder_in_environment("XDG_CACHE_HOME"); !caches.empty())
    return caches / "sclpp";
  const fs::path home = folder_in_environment("HOME");
  return home.empty() ? home : home / ".cache" / "sclpp";
}

namespace detail {

CacheEntry::CacheEntry(const std::vector<DeviceInfo>& devices, const std::string& source,
                       const std::string& options) {
  put_bytes(key_, format_version);
  for (const DeviceInfo& device : devices) {
    for (const auto* text :
         {&device.platform, &device.vendor, &device.name, &device.version, &device.driver}) {
      put_bytes(key_, *text);
    }
  }
  put_bytes(key_, options);
  put_bytes(key_, source);
  if (const fs::path folder = program_cache_folder(); !folder.empty()) {
    file_ = folder / fmt::format("{:016x}.program", fnv1a(key_));
  }
}

std::optional<Binaries> CacheEntry::load() const {
  const std::optional<std::string> contents = read_bytes(file_);
  if (!contents) return std::nullopt;
  try {
    FieldReader reader(*contents);
    const std::uint64_t checksum = reader.number();
    if (checksum != fnv1a(reader.rest()) || reader.bytes() != key_) return std::nullopt;
    return take_binaries(reader);
  } catch (const Error&) {
    return std::nullopt;
  }
}

bool CacheEntry::prepare_folder() const {
  std::error_code error;
  fs::create_directories(file_.parent_path(), error);
  return fs::is_directory(file_.parent_path(), error);
}

void CacheEntry::store(const Binaries& binaries) const {
  std::string fields;
  put_bytes(fields, key_);
  put_binaries(fields, binaries);
  std::string checksum;
  put_number(checksum, fnv1a(fields));

  std::random_device random;
  const fs::path partial = fmt::format("{}.{:08x}{:08x}.partial", file_.string(), random(), random());
  std::ofstream out(partial, std::ios::binary);
  out << checksum << fields;
  out.close();
  std::error_code error;
  if (out) fs::rename(partial, file_, error);
  if (!out || error) fs::remove(partial, error);
}

}  // namespace detail

}  // namespace sclpp
