#include "command.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <charconv>
#include <filesystem>
#include <optional>

#include "examples.hpp"

namespace sclpp::cli {
namespace {

/// What an option's target holds, one or many.
template <class T>
struct Element {
  using Type = T;
};
template <class T>
struct Element<std::optional<T>> : Element<T> {};
template <class T>
struct Element<std::vector<T>> : Element<T> {};

/// CLI11 would read 010 as octal, and wrap -1 round to a huge size.
template <class T>
std::string to_decimal(std::string& text) {
  T value{};
  const auto result = std::from_chars(text.data(), text.data() + text.size(), value);
  if (result.ec != std::errc{} || result.ptr != text.data() + text.size()) {
    return fmt::format("'{}' is not a whole number{}", text, std::is_signed_v<T> ? "" : " from 0 up");
  }
  text = std::to_string(value);
  return {};
}

void add_examples(CLI::App& app, const std::string& name) {
  std::vector<std::string_view> own;
  std::ranges::copy_if(examples, std::back_inserter(own), [&](auto line) { return line.starts_with(name); });
  app.footer(fmt::format("Example{}:\n  {}", own.size() > 1 ? "s" : "", fmt::join(own, "\n  ")));
  for (CLI::App* command : app.get_subcommands({})) add_examples(*command, name + ' ' + command->get_name());
}

}  // namespace

Option& Option::required() {
  option_->required();
  return *this;
}

Option& Option::within(double low, double high) {
  option_->check([low, high](const std::string& text) -> std::string {
    double value = 0;
    if (CLI::detail::lexical_cast(text, value) && value >= low && value <= high) return {};
    return fmt::format("'{}' is not a number from {} to {}", text, low, high);
  });
  return *this;
}

Option& Option::not_empty() {
  option_->check([](const std::string& text) { return text.empty() ? "it is empty" : ""; });
  return *this;
}

Option& Option::list() {
  option_->delimiter(',')->allow_extra_args(false);
  return *this;
}

Option& Option::repeated() {
  option_->allow_extra_args(false);
  return *this;
}

Option& Option::values(int least, int most) {
  option_->expected(least, most);
  return *this;
}

Option& Option::excludes(const Option& other) {
  option_->excludes(other.option_);
  return *this;
}

Option& Option::needs(const Option& other) {
  option_->needs(other.option_);
  return *this;
}

Option& Option::needs(const std::string& what, std::function<bool()> holds) {
  option_->check(
      [what, holds = std::move(holds)](const std::string&) { return holds() ? "" : "needs " + what; });
  return *this;
}

Option& Option::called(const std::string& name) {
  option_->type_name(name);
  return *this;
}

Command Command::family(const std::string& name, const std::string& help) {
  return Command(app_->add_subcommand(name, help)->require_subcommand(1));
}

Command Command::command(const std::string& name, const std::string& help) {
  return Command(app_->add_subcommand(name, help)->require_subcommand(0, 0));
}

template <class T>
Option Command::option(const std::string& name, T& target, const std::string& help) {
  using Value = typename Element<T>::Type;
  CLI::Option* option = nullptr;
  if constexpr (std::is_same_v<T, std::filesystem::path>) {
    option = app_->add_option_function<std::string>(
        name, [&target](const std::string& text) { target = text; }, help);
    Option(option).called("FILE").not_empty();
  } else {
    option = app_->add_option(name, target, help);
  }
  if constexpr (std::is_integral_v<Value>) option->transform(CLI::Validator(to_decimal<Value>, ""));
  if constexpr (std::is_arithmetic_v<T>) {
    if (target != 0) option->capture_default_str();
  }
  return Option(option);
}

template Option Command::option(const std::string&, double&, const std::string&);
template Option Command::option(const std::string&, std::size_t&, const std::string&);
template Option Command::option(const std::string&, std::string&, const std::string&);
template Option Command::option(const std::string&, std::filesystem::path&, const std::string&);
template Option Command::option(const std::string&, std::optional<double>&, const std::string&);
template Option Command::option(const std::string&, std::optional<std::size_t>&, const std::string&);
template Option Command::option(const std::string&, std::optional<std::int64_t>&, const std::string&);
template Option Command::option(const std::string&, std::vector<std::string>&, const std::string&);

Option Command::flag(const std::string& name, bool& target, const std::string& help) {
  return Option(app_->add_flag(name, target, help));
}

Option Command::cleared_by(const std::string& name, bool& target, const std::string& help) {
  return Option(app_->add_flag_callback(
      name, [&target] { target = false; }, help));
}

Option Command::parsed(const std::string& name, const std::function<void(const std::string&)>& parse,
                       const std::string& help) {
  const auto parse_named = [name, parse](const std::string& text) {
    try {
      parse(text);
    } catch (const UsageError& error) {
      throw CLI::ValidationError(name, error.what());
    }
  };
  return Option(app_->add_option_function<std::string>(name, parse_named, help));
}

Option Command::choose(const std::string& name, std::span<const std::string_view> names,
                       const std::function<void(std::size_t)>& set, const std::string& help) {
  const auto parse = [names, set](const std::string& text) {
    const auto found = std::ranges::find(names, CLI::detail::to_lower(text));
    if (found == names.end())
      throw UsageError(fmt::format("'{}' is not one of {}", text, fmt::join(names, ", ")));
    set(found - names.begin());
  };
  return parsed(name, parse, help).called(fmt::to_string(fmt::join(names, "|")));
}

void Command::on_run(std::function<void()> run) {
  app_->callback(std::move(run));
}

void run_program(int count, const char* const* words, const std::function<void(Command)>& add_commands) {
  CLI::App app("Image and classifier algorithms that give the same answer on OpenMP, OpenCL and CUDA.",
               "sclpp");
  app.set_version_flag("--version", "sclpp " SCLPP_VERSION);
  app.require_subcommand(1);
  add_commands(Command(&app));
  add_examples(app, "sclpp");
  try {
    app.parse(count, words);
  } catch (const CLI::Success& request) {
    app.exit(request);
  } catch (const CLI::ParseError& error) {
    // An unknown word is the likelier cause of whatever else went wrong.
    const std::vector<std::string> unknown = app.remaining(true);
    if (!unknown.empty()) throw UsageError(fmt::format("'{}' is not understood", unknown.front()));
    CLI::App* last = &app;
    while (!last->get_subcommands().empty()) last = last->get_subcommands().front();
    std::vector<std::string> commands;
    for (const CLI::App* command : last->get_subcommands({})) commands.push_back(command->get_name());
    throw UsageError(commands.empty()
                         ? error.what()
                         : fmt::format("give one of the commands {}", fmt::join(commands, ", ")));
  }
}

}  // namespace sclpp::cli
