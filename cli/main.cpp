#include <fmt/core.h>

#include <csignal>
#include <cstdlib>

#include "commands.hpp"
#include "job.hpp"

namespace {

using namespace sclpp::cli;

void add_commands(Command program) {
  add_devices(program);
  add_info(program);
  add_blur(program);
  add_nuclei(program);
  const Command table = program.family("table", "Classify the rows of tables");
  add_table_training(table);
  add_table_classify(table);
  const Command cube = program.family("cube", "Classify the pixels of hyperspectral cubes");
  add_cube_stages(cube);
  add_cube_training(cube);
  add_cube_labelling(cube);
  const Command volume = program.family("volume", "Label the voxels of CT and MRI scans");
  add_volume_training(volume);
  add_volume_labelling(volume);
  add_volume_phantom(volume);
  add_score(program);
  add_bench(program);
}

}  // namespace

int main(int count, char** words) {  // NOLINT(bugprone-exception-escape): only if an error cannot be printed
  const auto complain = [&](std::string_view message, std::string_view advice, int status) {
    fmt::print(stderr, "sclpp: {}\n{}", message, advice);
    if (std::find(words, words + count, std::string_view("--json")) != words + count)
      print_json({{"error", message}});
    return status;
  };
  // A write past the limit on a file's size then fails like any other.
  std::signal(SIGXFSZ, SIG_IGN);
  // A job has one stream of kernels, and CUDA takes 0.07 s to open the eight queues that it would otherwise.
  setenv("CUDA_DEVICE_MAX_CONNECTIONS", "1", 0);
  try {
    run_program(count, words, add_commands);
    return std::fflush(stdout) == 0 ? 0 : complain("cannot write to standard output", "", 1);
  } catch (const UsageError& error) {
    return complain(error.what(), "Run with --help for the options.\n", 2);
  } catch (const ReportedFailure& error) {
    fmt::print(stderr, "sclpp: {}\n", error.what());
    return 1;
  } catch (const std::bad_alloc&) {
    return complain("not enough memory", "", 1);
  } catch (const std::exception& error) {
    return complain(error.what(), "", 1);
  }
}
