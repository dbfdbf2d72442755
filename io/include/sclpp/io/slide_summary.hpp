#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "sclpp/io/output_group.hpp"
#include "sclpp/io/slide_list.hpp"
#include "sclpp/tissue.hpp"

namespace sclpp::io {

/// What NAME.summary.json holds. It claims NAME for a slide, and tells a resumed batch what is done.
struct SlideSummary {
  using Value = std::variant<std::int64_t, double, std::string>;

  /// Absolute, without links.
  std::string slide;
  std::string name;
  /// Changes with the file, the settings and the command.
  std::string fingerprint;
  std::int64_t width = 0;
  std::int64_t height = 0;
  std::int64_t bounds_x = 0;
  std::int64_t bounds_y = 0;
  double mpp = 0;
  /// "file", "user" or "assumed".
  std::string mpp_source{};
  std::map<std::string, Value> parameters{};
  std::int64_t nuclei = 0;
  /// The name of each kind of output's file.
  std::map<std::string, std::string> files{};
  bool complete = false;
  /// Those of slide_measures(), rounded, if the command was tissue.
  std::map<std::string, std::optional<double>> measures{};

  void describe(const SlideDescription& about, const SlideSettings& settings, const NucleusMethod& method);
  void describe(const Tissue& tissue);
};

/// The outputs of a batch of slides.
class OutputFolder {
 public:
  /// Creates the folder, for files of these `kinds` (see nucleus_output_names). No output will replace one of
  /// `inputs`. What another `command` left counts as made with other settings.
  OutputFolder(std::filesystem::path folder, const std::vector<std::filesystem::path>& inputs,
               std::string command, std::vector<std::string> kinds);

  /// Whether an earlier run wrote this file for one of the inputs, so that a wildcard gave it by accident.
  [[nodiscard]] bool is_own_output(const std::filesystem::path& path) const;

  /// A blank summary under the entry's name. That gets -2, -3, ... if another slide has it, in this batch or
  /// from an earlier one, or if an output would replace an input or a file that sclpp did not write. An entry
  /// that repeats an earlier one gets none. Throws Error if the slide is missing.
  std::optional<SlideSummary> claim(const SlideEntry& entry, const NucleiOptions& options);

  /// Deals with an earlier run's files that `summary` does not list. Those of other kinds join it if the
  /// fingerprint is the same. The rest are removed with `outputs`, since their ids would not match.
  void settle_earlier_files(SlideSummary& summary, OutputGroup& outputs) const;

  /// The stored summary, if it is complete, has this fingerprint, and its files of the folder's kinds are
  /// there.
  [[nodiscard]] std::optional<SlideSummary> finished(const SlideSummary& claimed) const;
  /// Stores a summary that is not complete, which claims the name until store() and keeps the earlier run's
  /// files on record.
  void reserve(SlideSummary summary) const;
  void store(const SlideSummary& summary) const;

  /// The folder and NAME.
  [[nodiscard]] std::filesystem::path prefix(const std::string& name) const { return folder_ / name; }

 private:
  [[nodiscard]] std::optional<SlideSummary> load(const std::string& name) const;
  [[nodiscard]] bool is_free(const SlideSummary& wanted) const;

  std::filesystem::path folder_;
  std::string command_;
  std::vector<std::string> kinds_;
  std::set<std::filesystem::path> inputs_;
  std::set<std::filesystem::path> own_outputs_;
  std::set<std::string> names_;
  std::set<std::array<std::string, 3>> entries_;
};

}  // namespace sclpp::io
