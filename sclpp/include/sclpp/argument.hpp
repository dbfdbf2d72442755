#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <type_traits>

#include "sclpp/buffer.hpp"
#include "sclpp/event.hpp"
#include "sclpp/range.hpp"
#include "sclpp/value_type.hpp"

namespace sclpp {

/// One argument of a launch, with its type erased. It points to its buffer, value or host range, which must
/// live until the launching call returns. Without a ValueType, only its kind is checked, and the size of a
/// value whose parameter has a built-in type.
struct Argument {
  /// `temporary` is a buffer that lasts for one level 1 launch.
  enum class Kind : std::uint8_t { value, buffer, local, temporary };

  static Argument value(const void* data, size_t bytes, ValueType type = {}) {
    return {.kind = Kind::value, .type = type, .bytes = bytes, .source = data};
  }
  static Argument buffer(const RawBuffer& buffer, ValueType type = {}) {
    return {.kind = Kind::buffer, .type = type, .bytes = buffer.bytes(), .resident = &buffer};
  }
  static Argument local(size_t bytes, ValueType type = {}) {
    return {.kind = Kind::local, .type = type, .bytes = bytes};
  }
  /// Filled from `source` before the launch and copied to `destination` after it; either may be null.
  static Argument temporary(const void* source, void* destination, size_t bytes, ValueType type = {}) {
    return {
        .kind = Kind::temporary, .type = type, .bytes = bytes, .source = source, .destination = destination};
  }

  /// The same argument, marked as one that the kernel is meant to write.
  [[nodiscard]] Argument as_output() const {
    Argument marked = *this;
    marked.output = true;
    return marked;
  }

  Kind kind = Kind::value;
  bool output = false;
  ValueType type{};
  size_t bytes = 0;
  const void* source = nullptr;
  void* destination = nullptr;
  const RawBuffer* resident = nullptr;
};

/// `count` elements of local memory for each work group.
template <class T>
Argument local(size_t count) {
  return Argument::local(detail::byte_count(count, sizeof(T)), value_type_of<T>());
}

namespace detail {

template <class T>
Argument to_argument(const Buffer<T>& buffer) {
  return Argument::buffer(buffer, value_type_of<T>());
}
inline Argument to_argument(const RawBuffer& buffer) {
  return Argument::buffer(buffer);
}
inline Argument to_argument(const Argument& argument) {
  return argument;
}
template <class T>
Argument to_argument(const T& value) {
  static_assert(
      !requires { typename T::element_type; }, "wrap a span in in(), out() or inout()");
  return Argument::value(&value, sizeof(T), value_type_of<T>());
}

/// Sorts what follows the range in a launch into the group size, the wait list and the kernel's arguments.
template <class... Items>
class Call {
  static_assert((0 + ... + std::is_same_v<Items, Group>) <= 1, "a launch takes one Group");
  static_assert((0 + ... + std::is_same_v<Items, WaitList>) <= 1, "a launch takes one WaitList");

 public:
  explicit Call(const Items&... items) { (add(items), ...); }

  [[nodiscard]] const Group& group() const { return group_; }
  [[nodiscard]] const WaitList& after() const { return after_ != nullptr ? *after_ : none_; }
  [[nodiscard]] std::span<const Argument> arguments() const { return {arguments_.data(), count_}; }

 private:
  void add(const Group& group) { group_ = group; }
  void add(const WaitList& after) { after_ = &after; }
  template <class T>
  void add(const T& item) {
    arguments_[count_++] = to_argument(item);
  }

  std::array<Argument, sizeof...(Items)> arguments_;
  size_t count_ = 0;
  Group group_;
  const WaitList* after_ = nullptr;
  WaitList none_;
};

}  // namespace detail

}  // namespace sclpp
