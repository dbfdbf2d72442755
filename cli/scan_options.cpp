#include "scan_options.hpp"

#include "sclpp/io/cube_file.hpp"
#include "sclpp/io/mat_file.hpp"
#include "sclpp/io/volume_file.hpp"

namespace sclpp::cli {
namespace {

std::vector<io::ScanEntry> read_list(const Path& path) {
  const io::ScanList list = io::read_scan_list(path);
  for (const std::string& column : list.ignored_columns)
    fmt::print(stderr, "sclpp: {}: the column \"{}\" is ignored\n", path.string(), column);
  return list.entries;
}

}  // namespace

void ScanOptions::add_options(Command& command, const std::string& data_help, const std::string& list_help) {
  Option data = command.option("DATA", data_, data_help);
  command.option("LABELS", labels_, "Its labels, on the same grid");
  command.option("--list", list_, list_help).excludes(data);
}

std::vector<io::ScanEntry> ScanOptions::entries() const {
  if (!list_.empty()) return read_list(list_);
  if (labels_.empty()) throw UsageError("give DATA and LABELS, or --list");
  return {{data_, labels_, {}, {}, {}}};
}

void ScanProtocol::add_options(Command& command) {
  static constexpr std::array<std::string_view, 2> columns{"group", "data"};
  protocol_.add_options(command, "Score on other scans: DATA LABELS, or a CSV list",
                        command.choice<Grouping>(
                            "--group", grouping_, columns,
                            "Leave out each value of this column of the list; the default if it has groups"));
}

Protocol ScanProtocol::plan(std::vector<io::ScanEntry>& list, Protocol::Scheme otherwise) const {
  using Scheme = Protocol::Scheme;
  const bool has_groups =
      std::ranges::any_of(list, [](const io::ScanEntry& entry) { return !entry.group.empty(); });
  Protocol protocol = protocol_.protocol(grouping_ || has_groups ? Scheme::groups : otherwise);
  if (protocol.scheme == Scheme::test_set) {
    const std::vector<std::string>& test = protocol_.test();
    protocol.first_test = list.size();
    if (test.size() == 2) {
      list.push_back({test[0], test[1], {}, {}, {}});
    } else if (io::has_volume_header(test[0]) || io::is_envi_file(test[0]) || io::is_mat_file(test[0])) {
      throw UsageError("--test takes a scan and its labels, or a CSV list");
    } else {
      std::ranges::copy(read_list(test[0]), std::back_inserter(list));
    }
    // To name the only training scan after --test is plainly to ask for the training accuracy.
    if (const std::span all(list); all.size() > 2 || test.size() == 1)
      io::check_apart(all.first(protocol.first_test), all.subspan(protocol.first_test));
  } else if (protocol.scheme == Scheme::groups) {
    for (const io::ScanEntry& entry : list) {
      protocol.groups.push_back(grouping_ == Grouping::data ? entry.data.string() : entry.group);
      if (protocol.groups.back().empty()) fail("{} has no group", entry.data.string());
    }
  }
  return protocol;
}

}  // namespace sclpp::cli
