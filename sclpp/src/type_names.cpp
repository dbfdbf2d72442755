#include "type_names.hpp"

#include <algorithm>

#include "sclpp/queue.hpp"

namespace sclpp {
namespace {

using Base = ValueType::Base;

struct Scalar {
  std::string_view name;
  Base base;
  std::uint32_t bytes;
};

constexpr std::array<Scalar, 11> scalars{{{"char", Base::i8, 1},
                                          {"uchar", Base::u8, 1},
                                          {"short", Base::i16, 2},
                                          {"ushort", Base::u16, 2},
                                          {"int", Base::i32, 4},
                                          {"uint", Base::u32, 4},
                                          {"long", Base::i64, 8},
                                          {"ulong", Base::u64, 8},
                                          {"half", Base::f16, 2},
                                          {"float", Base::f32, 4},
                                          {"double", Base::f64, 8}}};

struct Width {
  std::string_view suffix;
  std::uint8_t lanes;
};

constexpr std::array<Width, 6> widths{{{"", 1}, {"2", 2}, {"3", 4}, {"4", 4}, {"8", 8}, {"16", 16}}};

std::vector<std::string_view> words_of(std::string_view text) {
  constexpr std::string_view separators = " \t*";
  std::vector<std::string_view> words;
  for (size_t start = text.find_first_not_of(separators); start != std::string_view::npos;) {
    const size_t end = text.find_first_of(separators, start);
    words.push_back(text.substr(start, end - start));
    start = text.find_first_not_of(separators, end);
  }
  return words;
}

bool is_qualifier(std::string_view word) {
  constexpr std::array<std::string_view, 7> qualifiers{"const",      "volatile", "restrict", "__global",
                                                       "__constant", "__local",  "__private"};
  return std::find(qualifiers.begin(), qualifiers.end(), word) != qualifiers.end();
}

/// A macro whose value is the Base of a type, with a macro for each scalar that matches its vectors too.
std::string probe_macros() {
  std::string text = "\n#define SCLPP_IS(T, U) __builtin_types_compatible_p(T, U)\n";
  text += "#define SCLPP_HOLDS(T, U) (SCLPP_IS(T, U)";
  for (const Width& width : std::span(widths).subspan(1))
    text += fmt::format(" | SCLPP_IS(T, U##{})", width.suffix);
  text += R"()
#define SCLPP_HOLDS_half(T) SCLPP_IS(T, half)
#define SCLPP_HOLDS_char(T) (SCLPP_HOLDS(T, char) | SCLPP_IS(T, signed char))
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define SCLPP_HOLDS_double(T) SCLPP_HOLDS(T, double)
#else
#define SCLPP_HOLDS_double(T) 0
#endif
)";
  std::string choice = fmt::format("SCLPP_IS(T, void) ? {} : ", static_cast<int>(Base::any));
  for (const Scalar& scalar : scalars) {
    text += fmt::format("#ifndef SCLPP_HOLDS_{0}\n#define SCLPP_HOLDS_{0}(T) SCLPP_HOLDS(T, {0})\n#endif\n",
                        scalar.name);
    choice += fmt::format("SCLPP_HOLDS_{}(T) ? {} : ", scalar.name, static_cast<int>(scalar.base));
  }
  return text + fmt::format("#define SCLPP_BASE(T) ({}{})\n", choice, static_cast<int>(Base::record));
}

ValueType probed_type(Base base, std::uint32_t bytes) {
  if (base == Base::any) return {};
  for (const Scalar& scalar : scalars) {
    if (scalar.base == base) return {base, static_cast<std::uint8_t>(bytes / scalar.bytes), bytes};
  }
  return {Base::record, 1, bytes};
}

}  // namespace

std::string ValueType::name() const {
  for (const Scalar& scalar : scalars) {
    if (scalar.base == base)
      return lanes == 1 ? std::string(scalar.name) : fmt::format("{}{}", scalar.name, +lanes);
  }
  if (base == Base::record) return fmt::format("{}-byte struct", bytes);
  return base == Base::boolean ? "bool" : "untyped";
}

namespace detail {

std::string plain_type_name(std::string_view reported) {
  std::vector<std::string_view> words = words_of(reported);
  std::erase_if(words, is_qualifier);
  const bool is_unsigned = std::erase(words, "unsigned") != 0;
  std::erase(words, "signed");
  if (words.size() > 1) std::erase(words, "int");
  if (words.empty()) words.emplace_back("int");
  std::string name = is_unsigned ? "u" : "";
  for (const std::string_view word : words) name.append(word).push_back(' ');
  name.pop_back();
  return name;
}

std::optional<ValueType> builtin_type(std::string_view name) {
  if (name == "void") return ValueType{};
  for (const Scalar& scalar : scalars) {
    if (!name.starts_with(scalar.name)) continue;
    for (const Width& width : widths) {
      if (name.substr(scalar.name.size()) == width.suffix) {
        return ValueType{scalar.base, width.lanes, scalar.bytes * width.lanes};
      }
    }
  }
  return std::nullopt;
}

std::vector<ValueType> probe_types(const Context& context, const std::string& source, ProgramOptions options,
                                   const std::vector<std::string>& names) {
  std::string probe = source + probe_macros() + "__kernel void sclpp_probe(__global uint* sclpp_facts) {\n";
  for (const std::string& name : names) {
    probe += fmt::format("  *sclpp_facts++ = SCLPP_BASE({0});\n  *sclpp_facts++ = sizeof({0});\n", name);
  }
  probe += "}\n";
  options.options += " -w";

  std::vector<ValueType> types(names.size());
  std::vector<std::uint32_t> facts(2 * names.size());
  try {
    const Program program(context, probe, options);
    const Buffer<std::uint32_t> buffer(context, facts.size());
    const Queue queue(context);
    queue.enqueue(program["sclpp_probe"], 1, buffer);
    queue.read(buffer, 0, facts.data(), buffer.bytes());
  } catch (const DriverError& error) {
    if (error.status() != CL_BUILD_PROGRAM_FAILURE) throw;
    return types;
  }
  for (size_t i = 0; i < types.size(); ++i)
    types[i] = probed_type(static_cast<Base>(facts[2 * i]), facts[2 * i + 1]);
  return types;
}

}  // namespace detail

}  // namespace sclpp
