#include <fmt/core.h>

#include "commands.hpp"
#include "job.hpp"

namespace sclpp::cli {
namespace {

class DevicesJob final : public Job {
  void add_options(Command& /*command*/) override {}

  Report run() override {
    Report report{{{"devices", Json::array()}, {"unavailable", Json::array()}}, {}};
    std::vector<std::vector<std::string>> rows;
    std::string problems;
    for (const DeviceDescription& device : list_devices()) {
      if (!device.problem.empty()) {
        report.json["unavailable"].push_back(
            {{"id", device.id()}, {"name", device.name}, {"reason", device.problem}});
        problems += fmt::format("not available: {}: {}\n", device.id(), device.problem);
        continue;
      }
      report.json["devices"].push_back({{"id", device.id()},
                                        {"name", device.name},
                                        {"details", device.details},
                                        {"gpu", device.is_gpu},
                                        {"memory", device.memory}});
      rows.push_back(
          {device.id(), device.name, device.details, fmt::format("{:.1f} GiB", device.memory / 0x1p30)});
    }
    report.text = format_table(rows, 3) + problems;
    return report;
  }
};

}  // namespace

void add_devices(Command program) {
  Job::attach(program.command("devices", "List the devices, and say why any API is missing"),
              std::make_shared<DevicesJob>());
}

}  // namespace sclpp::cli
