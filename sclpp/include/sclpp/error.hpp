#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace sclpp {

/// What every sclpp call throws. The message names the cause and can be shown to a user as it is.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Throws an Error with a formatted message.
template <class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> message, Args&&... args) {
  throw Error(fmt::format(message, std::forward<Args>(args)...));
}

}  // namespace sclpp
