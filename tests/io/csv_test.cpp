#include "sclpp/io/csv.hpp"

#include <fmt/format.h>

#include "io/fixtures.hpp"
#include "sclpp/error.hpp"
#include "sclpp/io/scan_list.hpp"
#include "sclpp/io/slide_list.hpp"

using namespace sclpp;
using namespace test;

namespace {

struct CsvFiles : Files {
  /// Each row as "line:field|field ".
  [[nodiscard]] std::string rows(std::string_view text) const {
    std::string all;
    for (const io::CsvRow& row : io::read_csv(put("a.csv", text)))
      all += fmt::format("{}{}:{} ", row.line, row.sound ? "" : "?", fmt::join(row.fields, "|"));
    return all;
  }

  [[nodiscard]] auto scans(std::string_view text) const {
    return io::read_scan_list(put("study/list.csv", text)).entries;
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
  for (const io::CsvRow& row : io::read_csv(put("a.csv", text)))
    right += row.fields == std::vector<std::string>{std::to_string(row.line), "a,b"};
  CHECK(right == 50'000);
}

TEST_CASE_FIXTURE(CsvFiles, "a faulty table is an error with its place") {
  CHECK(rows("a,b\n\"open,2\n3,4\n") == "1:a|b 2?:\"open|2 3:3|4 ");
  CHECK_ERROR(scans("data,labels\n\"open,2\n3,4\n"), "list.csv:2: a quote");
  CHECK_ERROR(scans("data,labels\n1,2\n\"x\"y,4\n"), "list.csv:3: a quote");
  CHECK_ERROR(rows(std::string("\xff\xfe"
                               "a\0,\0",
                               6)),
              "UTF-8");
  CHECK_ERROR(io::read_csv(path() / "absent.csv"), "absent.csv: cannot read");
  CHECK_ERROR(io::read_csv(path()), "cannot read");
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

TEST_CASE_FIXTURE(CsvFiles, "a scan list cannot put a patient into two groups unnoticed") {
  const io::ScanList list =
      io::read_scan_list(put("list.csv",
                             "12\" wafers\ndata;labels;Patient group;White reference;dark_ref;Age\n"
                             "a;l;Zoe\u0308;w;d\nb;l;Zo\u00eb\u00a0\n./a;m;Zo\u00eb\nc;l;1\nd;l;1.0\n"));
  REQUIRE(list.entries.size() == 5);
  CHECK(list.entries[0].white == path() / "w");
  CHECK(list.entries[0].dark == path() / "d");
  CHECK(list.entries[0].group == "Zo\u00eb");
  CHECK(list.entries[1].group == "Zo\u00eb");
  CHECK(list.entries[2].data == list.entries[0].data);
  CHECK(list.entries[4].group == "1");
  CHECK(list.ignored_columns == std::vector<std::string>{"age"});
  CHECK(scans("data,labels,patient,group\na,l,p,g\n")[0].group == "g");
  for (const char* other : {"\u00e91", "\u00c9\u200b1", "P 1", "p1"})
    CHECK_ERROR(scans(fmt::format("data,labels,group\na,l,P1\nb,l,\u00c91\nc,l,{}\n", other)),
                "look like one");
  CHECK_ERROR(scans("data,labels,group\na,l,P1\n./a,m,P2\n"), "is in the groups \"P1\" and \"P2\"");
  CHECK_ERROR(scans("data,labels\na,l\na,l\n"), "is listed twice");
  CHECK_ERROR(scans("data,labels,Age group\na,l,1\n"),
              "list.csv:1: the column \"Age group\" may be meant as");
  CHECK_ERROR(scans("data,labels,patient,subject\na,l,1,2\n"), "may be meant as group");
}

TEST_CASE_FIXTURE(CsvFiles, "a title is not the header of a list of slides") {
  const auto slides = [&](const std::string& text) {
    return io::read_slide_list(put("p.csv", text), {}).entries;
  };
  for (const std::string title :
       {"Image,,\n", "File,minutes\nof March\n", "Study \"A\", 2024\n", "slide\n"}) {
    const auto list = slides(title + "slide,mpp\na.png,0.5\n");
    REQUIRE(list.size() == 1);
    CHECK(list[0].settings.mpp == 0.5);
  }
  CHECK(slides("Image,\nslide,notes\na.png,x\n").size() == 1);
  CHECK(slides("slide,type\na.png,image\nb.png,file\n").size() == 2);
}

TEST_SUITE_END();
