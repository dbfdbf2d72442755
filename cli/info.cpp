#include <fmt/format.h>

#include "commands.hpp"
#include "cube_options.hpp"
#include "image_info.hpp"
#include "model_report.hpp"
#include "sclpp/io/image_file.hpp"
#include "sclpp/io/libsvm_model.hpp"
#include "sclpp/io/mat_file.hpp"
#include "sclpp/io/model_file.hpp"
#include "sclpp/io/slide_file.hpp"
#include "sclpp/statistics.hpp"
#include "table_options.hpp"
#include "volume_options.hpp"

namespace sclpp::cli {
namespace {

class InfoJob final : public Job {
  void add_options(Command& command) override {
    command.option("FILE", file_, "An image, a slide, a volume, a cube, a table or a model").required();
    command.flag("--header", header_only_, "Leave out a slide's range, for which all of it is decoded");
    reader_.add_options(command, false);
    add_table_options(command, table_);
  }

  Report run() override {
    if (!reader_.is_raw(file_) && io::is_envi_file(file_)) return describe_cube(file_, threads());
    if (io::is_libsvm_model(file_)) return describe_model(io::read_table_model(file_));
    if (io::is_model_file(file_))
      return std::visit([](const auto& model) { return describe_model(model); }, io::read_any_model(file_));
    if (io::is_multiband_tiff(file_)) return describe_cube(file_, threads());
    if (io::is_slide_file(file_)) return describe_slide(file_, header_only_, threads());
    if (io::is_image_file(file_)) return describe_image(file_, threads());
    if (!reader_.is_raw(file_) && io::is_text_table(file_)) return describe_table(file_, table_, threads());
    const io::ArrayFile array =
        io::is_mat_file(file_) ? io::read_mat_array(file_, table_.variable) : reader_.array(file_, threads());
    std::size_t count = 1;
    for (const std::size_t side : array.shape) count *= side;
    const Statistics statistics =
        statistics_of(array.values.get(), array.type, count, threads()).scaled(array.slope, array.intercept);

    Report report{{{"format", array.format},
                   {"shape", array.shape},
                   {"type", name_of(array.type)},
                   {"spacing", array.geometry.spacing()}},
                  {}};
    std::vector<std::vector<std::string>> rows{
        {"format", array.format},
        {"shape", fmt::to_string(fmt::join(array.shape, " x "))},
        {"type", std::string(name_of(array.type))},
        {"spacing", fmt::format("{:.6g} mm", fmt::join(array.geometry.spacing(), " x "))}};
    if (io::is_mat_file(file_)) {
      report.json.erase("spacing");
      rows.pop_back();
    }
    std::ranges::copy(add_statistics(report.json, statistics, count), std::back_inserter(rows));
    report.text = format_table(rows, 2);
    return report;
  }

  Path file_;
  bool header_only_ = false;
  VolumeReader reader_;
  io::TableReadOptions table_;
};

}  // namespace

void add_info(Command program) {
  Job::attach(program.command("info", "Show a file's shape, type, spacing and range"),
              std::make_shared<InfoJob>());
}

}  // namespace sclpp::cli
