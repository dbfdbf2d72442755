#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "sclpp/io/volume_file.hpp"
#include "support/support.hpp"

namespace test {

using Affine = decltype(sclpp::Geometry::affine);
using Values = std::vector<double>;

template <class T>
std::string bytes_of(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

/// 0, 1, 2 and so on.
Values ramp(std::size_t count);
std::string stored_as(sclpp::ElementType type, const Values& values, bool big_endian = false);
/// The 24 voxels of most fixtures: a ramp of int16.
std::string small_voxels(bool big_endian = false);
/// Seeded, and impossible to compress.
std::string noise(std::size_t bytes);

/// These use zlib, which is independent of the library under test.
std::string gzip(std::string_view bytes);
std::string zlib(std::string_view bytes);
/// Reads one member, which must be all there is.
std::string gunzip(std::string_view bytes);

/// The header of an NPY file. `type` is in quotes, as Python writes it.
std::string npy(std::string_view type, std::string_view shape, bool fortran_order, int version = 1);

std::string with_byte_flipped(std::string bytes, std::size_t from_end);

sclpp::Volume make_volume(const sclpp::Shape& shape, sclpp::ElementType type, const std::string& bytes);
/// After slope and intercept.
Values values_of(const sclpp::Volume& volume);
void check_affine(const sclpp::Geometry& geometry, const Affine& expected, double tolerance = 1e-5);

/// A temporary folder to put fixtures in.
struct Files : TempFolder {
  std::filesystem::path put(std::string_view name, std::string_view bytes) const;
  sclpp::Volume read(std::string_view name, std::string_view bytes) const;
  /// Checks that every shorter start of `bytes`, stored as `name`, makes reading `opened` a silent error that
  /// names it.
  void check_every_cut_fails(std::string_view name, std::string_view bytes,
                             std::string_view opened = {}) const;
};

/// What `call` writes to standard output and standard error.
std::string printed_by(const std::function<void()>& call);

}  // namespace test
