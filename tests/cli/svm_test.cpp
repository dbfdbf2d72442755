#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <random>
#include <sstream>

#include "program.hpp"

namespace {

using Cells = std::vector<std::vector<std::string>>;

Cells cells_of(std::string text) {
  std::ranges::replace(text, ',', ' ');
  Cells cells;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    std::istringstream words(line);
    cells.emplace_back(std::istream_iterator<std::string>(words), std::istream_iterator<std::string>());
  }
  return cells;
}

/// LIBSVM text of overlapping classes, which appear in the order given. Some values are left out.
std::string libsvm_text(const std::vector<int>& labels, int first_index = 1) {
  std::mt19937 random(1);
  std::normal_distribution<double> normal;
  std::string text;
  for (std::size_t row = 0; row < 300; ++row) {
    const int label = labels[row % labels.size()];
    text += std::to_string(label);
    for (int feature = 0; feature < 5; ++feature) {
      const double value = (feature == 4 ? 20 : 0) + std::sin(label * (feature + 1)) + normal(random);
      if (std::abs(value) > 0.2) text += fmt::format(" {}:{:.3f}", first_index + feature, value);
    }
    text += '\n';
  }
  return text;
}

void run_libsvm(const test::Workspace& space, const std::string& command) {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): the tests have one thread
  REQUIRE(std::system(fmt::format("cd '{}' && {} >/dev/null", space.path().string(), command).c_str()) == 0);
}

void require_libsvm() {
  // NOLINTNEXTLINE(concurrency-mt-unsafe)
  if (std::system("command -v svm-train >/dev/null") != 0) test::skip("libsvm-tools is not installed");
}

Cells classify(const test::Workspace& space, const std::string& model) {
  space.succeed("table classify data.txt --out found.csv --device cpu --model " + model);
  return cells_of(space.read("found.csv"));
}

constexpr std::string_view small_model =
    "svm_type c_svc\nkernel_type linear\nnr_class 2\ntotal_sv 2\nrho 0.5\nlabel 7 -3\nprobA -2\nprobB 0.25\n"
    "nr_sv 1 1\nSV\n0.5 1:2 2:1 \n-0.5 1:-1 \n";

std::string edited(std::string_view from, std::string_view to) {
  std::string text(small_model);
  return text.replace(text.find(from), from.size(), to);
}

}  // namespace

TEST_SUITE("cli-libsvm") {
  TEST_CASE("a linear libsvm model gives libsvm's probabilities") {
    require_libsvm();
    const test::Workspace space;
    for (const std::vector<int>& labels : {std::vector{-1, 1}, {1, -1}, {5, 2}, {4, -3, 0, 11, 2}}) {
      for (const int type : {0, 1}) {
        space.write("data.txt", libsvm_text(labels, type));
        run_libsvm(space, fmt::format("svm-train -t 0 -b 1 -s {} -n 0.8 data.txt m", type));
        run_libsvm(space, "svm-predict -b 1 data.txt m expected.txt");
        const Cells expected = cells_of(space.read("expected.txt"));
        const Cells found = classify(space, "m");
        REQUIRE(found.size() == expected.size());
        std::vector<int> sorted = labels;
        std::ranges::sort(sorted);
        double worst = 0;
        for (std::size_t column = 1; column <= labels.size(); ++column) {
          const auto place = std::ranges::find(sorted, std::stoi(expected[0][column])) - sorted.begin() + 1;
          for (std::size_t row = 1; row < found.size(); ++row)
            worst =
                std::max(worst, std::abs(std::stod(found[row][place]) - std::stod(expected[row][column])));
        }
        // libsvm stops coupling at a residual of 0.005 / classes.
        CHECK(worst < (labels.size() == 2 ? 1e-5 : 0.005));
      }
    }
  }

  TEST_CASE("a libsvm model without probabilities gives libsvm's labels") {
    require_libsvm();
    const test::Workspace space;
    space.write("data.txt", libsvm_text({4, -3, 0, 11, 2, 9, 1}));
    run_libsvm(space, "svm-train -t 0 data.txt m && svm-predict data.txt m expected.txt");
    const Cells expected = cells_of(space.read("expected.txt"));
    const Cells found = classify(space, "m");
    REQUIRE(found.size() == expected.size() + 1);
    for (std::size_t row = 0; row < expected.size(); ++row) CHECK(found[row + 1][0] == expected[row][0]);
    CHECK_CONTAINS(space.run("table classify data.txt --out found.csv --model m").output,
                   "shares of the vote");
  }

  TEST_CASE("libsvm's other kernels and types are refused") {
    require_libsvm();
    const test::Workspace space;
    space.write("data.txt", libsvm_text({1, 2}));
    for (const auto& [flags, cause] : {std::pair{"", "kernel \"rbf\""},
                                       {"-t 1", "kernel \"polynomial\""},
                                       {"-t 0 -s 2", "type \"one_class\""},
                                       {"-t 0 -s 3", "type \"epsilon_svr\""}}) {
      run_libsvm(space, fmt::format("svm-train {} data.txt m", flags));
      space.check_refused("table classify data.txt --model m --out found.csv", 1, cause);
    }
  }
}

TEST_SUITE("cli-svm") {
  TEST_CASE("a libsvm model applies to LIBSVM text and to CSV") {
    const test::Workspace space;
    space.write("data.txt", "0 1:1 2:-1\n");
    space.write("data.csv", "a,b\n1,-1\n");
    space.write("m", small_model);
    space.write("windows", "\xEF\xBB\xBF" + edited("\nSV\n", "\r\n\r\nSV\r\n"));
    const Cells found = classify(space, "m");
    // The decision is 1.5 - 0.5 - 0.5.
    CHECK(found[1][0] == "7");
    CHECK(std::stod(found[1][2]) == doctest::Approx(1 / (1 + std::exp(-2 * 0.5 + 0.25))));
    CHECK(classify(space, "windows") == found);
    space.succeed("table classify data.csv --model m --out found.csv");
    CHECK(cells_of(space.read("found.csv")) == found);
    CHECK(space.succeed("info m")["method"] == "svm");
  }

  TEST_CASE("a damaged libsvm model is refused with the cause") {
    const test::Workspace space;
    space.write("data.txt", "0 1:1 2:-1\n");
    for (const auto& [from, to, cause] : std::initializer_list<std::array<std::string_view, 3>>{
             {"-0.5 1:-1 \n", "", "cut off"},
             {"SV\n0.5 1:2 2:1 \n-0.5 1:-1 \n", "", "cut off"},
             {"rho 0.5", "rho 0.5 1", "rho has 2 values"},
             {"rho 0.5", "rho nan", "not finite"},
             {"probB 0.25\n", "", "lacks probB"},
             {"7 -3", "7 7", "label 7 appears twice"},
             {"nr_class 2", "nr_class 256", "2 to 255 classes"},
             {"nr_sv 1 1", "nr_sv 1 2", "does not add up"},
             {"2:1", "2:1,5", "support vector 1: \"1,5\" is not"},
             {"2:1", "1:1", "must ascend"},
             {"2:1", "2000000000:1", "past the limit"},
             {"svm_type c_svc", "solver_type L2R_LR", "LIBLINEAR"}}) {
      space.write("m", edited(from, to));
      space.check_refused("table classify data.txt --model m --out found.csv", 1, cause);
    }
  }

  TEST_CASE("an SVM of a table does not depend on which label comes first, or on the threads") {
    const test::Workspace space;
    const std::string text = libsvm_text({-1, 1});
    const std::size_t second = text.find('\n') + 1;
    space.write("data.txt", text);
    space.write("turned.txt", text.substr(second) + text.substr(0, second));
    CHECK(space.succeed("table train data.txt --method svm --model one --threads 1")["converged"] == true);
    space.succeed("table train data.txt --method svm --model three --threads 3");
    space.succeed("table train turned.txt --method svm --model turned");
    space.succeed("table train data.txt --method svm --model soft --cost 0.001");
    CHECK(space.read("one") == space.read("three"));
    CHECK(space.read("one") != space.read("soft"));
    const Cells found = classify(space, "one");
    const Cells turned = classify(space, "turned");
    for (std::size_t row = 1; row < found.size(); ++row)
      CHECK(std::abs(std::stod(found[row][1]) - std::stod(turned[row][1])) < 0.05);
    CHECK(space.succeed("table evaluate data.txt --method svm")["accuracy"] > 0.9);
    space.check_refused("table train data.txt --method svm --model m --cost 0", 2, "--cost");
  }

  TEST_CASE("a stored SVM of version 1 still opens") {
    const test::Workspace space;
    space.write("new.csv", "y,x\n0,5\n");
    space.succeed("table classify new.csv --out found.csv --model '" SCLPP_STORED_MODELS
                  "/table_svm_v1.model'");
    const Cells found = cells_of(space.read("found.csv"));
    CHECK(found[1][0] == "b");
    CHECK(std::stod(found[1][2]) == doctest::Approx(0.657655));
  }

  TEST_CASE("an SVM that runs out of steps says so") {
    const test::Workspace space;
    space.write("data.txt", libsvm_text({1, 2, 3}));
    for (const std::string command : {"table train --model m", "table evaluate"})
      CHECK_CONTAINS(space.run(command + " data.txt --method svm --steps 1").output, "did not converge");
    CHECK(space.succeed("info m")["converged"] == false);
  }
}
