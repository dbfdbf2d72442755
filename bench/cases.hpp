#pragma once

#include <functional>

#include "sclpp/bench.hpp"

namespace sclpp::bench {

/// Runs each call once to warm up, then all in turn for about half a second, so that drift hits them alike.
std::vector<Timing> time_together(const std::vector<std::function<void()>>& calls);

inline Timing time_call(const std::function<void()>& call) {
  return time_together({call})[0];
}

/// For a call that takes too long to repeat.
Timing time_once(const std::function<void()>& call);

Results launch_case(const Setup& setup);
Results transfer_case(const Setup& setup);
Results blur_case(const Setup& setup);
Results nuclei_case(const Setup& setup);
Results cube_case(const Setup& setup);
Results ecoc_case(const Setup& setup);
Results forest_case(const Setup& setup);
Results svm_case(const Setup& setup);

}  // namespace sclpp::bench
