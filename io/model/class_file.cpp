#include "sclpp/io/class_file.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cmath>
#include <cstring>
#include <fstream>
#include <nlohmann/json.hpp>
#include <set>

#include "bytes/text.hpp"
#include "sclpp/error.hpp"

namespace sclpp::io {
namespace {

using nlohmann::json;

/// Refuses a repeated key, of which the parser would keep only the last, and nesting too deep to print.
json parse(std::istream& text) {
  std::vector<std::set<std::string>> open_objects;
  const auto check = [&](int depth, json::parse_event_t event, const json& item) {
    if (depth > 32) fail("the lists and objects are nested too deeply");
    if (event == json::parse_event_t::object_start) open_objects.emplace_back();
    if (event == json::parse_event_t::object_end) open_objects.pop_back();
    if (event == json::parse_event_t::key && !open_objects.back().insert(item).second)
      fail("the key {} appears twice in one object", item.dump());
    return true;
  };
  return json::parse(text, check, true, true);
}

/// Calls `read(entry, number)` for each entry of the list `key`, and puts the file and the entry in any
/// error.
template <class Read>
void read_entries(const std::filesystem::path& path, const char* key, const std::set<std::string>& known,
                  Read read) {
  std::ifstream file(path);
  if (!file) fail("{}: {}", path.string(), std::strerror(errno));
  std::string place = path.string();
  try {
    const json root = parse(file);
    const json& entries = root.is_object() && root.contains(key) ? root[key] : root;
    if (!entries.is_array() || entries.empty()) fail("a list named \"{}\" is needed", key);
    for (std::size_t index = 0; index < entries.size(); ++index) {
      place = fmt::format("{}, entry {}", path.string(), index + 1);
      if (!entries[index].is_object()) fail("an object is needed, not {}", entries[index].dump());
      for (const auto& item : entries[index].items()) {
        if (!known.contains(item.key()))
          fail("\"{}\" is unknown; the keys are {}", item.key(), fmt::join(known, ", "));
      }
      read(entries[index], index + 1);
    }
  } catch (const json::exception& error) {
    fail("{}: {}", place, std::strchr(error.what(), ' ') + 1);
  } catch (const std::runtime_error& error) {
    fail("{}: {}", place, error.what());
  }
}

std::int64_t whole_number(const json& value, const char* what) {
  if (!value.is_number() || std::abs(value.get<double>()) >= 0x1p63 ||
      value != json(value.get<std::int64_t>())) {
    fail("{} must be a whole number, not {}", what, value.dump());
  }
  return value.get<std::int64_t>();
}

double number(const json& entry, const char* key, double otherwise) {
  if (!entry.contains(key)) return otherwise;
  if (!entry[key].is_number()) fail("\"{}\" must be a number, not {}", key, entry[key].dump());
  return entry[key];
}

Colour to_colour(const json& value) {
  const auto is_byte = [](const json& part) {
    return part.is_number() && part >= 0 && part <= 255 && part == part.get<int>();
  };
  if (value.is_array() && value.size() == 3 && std::all_of(value.begin(), value.end(), is_byte)) {
    return {value[0], value[1], value[2]};
  }
  const std::optional<Colour> colour = from_hex(value.is_string() ? value.get<std::string>() : "");
  if (!colour) fail("a colour is \"#rrggbb\" or three whole numbers from 0 to 255, not {}", value.dump());
  return *colour;
}

void read_looks(const json& entry, ClassInfo& info) {
  if (entry.contains("name")) {
    info.name = entry["name"].is_string() ? trim(entry["name"].get_ref<const std::string&>()) : "";
    if (info.name.empty()) fail("\"name\" must be text, not {}", entry["name"].dump());
  }
  for (const char* key : {"color", "colour"}) {
    if (entry.contains(key)) info.colour = to_colour(entry[key]);
  }
}

}  // namespace

void read_class_names(const std::filesystem::path& path, std::span<ClassInfo> classes) {
  std::set<std::int64_t> seen;
  std::set<std::string> names;
  read_entries(path, "classes", {"id", "name", "colour", "color"}, [&](const json& entry, std::size_t) {
    ClassInfo unused{whole_number(entry.at("id"), "\"id\""), {}, {}};
    if (!seen.insert(unused.id).second) fail("id {} appears twice", unused.id);
    const auto found = std::ranges::find(classes, unused.id, &ClassInfo::id);
    read_looks(entry, found != classes.end() ? *found : unused);
    if (found != classes.end() && !names.insert(found->name).second)
      fail("the name '{}' appears twice", found->name);
  });
}

Selection read_class_map(const std::filesystem::path& path, std::span<const ClassInfo> classes) {
  Selection selection;
  const std::set<std::string> keys{"classes", "id", "name", "colour", "color", "opacity", "importance"};
  read_entries(path, "groups", keys, [&](const json& entry, std::size_t position) {
    ClassGroup& group = selection.emplace_back();
    std::vector<std::string> names;
    const json& members = entry.at("classes");
    if (members.is_object() || members.empty())
      fail("\"classes\" must list ids or names, not {}", members.dump());
    for (const json& member : members) {
      const ClassInfo& info =
          find_class(classes, member.is_string() ? std::string(trim(member.get<std::string>()))
                                                 : std::to_string(whole_number(member, "a class")));
      if (group.classes.empty()) group.label.colour = info.colour;
      group.classes.push_back(info.id);
      names.push_back(info.name);
    }
    group.label.id = whole_number(entry.value("id", json(position)), "\"id\"");
    group.label.name = fmt::to_string(fmt::join(names, " + "));
    read_looks(entry, group.label);
    group.opacity = number(entry, "opacity", group.opacity);
    group.importance = number(entry, "importance", group.importance);
  });
  return selection;
}

std::string to_hex(Colour colour) {
  return fmt::format("#{:02x}{:02x}{:02x}", colour.red, colour.green, colour.blue);
}

std::optional<Colour> from_hex(std::string_view text) {
  unsigned rgb = 0;
  const char* end = text.data() + text.size();
  if (text.size() != 7 || text[0] != '#' || std::from_chars(&text[1], end, rgb, 16).ptr != end) return {};
  return Colour{static_cast<std::uint8_t>(rgb >> 16), static_cast<std::uint8_t>(rgb >> 8),
                static_cast<std::uint8_t>(rgb)};
}

}  // namespace sclpp::io
