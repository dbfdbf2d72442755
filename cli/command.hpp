#pragma once

#include <array>
#include <functional>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

namespace CLI {
class App;
class Option;
}  // namespace CLI

namespace sclpp::cli {

/// Bad usage that only shows once the options are looked at together. The exit status is 2.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class Option {
 public:
  explicit Option(CLI::Option* option) : option_(option) {}

  Option& required();
  /// Each number must be from `low` to `high`.
  Option& within(double low, double high);
  /// Refuses an empty text, as from a shell variable that is not set. Every path does.
  Option& not_empty();
  /// Takes a list, separated by commas.
  Option& list();
  /// Takes one value each time it is given.
  Option& repeated();
  Option& values(int least, int most);
  Option& excludes(const Option& other);
  Option& needs(const Option& other);
  /// Refuses the option, saying that it needs `what`, unless `holds`. That may look at the targets of options
  /// which were added earlier.
  Option& needs(const std::string& what, std::function<bool()> holds);
  /// What the help calls the value.
  Option& called(const std::string& name);

 private:
  CLI::Option* option_;
};

/// The part of CLI11 that the commands use. CLI11 itself takes longer to compile than all of them together,
/// so one file includes it.
class Command {
 public:
  explicit Command(CLI::App* app) : app_(app) {}

  /// A command that only holds others.
  Command family(const std::string& name, const std::string& help);
  Command command(const std::string& name, const std::string& help);

  /// A name without dashes is positional. command.cpp lists the types.
  template <class T>
  Option option(const std::string& name, T& target, const std::string& help);
  Option flag(const std::string& name, bool& target, const std::string& help);
  /// A flag that makes `target` false.
  Option cleared_by(const std::string& name, bool& target, const std::string& help);
  Option parsed(const std::string& name, const std::function<void(const std::string&)>& parse,
                const std::string& help);

  /// Sets `target`, an Enum or an optional one, to the enumerator whose index is that of the name given.
  template <class Enum, class Target, std::size_t N>
  Option choice(const std::string& name, Target& target, const std::array<std::string_view, N>& names,
                const std::string& help) {
    return choose(
        name, names, [&target](std::size_t index) { target = static_cast<Enum>(index); }, help);
  }

  void on_run(std::function<void()> run);

 private:
  Option choose(const std::string& name, std::span<const std::string_view> names,
                const std::function<void(std::size_t)>& set, const std::string& help);

  CLI::App* app_;
};

/// Parses and runs. Throws UsageError for bad usage, and whatever the command throws.
void run_program(int count, const char* const* words, const std::function<void(Command)>& add_commands);

}  // namespace sclpp::cli
