#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <random>

#include "io/table_fixture.hpp"
#include "sclpp/io/prediction_file.hpp"

using namespace sclpp;
using namespace test;

namespace {

/// A header, then `row(index)` for each row.
std::string repeat(std::string header, int rows, const std::function<std::string(int)>& row) {
  for (int index = 0; index < rows; ++index) header += row(index) + '\n';
  return header;
}

}  // namespace

TEST_SUITE_BEGIN("table");

TEST_CASE_FIXTURE(TableFiles, "a table reads alike as spreadsheets, R, pandas and NumPy save it") {
  for (const char* text : {
           "a,b,y\n1.5,2,cat\n-3,,dog\n",
           "\ufeffa,b,y\r\n1.5,2,cat\r\n-3,?,dog",
           "a,b,y\r1.5,2,cat\r-3,NaN,dog\r",
           "a;b;y\n1,5;2;cat\n-3;#N/A;dog\n",
           "a;b;y\n1.5;2;cat\n-3;;dog\n",
           "a\tb\ty\n1,5\t2\tcat\n-3\t\tdog\n",
           "a,b,y\n\"1,5\",2,cat\n-3,,dog\n",
           " a , b , y \n +1.5 , 2e0 , cat \n\"-3\" , \"\" , \"dog\" \n",
           "\"\",\"a\",\"b\",\"y\"\n\"1\",1.5,2,\"cat\"\n\"2\",-3,NA,\"dog\"\n",
           "\"a\"\t\"b\"\t\"y\"\n\"1\"\t1.5\t2\t\"cat\"\n\"2\"\t-3\tNA\t\"dog\"\n",
           ",a,b,y\n0,1.5,2.0,cat\n1,-3.0,,dog\n",
           ",Unnamed: 0,a,b,y\n0,0,1.5,2.0,cat\n1,1,-3.0,<NA>,dog\n",
           "# a,b,y\n1.500000e+00,2.000000e+00,cat\n-3.000000e+00,nan,dog\n",
           "Animals\n\na,b,y\n1.5,2,cat\n\n-3,,dog\n\n",
           "Animals,,\nExported:,2024-01-31,\n,,\na,b,y\n1.5,2,cat\n,,\n-3,,dog\n,,\n",
           "Animals, March\na,b,y\n1.5,2,cat\n-3,,dog\n",
           "# one, two, three\na,b,y\n1.5,2,cat\n-3,,dog\n",
           "Study \"A\", 2024\na,b,y\n1.5,2,cat\n-3,,dog\n",
           "12\" cages\na;b;y\n1,5;2;cat\n-3;;dog\n",
           "\"Pets\" of March,,\na,b,y\n1.5,2,cat\n-3,,dog\n",
           "2024,,\na,b,y\n1.5,2,cat\n-3,,dog\n",
           "2024\na,b,y\n1.5,2,cat\n-3,,dog\n",
           "a\u00a0,b,y\n1.5\u00a0,2,cat\u00a0\n\u00a0,,\n-3,\u00a0,\u200bdog\n",
           "sep=;\na;b;y\n1,5;2;cat\n-3;;dog\n",
           "a,b,y,\n1.5,2,cat,\n-3,,dog,\n",
           "a,b,y\n1.5,2,cat,\n-3,,dog,\n",
           ",a,,b,y\n,1.5,,2,cat\n,-3,,,dog\n",
       }) {
    CAPTURE(std::string(text));
    CHECK(shown(text) == "a,b: 1.5,2=cat -3,nan=dog");
  }
}

TEST_CASE_FIXTURE(TableFiles, "a first row of values is kept, and one of names is not") {
  CHECK(shown("1,2,a\n3,4,b\n") == "1,2: 1,2=a 3,4=b");
  CHECK(shown("1,2,3,a\n4,5,6,b\n") == "1,2,3: 1,2,3=a 4,5,6=b");
  CHECK(shown("0,1,1\n3,4,0\n") == "1,2: 0,1=1 3,4=0");
  CHECK(shown("NA,2,0\n3,4,1\n") == "1,2: nan,2=0 3,4=1");
  CHECK(shown("red,,\nred,1,a\nblue,2,b\nblue,3,a\n") == "1{blue|red},2: 1,nan= 1,1=a 0,2=b 0,3=a");
  CHECK(shown("x,a\ny,b\nx,a\n") == "1{x|y}: 0=a 1=b 0=a");
  CHECK(shown("cap,kind\nx,a\ny,b\n") == "cap{x|y}: 0=a 1=b");
  CHECK(shown(",a,y\n0,1,2\n1,5,3\n2,4,3\n") == "a: 1=2 5=3 4=3");
  CHECK(shown(",a,y\np,red,u\nq,blue,v\nr,pink,w\n") == "a{blue|pink|red}: 2=u 0=v 1=w");
  CHECK(shown("Spectra,,,\n400,410,420,y\n5,4,3,a\n6,5,4,a\n") == "400,410,420: 5,4,3=a 6,5,4=a");
  CHECK(shown("0,1,2\n5,4,1\n") == "0,1: 5,4=1");
  CHECK(shown("400,410,420,tissue\n5,4,3,a\n6,5,4,a\n") == "400,410,420: 5,4,3=a 6,5,4=a");
  CHECK(shown("0,1,2\n5,4,1\n", {.header = false}) == "1,2: 0,1=2 5,4=1");
  CHECK(shown("7,3,9\n5,4,1\n", {.header = true}) == "7,3: 5,4=1");
  CHECK_ERROR(shown("5,2x,1,0\n3,4,5,1\n"), "t.csv:1: column 2: \"2x\" is not a number");
}

TEST_CASE_FIXTURE(TableFiles, "a header of wavelengths is no row of values") {
  const auto spectra = [](const std::string& header, bool labelled) {
    return repeat(header + '\n', 10, [&](int row) {
      return fmt::format("7,{},9{}", row % 5, !labelled ? "" : row % 2 ? ",a" : ",b");
    });
  };
  CHECK(load(spectra("400.5,310.5,420.5,Label", true)).table.samples.rows == 10);
  CHECK(shown("450,550,class\n1,2,0\n3,4,1\n") == "450,550: 1,2=0 3,4=1");
  CHECK(shown("4,5,target\n1,2,other\n3,4,target\n") == "1,2: 4,5=target 1,2=other 3,4=target");
  CHECK_ERROR(load(spectra("400,310,420,outcome", true)), "t.csv:1: only this row has the class \"outcome\"");
  CHECK(load(spectra("400,310,420,outcome", true), {.header = false}).table.samples.rows == 11);
  CHECK_ERROR(
      load(repeat("4,5,target\n", 300, [](int row) { return row < 299 ? "1,2,other" : "1,2,target"; })),
      "give --header-row yes or no");

  const Options apart{.label_file =
                          put("y.csv", repeat("outcome\n", 10, [](int row) { return row % 2 ? "a" : "b"; }))};
  CHECK(load(spectra("400,410,420", false), apart).table.labels.value().texts.size() == 2);
  CHECK_ERROR(load(spectra("400,410,450", false), apart), "t.csv:1: only this row has its numbers in order");
  CHECK_ERROR(load(spectra("400,310,420", false), apart), "\"outcome\" occurs only in the first row");

  const Schema trained = load(spectra("400,410,420,label", true)).table.schema;
  CHECK(shown("410.0,4e2,420.00\n1,2,3\n", to_predict(trained)) == "400,410,420: 2,1,3");
  CHECK(shown("1,2,4\n5,3,4\n", to_predict(trained)) == "400,410,420: 1,2,4 5,3,4");
  CHECK_ERROR(shown("401,411,421\n5,3,4\n", to_predict(trained)), "lacks the column \"400\"");
}

TEST_CASE_FIXTURE(TableFiles, "a faulty table is an error with file, line and column") {
  CHECK_ERROR(shown(""), "t.csv:1: the table is empty");
  CHECK_ERROR(shown("\n,,\n"), "t.csv:1: the table is empty");
  CHECK_ERROR(shown("a,b,y\n"), "t.csv:1: the table has a header but no rows");
  CHECK_ERROR(shown("a,b,y\n1,2,x\n3,4\n5,6,x\n"),
              "t.csv:3: column 3: the row has 2 fields, but the header has 3");
  CHECK_ERROR(shown("a,b,y\n1,2,x\n3,4,5,x\n"), "t.csv:3: column 4: the row has 4 fields");
  CHECK_ERROR(shown("a,y\n1,2,3,x\n3,4,5,x\n"), "t.csv:2: column 3: the row has 4 fields");
  CHECK_ERROR(shown("a,b,y\r\n1,2,x\r\n\r\n3,4O,x\r\n"), "t.csv:4: column 2 (\"b\"): \"4O\" is not a number");
  CHECK_ERROR(shown("a,b,y\n1,low,x\n2,low,x\n3,4,x\n"),
              "t.csv:2: column 2 (\"b\"): \"low\" is not a number");
  CHECK_ERROR(shown("a,y\n1,x\n1e39,x\n"), "t.csv:3: column 1 (\"a\"): \"1e39\" is infinite");
  for (const char* cell : {"--1", "+-1", "-", "1e", "0x10"})
    CHECK_ERROR(shown(fmt::format("a,y\n1,x\n{},x\n", cell)), "is not a number");
  CHECK_ERROR(shown("a,y\n1,x\n-Inf,x\n"), "\"-Inf\" is infinite");
  CHECK_ERROR(shown("a,y\n1,x\n2,\"x\n"), "t.csv:3: a quote");
  CHECK_ERROR(shown("a,12\" b,y\n1,2,x\n3,4,x\n"), "t.csv:1: a quote");
  CHECK_ERROR(shown("a,a,y\n1,2,x\n"), "the column \"a\" appears twice");
  CHECK_ERROR(shown("y,a,y\n1,2,x\n"), "the column \"y\" appears twice");
  CHECK_ERROR(shown("1 2 3\n4 5 6\n"), "separate columns by commas");
  CHECK_ERROR(shown("a,y\n1,gr\xfcn\n"), "save the file in UTF-8");
  CHECK_ERROR(shown(std::string("\xff\xfe"
                                "a\0",
                                4)),
              "UTF-8");
  CHECK_ERROR(shown("a,y\n1,x\n", {.label = "z"}), "there is no column \"z\"; the columns are a, y");
  CHECK_ERROR(io::read_table(path() / "absent.csv"), "absent.csv: cannot open");
}

TEST_CASE_FIXTURE(TableFiles, "a decimal mark in doubt is never guessed") {
  CHECK_ERROR(shown("a\ty\n1,234\tx\n12\tx\n"), "t.csv:2: column 1 (\"a\"): \"1,234\" is not a number");
  CHECK_ERROR(shown("a,y\n\"1,234\",x\n\"2,345\",x\n"), "--decimal comma");
  CHECK(shown("a\ty\n1,234\tx\n", {.decimal_comma = true}) == "a: 1.234=x");
  CHECK_ERROR(shown("a;b;y\n1,5;1.234;x\n2,5;999;x\n"), "\"1.234\" is not a number");
  const std::string late = repeat("a;y\n", 500, [](int) { return "1;x"; }) + "2,5;x\n";
  CHECK(load(late).table.samples.row(500)[0] == 2.5F);

  CHECK_ERROR(shown("year;a;y\n2024;987;x\n2025;2.925;x\n"), "t.csv:3: column 2 (\"a\"): \"2.925\" may have");
  CHECK_ERROR(shown("a;y\n2,925;x\n987;x\n"), "or a thousands separator; give --decimal comma");
  CHECK_ERROR(shown("a\ty\n2.925\tx\n987\tx\n"), "or a thousands separator; give --decimal point");
  CHECK(shown("a;y\n2.925;x\n987;x\n", {.decimal_comma = false}) == "a: 2.925=x 987=x");
  CHECK(shown("a;b;y\n2,925;0,125;x\n") == "a,b: 2.925,0.125=x");
  CHECK(shown("a;y\n2.925;x\n1987;x\n") == "a: 2.925=x 1987=x");
  CHECK(shown("a\ty\n2.925\tx\n987.000\tx\n") == "a: 2.925=x 987=x");
  for (const std::string mark : {".", ","}) {
    const std::string doubtful = repeat("a;y\n", 500, [](int) { return "987;x"; }) + "2" + mark + "925;x\n";
    CHECK_ERROR(load(doubtful), "t.csv:502: column 1 (\"a\"): \"2" + mark + "925\" may have");
    CHECK(load(fmt::format("{}1{}5;x\n", doubtful, mark)).table.samples.row(500)[0] == 2.925F);
  }
}

TEST_CASE_FIXTURE(TableFiles, "text is categories only where that is safe") {
  CHECK(shown("c,f,y\nred,TRUE,1\nNA,false,0\nblue,True,1\n") == "c{blue|red},f: 1,1=1 nan,0=0 0,1=1");
  CHECK(shown("c,y\n10,a\n9,b\n", {.categorical = {"c"}}) == "c{9|10}: 1=a 0=b");
  CHECK(shown("c,y\n3+,a\n2,b\n", {.categorical = {"1"}}) == "c{2|3+}: 1=a 0=b");
  CHECK_CONTAINS(load("a,y\n1,cat\n2,Cat.\n").notes.at(0), "has both \"Cat.\" and \"cat\"");
  for (const char* cell : {"12%", "$5", "3 mm", "2024-01-31", "\"1,234.5\""})
    CHECK_ERROR(shown(fmt::format("c,y\n{0},a\n{0},b\n", cell)),
                "t.csv:2: column 1 (\"c\") holds text such as");

  const std::string names =
      repeat("name,x,y\n", 20, [](int row) { return fmt::format("p{},1,{}", row, row / 10); });
  CHECK_ERROR(shown(names), "column 1 (\"name\") holds 20 different texts in 20 rows");
  CHECK(load(names, {.ignore = {"name"}}).table.samples.features == 1);
  CHECK(load(names, {.categorical = {"name"}}).table.samples.features == 2);
  for (const std::string name : {"id", "Patient ID", "PassengerId", "index"}) {
    CHECK_ERROR(
        shown(repeat(name + ",x,y\n", 20, [](int row) { return fmt::format("{},1,{}", row, row / 10); })),
        "looks like ids");
  }
  CHECK(load(repeat("lipid,y\n", 20, [](int row) { return fmt::format("{},a", row); })).table.samples.rows ==
        20);
  CHECK_ERROR(shown(repeat("a,b\n", 99, [](int row) { return fmt::format("1,{}.5", row % 10); })),
              "too many for classes");
  CHECK_ERROR(shown(repeat("y,x\n", 20, [](int row) { return fmt::format("{},{}.5", row % 2, row); })),
              "too many for classes; choose the labels with --label");
}

TEST_CASE_FIXTURE(TableFiles, "the label, the group and kept columns are chosen by name or position") {
  const char* text = "y,a,b,patient\ncat,1,2,007\n,3,4,7\n";
  const io::TableFile file = load(text, {.label = "1", .group = "patient", .keep = {"a"}});
  CHECK(show(file.table) == "a,b: 1,2=cat 3,4=");
  CHECK(file.table.groups.value().texts == std::vector<std::string>{"007", "7"});
  CHECK(file.kept.at(0).at(1) == "3");
  CHECK_CONTAINS(file.notes.at(0), "rows without a label are left out: 1 of 2");
  CHECK(shown(text, {.group = "patient", .ignore = {"y"}}) == "a: 1=2 3=4");
  CHECK_ERROR(shown(text, {.label = "y", .group = "y"}), "both the label and the group");
  CHECK_ERROR(shown("g,a,y\nP1,1,x\np1,2,x\n", {.group = "g"}), "the groups \"P1\" and \"p1\" look like one");
}

TEST_CASE_FIXTURE(TableFiles, "kept cells are copied as they are, and classes that look the same are one") {
  const std::vector<std::string> ids{"12E3", "12000", "1.0", "1", "NA", "null", "", " e\u0301\u00a0"};
  const io::TableFile file =
      load(repeat("id,a,y\n", 8,
                  [&](int row) {
                    return fmt::format("\"{}\",1,{}", ids[row],
                                       row % 2 ? "gru\u0308n\u00a0b" : "gr\u00fcn b\u00a0");
                  }),
           {.ignore = {"id"}, .keep = {"id"}});
  for (std::size_t row = 0; row < ids.size(); ++row) CHECK(file.kept.at(0).at(row) == ids[row]);
  CHECK(file.table.labels.value().texts == std::vector<std::string>{"gr\u00fcn b"});
}

TEST_CASE_FIXTURE(TableFiles, "other marks of a missing value are remembered") {
  const Table table = load("a,y\n-999.0,NA\n-,EU\n1,NA\n", {.missing = {{"-999", "-"}}}).table;
  CHECK(show(table) == "a: nan=NA nan=EU 1=NA");
  CHECK(shown("a\n-999\n2\n", to_predict(table.schema)) == "a: nan 2");
}

TEST_CASE_FIXTURE(TableFiles, "a later table is read as the first was") {
  const Schema named = load("y,a,c\nx,1,red\nz,2,7up\n", {.label = "y", .categorical = {"c"}}).table.schema;
  CHECK(shown("note,c,a\n1?,5,3\n", to_predict(named)) == "a,c{5}: 3,0");
  CHECK(shown("a,c\n3,Red\n", to_predict(named)) == "a,c{red}: 3,0");
  CHECK(shown("3,red\n", to_predict(named)) == "a,c{red}: 3,0");
  CHECK(shown("x,3,red\n", to_predict(named)) == "a,c{red}: 3,0");
  CHECK(shown("c,y,a\nred,x,3\n", {.like = &named}) == "a,c{red}: 3,0=x");
  CHECK_ERROR(shown("b,c\n1,red\n", to_predict(named)), "t.csv: the table lacks the column \"a\"");
  CHECK_ERROR(shown("a,c\n1,red\n", {.like = &named}), "lacks the column \"y\"");
  CHECK_ERROR(shown("a,c,a\n1,red,2\n", to_predict(named)), "appears twice");
  CHECK_ERROR(shown("a,c\nlow,red\n", to_predict(named)),
              "t.csv:2: column 1 (\"a\"): \"low\" is not a number");
  CHECK_ERROR(shown("1,2,3,7\n", to_predict(named)), "has 4 features, but training had 2");

  const Schema nameless = load("a,5,4\nb,7,6\n", {.label = "1"}).table.schema;
  CHECK(shown("9,8\n", to_predict(nameless)) == "2,3: 9,8");
  CHECK(shown("p,q\n9,8\n", to_predict(nameless)) == "2,3: 9,8");
  CHECK(shown("b,9,8\n", {.like = &nameless}) == "2,3: 9,8=b");
}

TEST_CASE_FIXTURE(TableFiles, "labels come from a file of their own") {
  const auto with = [&](std::string_view labels, const std::string& column = "") {
    return shown("a\n1\n2\n3\n", {.label = column, .label_file = put("y.csv", labels)});
  };
  for (const char* labels :
       {"5\n-1\n5\n", "kind\n5\n-1\n5\n", ",0\n0,5\n1,-1\n2,5\n", "id,kind\np,5\nq,-1\nr,5\n"})
    CHECK(with(labels) == "a: 1=5 2=-1 3=5");
  CHECK(with("kind,id\n5,p\n-1,q\n5,r\n", "kind") == "a: 1=5 2=-1 3=5");
  CHECK(with("grey soil\nsand\nsand\n") == "a: 1=grey soil 2=sand 3=sand");
  CHECK(with("kind\ngrey soil\nsand\nsand\n") == "a: 1=grey soil 2=sand 3=sand");
  CHECK_ERROR(with("kind\n1\n2\n"), "y.csv: there are 2 labels, but the table has 3 rows");
  CHECK_ERROR(with("p\nq\np\nq\n"), "there are 4 labels");

  for (const char* labels :
       {"kind\np\n\"\"\nq\n", "label\r\np\r\n\"\"\r\nq\r\n\r\n", "p\n\"\"\nq\n", "a,b\nu,p\n,\nu,q\n"})
    CHECK(with(labels, labels[0] == 'a' ? "b" : "") == "a: 1=p 2= 3=q");
  CHECK(with("kind\np\np\n\"\"\n") == "a: 1=p 2=p 3=");
  CHECK(with("kind\np\n\nq\np\n\"\"\n\"\"\n") == "a: 1=p 2=q 3=p");
  CHECK(with("Study \"A\", 2024\nlabel\np\nq\np\n") == "a: 1=p 2=q 3=p");
  CHECK(with("0\np\nq\np\n") == "a: 1=p 2=q 3=p");
  CHECK_ERROR(with("kind\np\n\np\n"), "y.csv:3: this line is empty, and \"kind\" may be a header");
  CHECK_ERROR(with("Title\nkind\np\n\np\n"), "y.csv:4: this line is empty");
  CHECK_ERROR(with("Title\nof March\nkind\np\nq\np\n"), "below a title, the header must be");
  CHECK_ERROR(with("label\np\n\np\n"), "the table has 3 rows; line 3 is empty");
  const Options gap{.label_file = put("gap.csv", "label\np\n\nq\np\n")};
  CHECK(shown("a,b\n1,1\n,\n2,2\n3,3\n", gap) == "a,b: 1,1=p 2,2=q 3,3=p");
  CHECK_ERROR(shown("a,b\n1,1\n2,2\n,\n3,3\n", gap), "empty rows in different places");
  CHECK_ERROR(shown("a,b\n1,1\n,\n3,3\n", gap), "its line 3 is empty");
}

TEST_CASE_FIXTURE(TableFiles, "a table of many pieces is exact on any number of threads") {
  constexpr int rows = 30'000;
  const std::array<std::string, 4> labels{"plain", "\"two\r\nlines, \"\"quoted\"\"\"", "\"a,b\"", " \"x\" "};
  const std::array<std::string, 4> names{"plain", "two\r\nlines, \"quoted\"", "a,b", "x"};
  std::mt19937 random(1);
  std::vector<float> values;
  std::string text = repeat("a,b,c,y\n", rows, [&](int row) {
    for (int column = 0; column < 2; ++column)
      values.push_back(std::bit_cast<float, std::uint32_t>(random() & 0xFF7FFFFF));
    return fmt::format("{},{},{},{}\r{}", values[2 * row], values[2 * row + 1],
                       row < rows / 2 ? ""
                       : row % 2      ? "u"
                                      : "v",
                       labels[row % 4], row % 1000 == 0 ? "\n" : "");
  });
  for (const int threads : {1, 3}) {
    const Table table = load(text, {.threads = threads}).table;
    REQUIRE(table.samples.rows == rows);
    const TextColumn read = table.labels.value();
    int right = 0;
    for (int row = 0; row < rows; ++row) {
      const auto cells = table.samples.row(row);
      right += cells[0] == values[2 * row] && cells[1] == values[2 * row + 1] &&
               read.at(row) == names[row % 4] &&
               (row < rows / 2 ? std::isnan(cells[2]) : cells[2] == (row % 2 ? 0 : 1));
    }
    CHECK(right == rows);
  }
  const auto line = std::ranges::count(text, '\n') + 1;
  CHECK_ERROR(load(text + "1,2x,u,p\n"), fmt::format("t.csv:{}: column 2", line));
  CHECK_ERROR(load(text + "1,2\n" + text + "1\n", {.threads = 3}), fmt::format("t.csv:{}: column 3", line));
  CHECK_ERROR(load(text + "1,2,u,\"p\n" + text), fmt::format("t.csv:{}: a quote", line));
}

TEST_CASE_FIXTURE(TableFiles, "numbers of every length equal what the standard library reads") {
  std::mt19937 random(2);
  const auto digits = [&](std::size_t count) {
    std::string text;
    while (text.size() < count) text += static_cast<char>('0' + random() % 10);
    return text;
  };
  std::vector<float> expected;
  const std::string text = repeat("a,y\n", 40'000, [&](int row) {
    std::string number = (row % 3 == 0 ? "-" : "") + digits(1 + random() % 10);
    if (row % 5 != 0) number += '.' + digits(random() % 19);
    if (row % 7 == 0) number += row % 2 == 0 ? "e-3" : "E+2";
    expected.push_back(static_cast<float>(std::stod(number)));
    return number + ",12345";
  });
  const Samples samples = load(text).table.samples;
  CHECK(std::ranges::equal(std::span(samples.values.get(), samples.rows), expected));
}

TEST_CASE_FIXTURE(TableFiles, "predictions keep names as text") {
  const std::vector<ClassInfo> classes{{0, "-1", {}}, {1, "=A1", {}}, {2, "a, \"b\"", {}}};
  const TextColumn ids = TextColumn::of("id", std::vector<std::string>{"007", "", "x"});
  Prediction prediction{{2, 0, 1}, {0, 0.1F, 0.9F, 1, 0, 0, 0.25F, 0.5F, 0.25F}};
  io::write_predictions(path() / "p.csv", prediction, classes, {&ids, 1});
  CHECK(read_file(path() / "p.csv") ==
        "id,label,p_-1,p_=A1,\"p_a, \"\"b\"\"\"\n007,\"a, "
        "\"\"b\"\"\",0,0.1,0.9\n,-1,1,0,0\nx,'=A1,0.25,0.5,0.25\n");

  const io::TableFile gaps =
      load("id,a,y\r\n-A+B,1,x\r\n,,\r\n\r\n+/-,2,x\r\n-ve,3,x\r\n,,\r\n", {.keep = {"id"}});
  io::write_predictions(path() / "p.csv", {{0, 0, 0}, {}}, classes, gaps.kept);
  CHECK(read_file(path() / "p.csv") == "id,label\n'-A+B,-1\n+/-,-1\n'-ve,-1\n");

  prediction = {std::vector<std::uint8_t>(40'000), std::vector<float>(40'000)};
  std::string expected = "label\tp_-1\n";
  for (int row = 0; row < 40'000; ++row)
    expected += fmt::format("-1\t{}\n", prediction.probabilities[row] = row);
  io::write_predictions(path() / "p.tsv", prediction, std::span(classes).first(1), {}, 3);
  CHECK((read_file(path() / "p.tsv") == expected));
  CHECK_ERROR(io::check_prediction_output(path() / "p.npy"), "written as .csv");
}

TEST_SUITE_END();
