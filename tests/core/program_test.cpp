#include <algorithm>
#include <locale>

#include "fixtures.hpp"
#include "includes.hpp"

using sclpp::Program;
using test::answer_of;
using test::answer_source;

namespace {

struct Compiler {
  sclpp::Context context{test::best_device()};
};

struct DecimalComma : std::numpunct<char> {
  char do_decimal_point() const override { return ','; }
  char do_thousands_sep() const override { return '.'; }
  std::string do_grouping() const override { return "\3"; }
};

}  // namespace

TEST_SUITE_BEGIN("program");

TEST_CASE_FIXTURE(Compiler, "kernels are looked up by name and report their signatures") {
  const Program program(
      context, answer_source("1") + "__kernel void add(__global const unsigned int* x, float4 y) {}");
  CHECK(program.kernel_names() == std::vector<std::string>{"add", "answer"});
  const sclpp::Kernel add = program["add"];
  CHECK(add.handle() == program["add"].handle());
  using Kind = sclpp::Parameter::Kind;
  CHECK(add.signature() ==
        std::vector<sclpp::Parameter>{{"x", "uint", Kind::global, true}, {"y", "float4", Kind::value}});
  CHECK_ERROR(program["ad"], "program.cl has no kernel ad; it has add, answer");
}

TEST_CASE_FIXTURE(Compiler, "headers in memory may nest, repeat, include each other and sit in conditions") {
  const sclpp::ProgramOptions options{
      .headers = {
          {"math/a.h", "#ifndef A_H\n#define A_H\n#include \"b.h\"\nint a(void) { return b() + 1; }\n#endif"},
          {"math/b.h", "\xEF\xBB\xBF#pragma once\r\n#include \"math/a.h\"\r\nint b(void) { return 40; }\r\n"},
          {"one.h", "+ 1"},
          {"broken.h", "#error never included"}}};
  const std::string source = R"(
#ifdef __cplusplus
#include <cstdint>
#include "math/a.h"
#include "broken.h"
#endif
/* A comment with a " and
#include "broken.h"
*/ # include <math/a.h> // a /* in a comment
// #include "broken.h" \
#include "broken.h"
#include "math/b.h"
#include "math/a.h"
__constant char text[] = "/*";
int sum(void) {
  return a()
#include "one.h"
#include \
  "one.h"
  ;
}
)";
  CHECK(answer_of(Program(context, source + answer_source("sum()"), options)) == 43);
}

TEST_CASE_FIXTURE(Compiler, "a failed build carries the log, with the right file and line") {
  const sclpp::ProgramOptions options{
      .headers = {{"good.h", "\n\n\n\n\n"},
                  {"bad.h", "#include \"good.h\"\n\nint f(void) { return in_header; }\n"}},
      .name = "main.cl"};
  const std::string log = test::error_of([&] {
    const Program program(
        context, "#include \"bad.h\"\n#if 0\n#include \"good.h\"\n#endif\n" + answer_source("in_main"),
        options);
  });
  for (const char* part :
       {"cannot build main.cl", "CL_BUILD_PROGRAM_FAILURE", "bad.h:3:", "in_header", "main.cl:5:"}) {
    CHECK_CONTAINS(log, part);
  }
  CHECK_ERROR(Program(context, "#include \"absent.h\"\n"), "absent.h");
  CHECK_ERROR(Program(context, answer_source("1"), {.options = "-no-such-option"}), "-no-such-option");
  CHECK_ERROR(Program::from_file(context, "absent.cl"), "cannot read absent.cl");
}

TEST_CASE("the log of a compiler that ignores #line gets the right places too") {
  const std::string text =
      sclpp::detail::expand_includes("\n#include \"a.h\"\n\nsecond", {.headers = {{"a.h", "\nfirst"}}}).text;
  const auto line_of = [&](std::string_view word) {
    return 1 + std::count(text.data(), &text[text.find(word)], '\n');
  };
  const std::string log =
      fmt::format("<kernel>:{}:1: one\n<kernel>:{}:7: two", line_of("first"), line_of("second"));
  CHECK(sclpp::detail::relocate_log(log, text) == "a.h:2:1: one\nprogram.cl:4:7: two");
}

TEST_CASE_FIXTURE(Compiler, "defines are exact, also in a locale with a decimal comma") {
  const std::locale before = std::locale::global(std::locale(std::locale::classic(), new DecimalComma));
  const std::string options = sclpp::define("TENTH", 0.1f) + sclpp::define("MANY", -12345) +
                              sclpp::define("ON", true) +
                              sclpp::define("LOW", -std::numeric_limits<float>::infinity());
  const std::string source =
      answer_source("TENTH == 0.1f && sizeof(TENTH) == 4 && ON && LOW < -FLT_MAX ? MANY : 0");
  CHECK(answer_of(Program(context, source, {.options = options})) == -12345);
  CHECK(sclpp::define("HALF", 0.5) == " -D HALF=5.0000000000000000e-01");
  std::locale::global(before);
}

TEST_SUITE_END();
