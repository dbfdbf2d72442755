#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "sclpp/context.hpp"
#include "sclpp/range.hpp"

namespace sclpp {

namespace detail {
struct KernelState;
}

/// A kernel's parameter, as its compiler reports it.
struct Parameter {
  /// `opaque` is an image, a sampler or a parameter that the driver does not describe; it is not checked.
  enum class Kind : std::uint8_t { value, global, constant, local, opaque };

  std::string name;
  std::string
      type;  ///< Without qualifiers or the pointer's star: "float4", "struct Ray" or a typedef's name.
  Kind kind = Kind::opaque;
  bool read_only = false;  ///< Whether it points to const or __constant memory.

  /// Such as "__global const float* x".
  [[nodiscard]] std::string declaration() const;

  bool operator==(const Parameter&) const = default;
};

/// A kernel of a Program. Several threads may launch it at once.
class Kernel {
 public:
  /// Outside code that sets arguments on the handle must not overlap a launch through the wrapper.
  [[nodiscard]] cl_kernel handle() const;
  [[nodiscard]] const Context& context() const;
  [[nodiscard]] const std::string& name() const;
  [[nodiscard]] const std::vector<Parameter>& signature() const;

  /// The most items in a work group of this kernel, on a device of its context.
  [[nodiscard]] size_t largest_group(size_t device = 0) const;
  [[nodiscard]] size_t largest_group(const DeviceInfo& device) const;
  /// `wanted`, with axes halved until it obeys the limits of the kernel and the device.
  [[nodiscard]] Group fit(Group wanted, size_t device = 0) const;

 private:
  friend detail::Access;
  explicit Kernel(std::shared_ptr<detail::KernelState> state) : state_(std::move(state)) {}

  std::shared_ptr<detail::KernelState> state_;
};

}  // namespace sclpp
