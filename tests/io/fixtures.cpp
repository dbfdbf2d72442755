#include "io/fixtures.hpp"

#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <numeric>
#include <random>

#include "sclpp/error.hpp"
#include "sclpp/host_memory.hpp"

namespace test {
namespace {

constexpr int gzip_window = MAX_WBITS + 16;

z_stream stream_over(std::string_view input, std::string& output) {
  z_stream stream{};
  stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(input.data()));
  stream.avail_in = input.size();
  stream.next_out = reinterpret_cast<Bytef*>(output.data());
  stream.avail_out = output.size();
  return stream;
}

std::string compressed(std::string_view bytes, int window) {
  std::string output(2 * bytes.size() + 64, '\0');
  z_stream stream = stream_over(bytes, output);
  REQUIRE(deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, window, 8, Z_DEFAULT_STRATEGY) == Z_OK);
  REQUIRE(deflate(&stream, Z_FINISH) == Z_STREAM_END);
  deflateEnd(&stream);
  return output.substr(0, stream.total_out);
}

}  // namespace

Values ramp(std::size_t count) {
  Values values(count);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

std::string stored_as(sclpp::ElementType type, const Values& values, bool big_endian) {
  std::string bytes = sclpp::visit_type(
      type, [&]<class T>(T) { return bytes_of(std::vector<T>(values.begin(), values.end())); });
  for (auto value = bytes.begin(); big_endian && value != bytes.end(); value += size_of(type)) {
    std::reverse(value, value + size_of(type));
  }
  return bytes;
}

std::string small_voxels(bool big_endian) {
  return stored_as(sclpp::ElementType::i16, ramp(24), big_endian);
}

std::string noise(std::size_t bytes) {
  std::string text(bytes, '\0');
  std::generate(text.begin(), text.end(), std::mt19937(1));
  return text;
}

std::string gzip(std::string_view bytes) {
  return compressed(bytes, gzip_window);
}

std::string zlib(std::string_view bytes) {
  return compressed(bytes, MAX_WBITS);
}

std::string gunzip(std::string_view bytes) {
  std::string output(std::size_t{8} << 20, '\0');
  z_stream stream = stream_over(bytes, output);
  REQUIRE(inflateInit2(&stream, gzip_window) == Z_OK);
  CHECK(inflate(&stream, Z_FINISH) == Z_STREAM_END);
  CHECK(stream.avail_in == 0);
  inflateEnd(&stream);
  return output.substr(0, stream.total_out);
}

std::string npy(std::string_view type, std::string_view shape, bool fortran_order, int version) {
  const std::string dictionary = fmt::format("{{'descr': {}, 'fortran_order': {}, 'shape': ({}), }}  \n",
                                             type, fortran_order ? "True" : "False", shape);
  const auto length_type = version == 1 ? sclpp::ElementType::u16 : sclpp::ElementType::u32;
  return "\x93NUMPY" + stored_as(sclpp::ElementType::u8, {1.0 * version, 0}) +
         stored_as(length_type, {1.0 * dictionary.size()}) + dictionary;
}

std::string with_byte_flipped(std::string bytes, std::size_t from_end) {
  bytes[bytes.size() - from_end] ^= 0x55;
  return bytes;
}

sclpp::Volume make_volume(const sclpp::Shape& shape, sclpp::ElementType type, const std::string& bytes) {
  const auto voxels = sclpp::allocate_host<char>(bytes.size());
  bytes.copy(voxels.get(), bytes.size());
  return {shape, type, voxels, 1, 0, {}, {}};
}

Values values_of(const sclpp::Volume& volume) {
  Values values = sclpp::visit_type(volume.type, [&]<class T>(T) {
    const T* stored = static_cast<const T*>(volume.voxels.get());
    return Values(stored, stored + sclpp::voxel_count(volume.shape));
  });
  for (double& value : values) value = value * volume.slope + volume.intercept;
  return values;
}

void check_affine(const sclpp::Geometry& geometry, const Affine& expected, double tolerance) {
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column < 4; ++column) {
      const double found = geometry.affine[row][column];
      INFO("row ", row, ", column ", column, ": ", found, " should be ", expected[row][column]);
      CHECK(std::abs(found - expected[row][column]) <= tolerance);
    }
  }
}

std::filesystem::path Files::put(std::string_view name, std::string_view bytes) const {
  std::filesystem::create_directories((path() / name).parent_path());
  write_file(path() / name, bytes);
  return path() / name;
}

sclpp::Volume Files::read(std::string_view name, std::string_view bytes) const {
  return sclpp::io::read_volume(put(name, bytes));
}

void Files::check_every_cut_fails(std::string_view name, std::string_view bytes,
                                  std::string_view opened) const {
  const std::filesystem::path target = path() / (opened.empty() ? name : opened);
  put(name, bytes);
  REQUIRE(error_of([&] { sclpp::io::read_volume(target); }) == "no error");
  std::string accepted;
  const std::string printed = printed_by([&] {
    for (std::size_t size = bytes.size(); size-- > 0;) {
      std::filesystem::resize_file(path() / name, size);
      const std::string message = error_of([&] { sclpp::io::read_volume(target); });
      if (!message.starts_with(target.string())) accepted += fmt::format(" {}", size);
    }
  });
  CHECK_MESSAGE(accepted.empty(),
                fmt::format("{} of {} bytes was read when cut to{}", name, bytes.size(), accepted));
  CHECK_MESSAGE(printed.empty(), printed);
}

std::string printed_by(const std::function<void()>& call) {
  const TempFolder folder;
  std::FILE* log = std::fopen((folder / "log").c_str(), "w");
  REQUIRE(log != nullptr);
  const auto redirect = [](int output, int error) {
    std::fflush(nullptr);
    dup2(output, STDOUT_FILENO);
    dup2(error, STDERR_FILENO);
    close(output);
    close(error);
  };
  const int output = dup(STDOUT_FILENO);
  const int error = dup(STDERR_FILENO);
  redirect(dup(fileno(log)), dup(fileno(log)));
  call();
  redirect(output, error);
  std::fclose(log);
  return read_file(folder / "log");
}

}  // namespace test
