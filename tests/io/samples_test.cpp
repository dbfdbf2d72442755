#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <set>
#include <sstream>

#include "io/fixtures.hpp"
#include "sclpp/io/csv.hpp"
#include "sclpp/io/mat_file.hpp"

using namespace sclpp;
using namespace test;

namespace {

/// The columns of expected.tsv.
enum Column { file, variable, shape, axes, type, minimum, maximum, sum, maximum_at };

std::size_t flat_index(std::string_view indices, const std::vector<std::size_t>& lengths) {
  std::istringstream stream{std::string(indices)};
  std::size_t flat = 0;
  std::size_t stride = 1;
  for (const std::size_t length : lengths) {
    std::size_t index = 0;
    (stream >> index).ignore();
    flat += index * stride;
    stride *= length;
  }
  return flat;
}

void check_row(std::span<const std::string> row) {
  INFO(std::string(row[file]));
  const std::filesystem::path path = sample("formats") / row[file];
  const io::ArrayFile array =
      io::is_mat_file(path) ? io::read_mat_array(path, std::string(row[variable])) : io::read_array(path);
  CHECK(fmt::format("{}", fmt::join(array.shape, "x")) == std::string(row[shape]));
  CHECK(std::string(name_of(array.type)) == std::string(row[type]));

  const std::size_t count =
      std::reduce(array.shape.begin(), array.shape.end(), std::size_t{1}, std::multiplies());
  const Values values =
      values_of({{count, 1, 1}, array.type, array.values, array.slope, array.intercept, {}, {}});
  const auto expected = [&](Column column) {
    return doctest::Approx(std::stod(std::string(row[column]))).epsilon(1e-11);
  };
  CHECK(*std::min_element(values.begin(), values.end()) == expected(minimum));
  CHECK(*std::max_element(values.begin(), values.end()) == expected(maximum));
  CHECK(std::accumulate(values.begin(), values.end(), 0.0) == expected(sum));
  CHECK(values.at(flat_index(row[maximum_at], array.shape)) == expected(maximum));
}

}  // namespace

TEST_SUITE_BEGIN("samples");

TEST_CASE("files from other programs have their expected values") {
  const std::set<std::string> formats{"dicom", "matlab", "metaimage", "nifti", "nrrd"};
  std::set<std::string> seen;
  std::ranges::for_each(io::read_csv(sample("formats/expected.tsv")), [&](const io::CsvRow& row) {
    const std::string format = std::filesystem::path(row.fields[file]).parent_path();
    if (!formats.contains(format)) return;
    seen.insert(format);
    check_row(row.fields);
  });
  CHECK(seen == formats);
}

TEST_CASE("a MAT file of several arrays lists them") {
  for (const char* name : {"array_v7.mat", "array_v73.mat"})
    CHECK_ERROR(io::read_mat_array(sample("formats/matlab") / name), "a2x2x2 (2x2x2)");
}

TEST_CASE("their geometry is what nibabel and SimpleITK read") {
  const auto geometry = [](const char* name) { return io::read_volume(sample("formats") / name).geometry; };
  check_affine(geometry("nifti/anatomical.nii"), {{{-2, 0, 0, 32}, {0, 2, 0, -40}, {0, 0, 2, -16}}});
  check_affine(geometry("metaimage/frogtissue.mhd"), {{{-1, 0, 0, 0}, {0, -1, 0, 0}, {0, 0, 1.5, 0}}});
  check_affine(geometry("dicom/ct_series"),
               {{{-0.488281, 0, 0, 72.2}, {0, -0.488281, 0, 143}, {0, 0, 2.5, -1.2375}}});
}

TEST_CASE("a time series and a colour picture are not volumes") {
  const std::filesystem::path folder = sample("formats");
  CHECK_ERROR(io::read_volume(folder / "nifti/functional.nii"), "17x21x3x20 has 4 axes");
  CHECK_ERROR(io::read_volume(folder / "nrrd/beach.nrrd"), "3 colours");
}

TEST_SUITE_END();
