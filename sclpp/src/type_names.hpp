#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sclpp/program.hpp"
#include "sclpp/value_type.hpp"

namespace sclpp::detail {

/// A driver's name for a parameter's type, without qualifiers and star, and with "uint" for "unsigned int".
std::string plain_type_name(std::string_view reported);

/// The type with this plain name, if OpenCL C has it built in.
std::optional<ValueType> builtin_type(std::string_view name);

/// What the typedefs and structs with these names are in `source`. Drivers report only the name, so this
/// builds and runs a kernel that looks. Where the compiler cannot tell, the types are `any`.
std::vector<ValueType> probe_types(const Context& context, const std::string& source, ProgramOptions options,
                                   const std::vector<std::string>& names);

}  // namespace sclpp::detail
