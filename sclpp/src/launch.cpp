#include "sclpp/launch.hpp"

#include <algorithm>

#include "context_state.hpp"
#include "launch_checks.hpp"
#include "program_state.hpp"

namespace sclpp {
namespace {

using detail::Access;

bool is_temporary(const Argument& argument) {
  return argument.kind == Argument::Kind::temporary;
}

void run_and_wait(detail::KernelState& kernel, const Range& global, const Group& group,
                  std::span<const Argument> arguments, const WaitList& after) {
  detail::QueueState& queue = Access::state(kernel.program.context())->queue();
  queue.run(kernel, global, group, arguments, after, nullptr);
  if (const cl_int status = queue.finish(); status != CL_SUCCESS)
    throw DriverError(status, "run kernel " + kernel.name);
}

}  // namespace

void launch_list(const Kernel& kernel, const Range& global, const Group& group,
                 std::span<const Argument> arguments, const WaitList& after) {
  detail::KernelState& state = *Access::state(kernel);
  detail::check_launch(state, 0, global, group, arguments);
  if (global.empty()) return;
  if (std::none_of(arguments.begin(), arguments.end(), is_temporary)) {
    return run_and_wait(state, global, group, arguments, after);
  }

  const Queue queue = kernel.context().queue();
  std::vector<RawBuffer> buffers(arguments.size());
  std::vector<Argument> resident(arguments.begin(), arguments.end());
  for (size_t i = 0; i < arguments.size(); ++i) {
    const Argument& argument = arguments[i];
    if (!is_temporary(argument)) continue;
    buffers[i] = RawBuffer(kernel.context(), argument.bytes);
    resident[i] = Argument::buffer(buffers[i]);
    if (argument.source != nullptr) queue.write(buffers[i], 0, argument.source, argument.bytes, after);
  }
  run_and_wait(state, global, group, resident, after);
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (arguments[i].destination != nullptr)
      queue.read(buffers[i], 0, arguments[i].destination, arguments[i].bytes);
  }
}

}  // namespace sclpp
