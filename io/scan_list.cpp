#include "sclpp/io/scan_list.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "bytes/quote.hpp"
#include "bytes/text.hpp"
#include "cube/envi_names.hpp"
#include "sclpp/io/csv.hpp"
#include "sclpp/table.hpp"
#include "table/spelling.hpp"

namespace sclpp::io {
namespace {

namespace fs = std::filesystem;

/// An optional column. Under another name it has only `words` and `qualifiers`, as "White reference" does.
struct Role {
  std::string_view name;
  std::string_view words;
  std::string_view qualifiers;
};

constexpr std::string_view reference_words = "reference ref file path cube image frame current";
constexpr std::array<Role, 3> roles{
    {{"group", "group patient subject participant donor", "id name number no code s"},
     {"white", "white", reference_words},
     {"dark", "dark", reference_words}}};

/// Takes `words` out of `name`, and says whether it had any.
bool remove_words(std::string& name, std::string_view words) {
  const std::size_t before = name.size();
  for (const std::string_view word : split(words, " ")) {
    if (const std::size_t at = name.find(word); at != std::string::npos) name.erase(at, word.size());
  }
  return name.size() < before;
}

class Columns {
 public:
  explicit Columns(const CsvRow& header) : header_(header) {
    for (const std::string& field : header.fields) names_.push_back(lower_case(field));
  }

  [[nodiscard]] bool is_header() const { return count("data") > 0 && count("labels") > 0; }

  /// Returns the columns that mean nothing here.
  std::vector<std::string> settle() {
    for (const Role& role : roles) {
      if (count(role.name) == 0) find_under_another_name(role);
    }
    std::vector<std::string> ignored;
    const std::set<std::string_view> known{"data", "labels", "group", "white", "dark"};
    for (const std::string& name : names_) {
      if (known.contains(name) && count(name) > 1) fail("the column {} appears twice", name);
      if (!known.contains(name) && !name.empty()) ignored.push_back(name);
    }
    return ignored;
  }

  [[nodiscard]] ScanEntry entry_of(const CsvRow& row, const fs::path& folder) const {
    const auto field = [&](std::string_view name) {
      const auto found = std::ranges::find(names_, name);
      return found == names_.end() ? "" : row.at(found - names_.begin());
    };
    const auto file = [&](std::string_view name) {
      return field(name).empty() ? fs::path() : folder / field(name);
    };
    for (const std::string_view name : {"data", "labels"}) {
      if (field(name).empty()) fail("the column {} is empty", name);
    }
    return {file("data"), file("labels"), plain_text(field("group")), file("white"), file("dark")};
  }

 private:
  [[nodiscard]] std::size_t count(std::string_view name) const { return std::ranges::count(names_, name); }

  void find_under_another_name(const Role& role) {
    std::vector<std::size_t> alike;
    std::vector<std::size_t> sure;
    for (std::size_t column = 0; column < names_.size(); ++column) {
      std::string rest = names_[column];
      if (!remove_words(rest, role.words)) continue;
      alike.push_back(column);
      remove_words(rest, role.qualifiers);
      if (split(rest, " _-.#").empty()) sure.push_back(column);
    }
    if (sure.size() == 1) {
      names_[sure[0]] = role.name;
    } else if (!alike.empty()) {
      fail("the column {0} may be meant as {1}; name the right column {1}, or add an empty one of that name",
           quote(header_.fields[alike[0]]), role.name);
    }
  }

  const CsvRow& header_;
  std::vector<std::string> names_;
};

/// The same for all paths to a file, and for a header and its data.
fs::path identity_of(fs::path path) {
  try {
    if (has_extension(path, ".hdr")) path = find_envi_data(path, 0);
    return fs::canonical(path);
  } catch (const std::exception&) {
    // Its reader will say what is wrong.
    return path.lexically_normal();
  }
}

}  // namespace

ScanList read_scan_list(const fs::path& path) {
  const std::vector<CsvRow> rows = read_csv(path);
  if (rows.empty()) fail("{}: lists no scans", path.string());
  // Rows above the header are titles or notes.
  const auto header = std::ranges::find_if(rows, [](const CsvRow& row) { return Columns(row).is_header(); });
  ScanList list;
  std::size_t line = rows[0].line;
  try {
    if (header == rows.end()) fail("expected a header with the columns data and labels");
    Columns columns(*header);
    for (auto row = header; row != rows.end(); ++row) {
      line = row->line;
      row->check(header->fields.size());
      if (row == header) {
        list.ignored_columns = columns.settle();
      } else {
        list.entries.push_back(columns.entry_of(*row, path.parent_path()));
      }
    }
    if (list.entries.empty()) fail("lists no scans");

    std::vector<std::string> names;
    for (const ScanEntry& entry : list.entries) names.push_back(entry.group);
    const TextColumn groups = TextColumn::of({}, names);
    line = header->line;
    check_groups(groups.texts);
    std::map<fs::path, const ScanEntry*> firsts;
    std::set<std::pair<fs::path, fs::path>> pairs;
    for (std::size_t index = 0; index < list.entries.size(); ++index) {
      line = header[1 + static_cast<std::ptrdiff_t>(index)].line;
      ScanEntry& entry = list.entries[index];
      entry.group = groups.at(index);
      const ScanEntry& first = *firsts.emplace(identity_of(entry.data), &entry).first->second;
      if (entry.group != first.group) {
        fail("{} is in the groups {} and {}; give it one", entry.data.string(), quote(first.group),
             quote(entry.group));
      }
      if (!pairs.emplace(first.data, identity_of(entry.labels)).second)
        fail("{} is listed twice with the same labels; remove one row", entry.data.string());
      entry.data = first.data;
    }
  } catch (const Error& error) {
    fail("{}:{}: {}", path.string(), line, error.what());
  }
  return list;
}

void check_apart(std::span<const ScanEntry> training, std::span<const ScanEntry> test) {
  std::vector<std::string> names;
  for (const std::span<const ScanEntry> part : {training, test}) {
    for (const ScanEntry& entry : part) names.push_back(entry.group);
  }
  const TextColumn groups = TextColumn::of({}, names);
  check_groups(groups.texts);
  std::set<std::string> trained_groups;
  std::set<std::pair<fs::path, fs::path>> trained_pairs;
  std::size_t index = 0;
  for (const ScanEntry& entry : training) {
    trained_groups.emplace(groups.at(index++));
    trained_pairs.emplace(identity_of(entry.data), identity_of(entry.labels));
  }
  for (const ScanEntry& entry : test) {
    if (const std::string group(groups.at(index++)); !group.empty() && trained_groups.contains(group)) {
      fail("the group {} is both trained on and tested; take it out of one list, or rename it in one",
           quote(group));
    }
    if (trained_pairs.contains({identity_of(entry.data), identity_of(entry.labels)}))
      fail("{} is both trained on and tested, with the same labels", entry.data.string());
  }
}

}  // namespace sclpp::io
