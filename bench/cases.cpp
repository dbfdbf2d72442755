#include "cases.hpp"

#include <algorithm>
#include <chrono>

namespace sclpp::bench {
namespace {

struct Case {
  std::string_view name;
  Results (*run)(const Setup&);
};

constexpr std::array cases{Case{"launch", launch_case}, Case{"transfer", transfer_case},
                           Case{"blur", blur_case},     Case{"nuclei", nuclei_case},
                           Case{"ecoc", ecoc_case},     Case{"forest", forest_case},
                           Case{"cube", cube_case},     Case{"svm", svm_case}};

}  // namespace

Timing time_once(const std::function<void()>& call) {
  const auto start = std::chrono::steady_clock::now();
  call();
  return {std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count(), 0, 1};
}

std::vector<Timing> time_together(const std::vector<std::function<void()>>& calls) {
  for (const auto& call : calls) call();
  std::vector<std::vector<double>> runs(calls.size());
  for (double spent = 0; runs[0].size() < 3 || (spent < 0.5 && runs[0].size() < 10'000);) {
    for (std::size_t index = 0; index < calls.size(); ++index)
      spent += runs[index].emplace_back(time_once(calls[index]).median);
  }
  std::vector<Timing> timings;
  for (std::vector<double>& seconds : runs) {
    std::ranges::sort(seconds);
    const std::size_t count = seconds.size();
    timings.push_back({seconds[count / 2], seconds[count * 3 / 4] - seconds[count / 4], count});
  }
  return timings;
}

std::vector<std::string> case_names() {
  std::vector<std::string> names;
  names.reserve(cases.size());
  for (const Case& entry : cases) names.emplace_back(entry.name);
  return names;
}

Results run_case(std::string_view name, const Setup& setup) {
  const auto* found = std::ranges::find(cases, name, &Case::name);
  if (found == cases.end()) fail("there is no benchmark '{}'", name);
  return found->run(setup);
}

}  // namespace sclpp::bench
