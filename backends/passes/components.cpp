#include "components.cl"

#include "passes/items.hpp"
#include "sclpp/passes/masks.hpp"

namespace sclpp::passes {
namespace {

struct JoinedRuns {
  Words starts;
  Numbering numbers;
  Array<math::Run> runs;
};

JoinedRuns join(const Device& device, math::Plane plane, const Words& mask, std::uint32_t flip,
                std::uint32_t by_corners) {
  const Items each_word{plane.words, plane.height};
  const Words starts(device, mask.size());
  SCLPP_RUN_ITEMS(device, "components", mark_run_starts, each_word, mask, starts, plane, flip);
  const Numbering numbers = number_bits(device, plane, starts);
  const Array<math::Run> runs(device, std::max(numbers.count, 1U));
  SCLPP_RUN_ITEMS(device, "components", list_runs, each_word, mask, starts, numbers.rows, numbers.words, runs,
                  plane, flip);
  SCLPP_RUN_ITEMS(device, "components", join_runs, each_word, mask, starts, numbers.rows, numbers.words, runs,
                  plane, flip, by_corners);
  return {starts, numbers, runs};
}

}  // namespace

void fill_holes(const Device& device, math::Plane plane, const Words& mask, std::uint32_t reach,
                const Words& filled) {
  const auto [starts, numbers, runs] = join(device, plane, mask, ~0U, 0);
  SCLPP_RUN_ITEMS(device, "components", bound_components, {numbers.count}, runs, plane, reach);
  SCLPP_RUN_ITEMS(device, "components", fill_enclosed, {plane.words, plane.height}, mask, starts,
                  numbers.rows, numbers.words, runs, filled, plane, reach);
}

std::uint32_t label_components(const Device& device, math::Plane plane, const Words& mask, bool by_corners,
                               const RawArray& labels) {
  const auto [starts, numbers, runs] = join(device, plane, mask, 0, by_corners ? 1 : 0);
  const Words roots(device, mask.size());
  SCLPP_RUN_ITEMS(device, "components", mark_roots, {plane.words, plane.height}, starts, numbers.rows,
                  numbers.words, runs, roots, plane);
  const Numbering root_numbers = number_bits(device, plane, roots);
  SCLPP_RUN_ITEMS(device, "components", label_components, {plane.width, plane.height}, mask, starts,
                  numbers.rows, numbers.words, runs, roots, root_numbers.rows, root_numbers.words, labels,
                  plane);
  return root_numbers.count;
}

}  // namespace sclpp::passes
