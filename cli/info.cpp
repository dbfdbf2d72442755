#include <fmt/format.h>

#include "commands.hpp"
#include "model_report.hpp"
#include "sclpp/io/model_file.hpp"
#include "sclpp/statistics.hpp"
#include "volume_options.hpp"

namespace sclpp::cli {
namespace {

/// Whole numbers print without a point.
Json number(double value) {
  return value == std::trunc(value) && std::abs(value) < 0x1p63 ? Json(static_cast<std::int64_t>(value))
                                                                : Json(value);
}

class InfoJob final : public Job {
  void add_options(Command& command) override {
    command.option("FILE", file_, "A volume or a model").required();
    reader_.add_options(command);
  }

  Report run() override {
    if (io::is_model_file(file_)) return describe_model(io::read_volume_model(file_));
    const io::ArrayFile array = reader_.array(file_, threads());
    std::size_t count = 1;
    for (const std::size_t side : array.shape) count *= side;
    const Statistics statistics =
        statistics_of(array.values.get(), array.type, count, threads()).scaled(array.slope, array.intercept);

    Report report{{{"format", array.format},
                   {"shape", array.shape},
                   {"type", name_of(array.type)},
                   {"spacing", array.geometry.spacing()},
                   {"min", number(statistics.min)},
                   {"max", number(statistics.max)},
                   {"sum", number(statistics.sum)},
                   {"not_finite", count - statistics.count}},
                  {}};
    std::vector<std::vector<std::string>> rows{
        {"format", array.format},
        {"shape", fmt::to_string(fmt::join(array.shape, " x "))},
        {"type", std::string(name_of(array.type))},
        {"spacing", fmt::format("{:.6g} mm", fmt::join(array.geometry.spacing(), " x "))}};
    for (const char* key : {"min", "max", "sum"}) rows.push_back({key, report.json[key].dump()});
    if (statistics.count < count) rows.push_back({"not finite", std::to_string(count - statistics.count)});
    report.text = format_table(rows, 2);
    return report;
  }

  Path file_;
  VolumeReader reader_;
};

}  // namespace

void add_info(Command program) {
  Job::attach(program.command("info", "Show a file's shape, type, spacing and range"),
              std::make_shared<InfoJob>());
}

}  // namespace sclpp::cli
