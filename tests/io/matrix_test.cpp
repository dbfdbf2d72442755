#include <fmt/format.h>
#include <matio.h>

#include <cmath>

#include "io/table_fixture.hpp"
#include "sclpp/io/mat_file.hpp"

using namespace sclpp;
using namespace test;

namespace {

matvar_t* mat_numbers(const char* name, std::vector<std::size_t> shape, Values values) {
  return Mat_VarCreate(name, MAT_C_DOUBLE, MAT_T_DOUBLE, std::ssize(shape), shape.data(), values.data(), 0);
}

matvar_t* mat_texts(const char* name, std::vector<std::u16string> texts) {
  std::array<std::size_t, 2> shape{texts.size(), 1};
  matvar_t* cells = Mat_VarCreate(name, MAT_C_CELL, MAT_T_CELL, 2, shape.data(), nullptr, 0);
  for (int index = 0; index < std::ssize(texts); ++index) {
    shape = {1, texts[index].size()};
    Mat_VarSetCell(cells, index,
                   Mat_VarCreate(nullptr, MAT_C_CHAR, MAT_T_UINT16, 2, shape.data(), texts[index].data(), 0));
  }
  return cells;
}

struct MatrixFiles : TableFiles {
  [[nodiscard]] std::string mat(const std::vector<matvar_t*>& variables, mat_ft version = MAT_FT_MAT5,
                                matio_compression compression = MAT_COMPRESSION_ZLIB) const {
    mat_t* file = Mat_CreateVer((path() / "made.mat").c_str(), nullptr, version);
    for (matvar_t* variable : variables) {
      REQUIRE(Mat_VarWrite(file, variable, compression) == 0);
      Mat_VarFree(variable);
    }
    Mat_Close(file);
    return read_file(path() / "made.mat");
  }
};

matvar_t* mat_matrix(const char* name = "X") {
  return mat_numbers(name, {2, 3}, {1.5, 4, NAN, 5, -3, 0});
}

const std::string with_last_as_label = "1,2: 1.5,nan=-3 4,5=0";

}  // namespace

TEST_SUITE_BEGIN("table");

TEST_CASE_FIXTURE(TableFiles, "LIBSVM text is read with any order of indices") {
  for (const char* text :
       {"+1 1:0.5 3:2\n-1\n1 2:-1\n", "# made by hand\r\n+1\t3:2 1:.5 # one\r\n-1 \r\n\r\n1.0 qid:4 2:-1e0"})
    CHECK(shown(text, {}, "data") == "1,2,3: 0.5,0,2=+1 0,0,0=-1 0,-1,0=+1");
  CHECK(shown("1 0:5\n2 1:6\n", {}, "data") == "0,1: 5,0=1 0,6=2");
  CHECK(shown("1 1:7 2:3 3:9\n", {.group = "1", .ignore = {"3"}}, "data") == "2: 3=1");
  CHECK_ERROR(shown("1 1:1\n\n2 2:1 1:3 2:4\n", {}, "data"), "data:3: index 2 appears twice");
  CHECK_ERROR(shown("1 1:1\n2 2:x\n", {}, "data"), "data:2: \"2:x\" is not an index, a colon and a number");
  CHECK_ERROR(shown("1 1:1\n2 -1:1\n", {}, "data"), "data:2: \"-1:1\"");
  CHECK_ERROR(shown("1 1:1\n2:1\n", {}, "data"), "data:2: the row has no label");
  CHECK_ERROR(shown("1,2 1:1\n", {}, "data"), "several labels");
  CHECK_ERROR(shown("1 99999999999:1\n", {}, "data"), "past the limit");
  CHECK_ERROR(shown("", {}, "data.libsvm"), "data.libsvm:1: the table is empty");
  std::string huge = "1 1000000:1\n";
  for (int row = 0; row < 2'000'000; ++row) huge += "1\n";
  CHECK_ERROR(shown(huge, {}, "data"), "over half of this machine's memory");
}

TEST_CASE_FIXTURE(TableFiles, "the index base and the width of LIBSVM text come from training") {
  const Schema from_zero = load("1 0:1 2:1\n", {}, "data").table.schema;
  CHECK(shown("1 1:7\n", to_predict(from_zero), "data") == "0,1,2: 0,7,0");
  CHECK(shown("1:7\n", to_predict(from_zero), "data") == "0,1,2: 0,7,0");
  const io::TableFile wider = load("1 1:7 5:1\n", {.like = &from_zero}, "data");
  CHECK(show(wider.table) == "0,1,2: 0,7,0=1");
  CHECK_CONTAINS(wider.notes.at(0), "indices above 2");
  const Schema from_one = load("1 2:1\n", {}, "data").table.schema;
  CHECK_ERROR(shown("1 0:7\n", to_predict(from_one), "data"),
              "data:1: \"0:7\": in training, indices started at 1");
  const Schema named = load("a,b,y\n1,2,3\n").table.schema;
  CHECK(shown("1 2:7\n", to_predict(named), "data") == "a,b: 0,7");
  CHECK_ERROR(shown("1 3:7\n", to_predict(named), "data"), "training had 2 features");
}

TEST_CASE_FIXTURE(TableFiles, "an NPY table has the same axes in either order") {
  const Values by_rows{1.5, NAN, -3, 4, 5, 0};
  const std::string floats = npy("'<f4'", "2, 3", false) + stored_as(ElementType::f32, by_rows);
  CHECK(shown(floats, {}, "t.npy") == with_last_as_label);
  CHECK(shown(npy("'>f8'", "2, 3", true) + stored_as(ElementType::f64, {1.5, 4, NAN, 5, -3, 0}, true), {},
              "t.npy") == with_last_as_label);
  const std::string ids = bytes_of(std::vector<std::int64_t>{9007199254740993, -2});
  for (const char* shape : {"2,", "2, 1", "1, 2"}) {
    CHECK(shown(floats, {.label_file = put("y.npy", npy("'<i8'", shape, false) + ids)}, "t.npy") ==
          "1,2,3: 1.5,nan,-3=9007199254740993 4,5,0=-2");
  }
  const std::string words = bytes_of(std::vector<char32_t>{U'ü', 0, 'n', 'o'});
  CHECK(shown(floats, {.label_file = put("y.npy", npy("'<U2'", "2,", false) + words)}, "t.npy") ==
        "1,2,3: 1.5,nan,-3=ü 4,5,0=no");
  CHECK_ERROR(shown(floats, {.label_file = put("y.npy", floats)}, "t.npy"), "y.npy: the shape is 2x3");
  CHECK_ERROR(shown(npy("'|u1'", "1, 2, 1", false) + "ab", {}, "t.npy"), "t.npy: the shape is 1x2x1");
  CHECK_ERROR(shown(npy("'<f8'", "2, 2", false) + stored_as(ElementType::f64, {1, 0, 1e39, 1}), {}, "t.npy"),
              "t.npy: row 2, column 1: the value is infinite");
  CHECK_ERROR(shown(floats.substr(0, floats.size() - 1), {}, "t.npy"), "cut off");
}

TEST_CASE_FIXTURE(MatrixFiles, "a MAT file's matrix and labels are found, or listed if in doubt") {
  for (const mat_ft version : {MAT_FT_MAT5, MAT_FT_MAT73}) {
    CHECK(shown(mat({mat_matrix(), mat_numbers("n", {1, 1}, {2})}, version), {}, "t.mat") ==
          with_last_as_label);
    const std::string named = mat({mat_matrix(), mat_texts("species", {u"grün", u"red"})}, version);
    CHECK(shown(named, {}, "t.mat") == "1,2,3: 1.5,nan,-3=grün 4,5,0=red");
    CHECK(shown(named, {.label = "3"}, "t.mat") == with_last_as_label);
    CHECK(shown("a\n1\n2\n", {.label_file = put("y.mat", named)}) == "a: 1=grün 2=red");

    std::u16string padded = u"üno ";
    std::array<std::size_t, 2> shape{2, 2};
    matvar_t* rows = Mat_VarCreate("y", MAT_C_CHAR, MAT_T_UINT16, 2, shape.data(), padded.data(), 0);
    CHECK(shown(mat({mat_matrix(), rows}, version), {}, "t.mat") == "1,2,3: 1.5,nan,-3=üo 4,5,0=n");

    const std::string several = mat({mat_matrix("A"), mat_matrix("B"), mat_numbers("y", {1, 2}, {7, 8}),
                                     mat_numbers("z", {2, 1}, {0, 1})},
                                    version);
    CHECK_ERROR(shown(several, {}, "t.mat"),
                "t.mat: several variables could be the matrix: A (2x3), B (2x3)");
    CHECK_ERROR(shown(several, {.variable = "B"}, "t.mat"), "y (1x2), z (2x1); choose one with --label");
    CHECK_ERROR(shown(several, {.variable = "C"}, "t.mat"),
                "there is no matrix called C; the variables are A");
    CHECK(shown(several, {.label = "y", .variable = "B"}, "t.mat") == "1,2,3: 1.5,nan,-3=7 4,5,0=8");
  }
}

TEST_CASE_FIXTURE(MatrixFiles, "a damaged MAT file is a silent error") {
  const auto refuses = [&](std::string_view bytes) {
    return error_of([&] { io::read_mat_array(put("t.mat", bytes)); }).find("t.mat: ") != std::string::npos;
  };
  const std::string compressed = mat({mat_matrix()});
  int accepted = 0;
  CHECK(printed_by([&] {
          for (const std::string& bytes : {compressed, mat({mat_matrix()}, MAT_FT_MAT5, MAT_COMPRESSION_NONE),
                                           mat({mat_matrix()}, MAT_FT_MAT73)}) {
            for (std::size_t size = 0; size < bytes.size(); size += 1 + size / 300)
              accepted += refuses(bytes.substr(0, size)) ? 0 : 1;
          }
          for (std::size_t from_end = 1; from_end < 20; ++from_end)
            accepted += refuses(with_byte_flipped(compressed, from_end)) ? 0 : 1;
        }) == "");
  CHECK(accepted == 0);
}

TEST_SUITE_END();
