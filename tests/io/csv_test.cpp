#include "sclpp/io/csv.hpp"

#include <fmt/format.h>

#include "io/fixtures.hpp"
#include "sclpp/error.hpp"
#include "sclpp/io/scan_list.hpp"

using namespace sclpp;
using namespace test;

namespace {

struct CsvFiles : Files {
  /// Each row as "line:field|field ".
  [[nodiscard]] std::string rows(std::string_view text) const {
    std::string all;
    io::read_csv(put("a.csv", text), [&](const io::CsvRow& row) {
      all += fmt::format("{}:{} ", row.line, fmt::join(row.fields, "|"));
    });
    return all;
  }

  [[nodiscard]] auto scans(std::string_view text) const {
    return io::read_scan_list(put("study/list.csv", text));
  }
};

}  // namespace

TEST_SUITE_BEGIN("csv");

TEST_CASE_FIXTURE(CsvFiles, "tables read as spreadsheets save them") {
  for (const char* text : {"a,b\n1,2\n", "a,b\r\n1,2", "a,b\r1,2\r", "\xef\xbb\xbf\"a\",b\n1,2\n",
                           "a;b\n1;2\n", "a\tb\n1\t2\n", " a , b \n\"1\",\"2\"\n"}) {
    CHECK(rows(text) == "1:a|b 2:1|2 ");
  }
  CHECK(rows("1,5;2,5\n3,5;4\n") == "1:1,5|2,5 2:3,5|4 ");
  CHECK(rows("Scans, March\na;b\n1;2\n") == "1:Scans, March 2:a|b 3:1|2 ");
  CHECK(rows("\"x;y\",\"say \"\"hi\"\"\"\n") == "1:x;y|say \"hi\" ");
  CHECK(rows("\ta\t\tb\n") == "1:|a||b ");
  CHECK(rows("").empty());
}

TEST_CASE_FIXTURE(CsvFiles, "line numbers count blank rows and line breaks in quotes") {
  CHECK(rows("\r\na,b\r\n,\r\n\"x\r\ny\",1\r\n\r\nz,2") == "2:a|b 4:x\r\ny|1 7:z|2 ");
}

TEST_CASE_FIXTURE(CsvFiles, "a table of many chunks arrives whole") {
  std::string text;
  for (int line = 1; line <= 50'000; ++line) text += fmt::format("{},\"a,b\"\r\n", line);
  int right = 0;
  io::read_csv(put("a.csv", text), [&](const io::CsvRow& row) {
    right += row.fields.size() == 2 && row.fields[0] == std::to_string(row.line) && row.fields[1] == "a,b";
  });
  CHECK(right == 50'000);
}

TEST_CASE_FIXTURE(CsvFiles, "a faulty table is an error with its place") {
  CHECK_ERROR(rows("a,b\n\"open,2\n3,4\n"), "a.csv:2: a quote");
  CHECK_ERROR(rows("a,b\n1,2\n\"x\"y,4\n"), "a.csv:3: a quote");
  CHECK_ERROR(rows(std::string("\xff\xfe"
                               "a\0,\0",
                               6)),
              "UTF-8");
  CHECK_ERROR(io::read_csv(path() / "absent.csv", {}), "absent.csv: cannot read");
  CHECK_ERROR(io::read_csv(path(), {}), "cannot read");
  CHECK_ERROR(
      io::read_csv(put("a.csv", "a\nb\n"), [](const io::CsvRow& row) { fail("stop at {}", row.line); }),
      "stop at 1");
}

TEST_CASE_FIXTURE(CsvFiles, "a scan list has its columns in any order and case") {
  const auto list =
      scans("Cases of 2024\nLabels;note;DATA;Group;dark;white\na.truth;x;a.nii;7;d;w\n/b.truth;;sub/b.nii\n");
  REQUIRE(list.size() == 2);
  CHECK(list[0].data == path() / "study/a.nii");
  CHECK(list[0].labels == path() / "study/a.truth");
  CHECK(list[0].group == "7");
  CHECK(list[0].white == path() / "study/w");
  CHECK(list[0].dark == path() / "study/d");
  CHECK(list[1].data == path() / "study/sub/b.nii");
  CHECK(list[1].labels == "/b.truth");
  CHECK(list[1].group.empty());
  CHECK(list[1].white.empty());
}

TEST_CASE_FIXTURE(CsvFiles, "a faulty scan list is an error with its place") {
  CHECK_ERROR(scans("\nimage,labels\na,b\n"),
              "list.csv:2: expected a header with the columns data and labels");
  CHECK_ERROR(scans("data,labels\na,b\n\nc,\n"), "list.csv:4: the column labels is empty");
  CHECK_ERROR(scans("data,labels\na,b,c\n"), "list.csv:2: the row has 3 fields");
  CHECK_ERROR(scans("data,labels,Data\n"), "list.csv:1: the column data appears twice");
  CHECK_ERROR(scans("data,labels\n"), "lists no scans");
}

TEST_SUITE_END();
