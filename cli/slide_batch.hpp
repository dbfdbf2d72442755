#pragma once

#include <future>
#include <optional>

#include "job.hpp"
#include "sclpp/io/slide_database.hpp"

namespace sclpp::cli {

/// One slide of a batch, open and planned.
struct SlideWork {
  const Slide& slide;
  const NucleusMethod& method;
  StartingDevice device;
  /// With the region, the tile size and the progress bar.
  ScanOptions scan;
  /// The folder and NAME.
  Path prefix;
  /// Null without --db. The batch commits it.
  io::NucleusWriter* rows;
  /// Takes the counts and the files.
  io::SlideSummary& summary;
};

/// What the commands on slides share: inputs, settings, names, resuming, and going on after a failure.
class SlideBatchJob : public Job {
 protected:
  void add_options(Command& command) override;

  /// As the user types it.
  [[nodiscard]] virtual std::string command_name() const = 0;
  /// The kinds of file that a finished slide has.
  [[nodiscard]] virtual std::vector<std::string> output_kinds() const = 0;
  virtual void analyse(SlideWork work) const = 0;

 private:
  Report run() final;
  [[nodiscard]] std::vector<io::SlideEntry> list_entries() const;
  void process(const io::SlideEntry& entry, const NucleiOptions& options, io::SlideSummary& summary,
               std::size_t slides_left);
  void start_device(double pixels);

  std::vector<std::string> inputs_;
  Path output_;
  Path list_;
  Path database_path_;
  io::SlideSettings defaults_;
  std::size_t tile_ = 0;
  bool force_ = false;

  std::optional<io::OutputFolder> folder_;
  std::optional<io::SlideDatabase> database_;
  /// It starts on a thread of its own, while the first slide is read.
  std::shared_future<Device> device_;
};

}  // namespace sclpp::cli
