#pragma once

#include <span>
#include <type_traits>

#include "sclpp/argument.hpp"
#include "sclpp/kernel.hpp"

namespace sclpp {

namespace detail {

template <class T>
concept Resident = std::is_base_of_v<RawBuffer, std::remove_cvref_t<T>>;

template <class Values>
Argument host_range(Values& values, bool upload, void* destination) {
  const std::span view(values);
  using Element = typename decltype(view)::value_type;
  return Argument::temporary(upload ? view.data() : nullptr, destination, view.size_bytes(),
                             value_type_of<Element>());
}

template <class Values>
Argument output(Values& values, bool upload) {
  if constexpr (Resident<Values>) {
    return to_argument(values).as_output();
  } else {
    static_assert(!std::is_const_v<std::remove_reference_t<decltype(*std::data(values))>>,
                  "an output cannot be const");
    return host_range(values, upload, std::data(values)).as_output();
  }
}

}  // namespace detail

/// A contiguous host range that is copied to the device. Like `out` and `inout`, it also takes a resident
/// buffer, and then copies nothing.
template <class Values>
Argument in(const Values& values) {
  if constexpr (detail::Resident<Values>) {
    return detail::to_argument(values);
  } else {
    return detail::host_range(values, true, nullptr);
  }
}

/// A range that is copied back whole. Elements that the kernel does not write become undefined.
template <class Values>
Argument out(Values&& values) {
  return detail::output(values, false);
}

/// A range that is copied to the device and back.
template <class Values>
Argument inout(Values&& values) {
  return detail::output(values, true);
}

/// `count` elements of global memory, with undefined contents, that last for the launch.
template <class T>
Argument scratch(size_t count) {
  return Argument::temporary(nullptr, nullptr, detail::byte_count(count, sizeof(T)), value_type_of<T>())
      .as_output();
}

/// `launch` for a list made at run time.
void launch_list(const Kernel& kernel, const Range& global, const Group& group,
                 std::span<const Argument> arguments, const WaitList& after = {});

/// Checks the arguments, copies in, runs exactly `global` items on Context::queue(), waits and copies back.
/// With no items it only checks. A Group and a WaitList may stand anywhere among the arguments.
template <class... Items>
void launch(const Kernel& kernel, const Range& global, const Items&... items) {
  const detail::Call<Items...> call(items...);
  launch_list(kernel, global, call.group(), call.arguments(), call.after());
}

}  // namespace sclpp
