#include <fmt/core.h>

#include <clocale>
#include <cstdlib>
#include <locale>

#include "io/dicom_fixture.hpp"
#include "io/table_fixture.hpp"
#include "sclpp/io/prediction_file.hpp"

using namespace sclpp;
using namespace test;

namespace {

/// Gives C and C++ a decimal comma. The locale is compiled here, since few machines have one installed.
struct DecimalComma : Files {
  DecimalComma() {
    const auto source =
        put("source", "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \".\"\ngrouping 3\nEND LC_NUMERIC\n");
    // Its status is not 0 when the source leaves categories out.
    const int status = std::system(
        fmt::format("localedef -c -i '{}' '{}' 2>/dev/null", source.string(), (path() / "comma").string())
            .c_str());
    setenv("LOCPATH", path().c_str(), 1);
    if (std::setlocale(LC_NUMERIC, "comma") == nullptr) skip(fmt::format("localedef gave status {}", status));
    std::locale::global(std::locale(std::locale::classic(), "comma", std::locale::numeric));
  }
  ~DecimalComma() {
    std::locale::global(std::locale::classic());
    unsetenv("LOCPATH");
  }
};

}  // namespace

TEST_SUITE_BEGIN("locale");

TEST_CASE_FIXTURE(DecimalComma, "headers are read and written with a decimal point") {
  REQUIRE(std::to_string(0.5) == "0,500000");
  const Volume dicom = read("a.dcm", Dicom::slice(1234.5).file());
  CHECK(dicom.geometry.spacing()[0] == 0.75);
  CHECK(dicom.geometry.affine[2][3] == 1234.5);

  io::write_volume(path() / "a.nrrd", dicom);
  CHECK_CONTAINS(read_file(path() / "a.nrrd"), "space origin: (10,20,1234.5)");
  check_affine(io::read_volume(path() / "a.nrrd").geometry, dicom.geometry.affine);

  const Volume metaimage = read(
      "a.mha",
      "NDims = 1\nDimSize = 1\nElementSpacing = 1.125\nElementType = MET_CHAR\nElementDataFile = LOCAL\nx");
  CHECK(metaimage.geometry.spacing()[0] == 1.125);
}

TEST_CASE_FIXTURE(DecimalComma, "tables are read and written with a decimal point") {
  const Table table = io::read_table(put("t.csv", "a,y\n1234.5,10.5\n2,9.5\n")).table;
  CHECK(show(table) == "a: 1234.5=10.5 2=9.5");
  io::write_predictions(path() / "p.csv", {{0}, {0.5F}}, std::vector<ClassInfo>{{0, "a", {}}});
  CHECK(read_file(path() / "p.csv") == "label,p_a\na,0.5\n");
}

TEST_SUITE_END();
