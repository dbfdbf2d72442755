#include "table/column_plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "bytes/text.hpp"
#include "sclpp/parallel.hpp"
#include "table/spelling.hpp"

namespace sclpp::io {
namespace {

using Purpose = TableReadOptions::Purpose;

constexpr std::size_t most_columns = std::size_t{1} << 22;
/// One bin of a histogram each.
constexpr std::size_t most_unasked_categories = 255;
/// Up to this many values may all differ by chance.
constexpr std::size_t few_values = 8;
constexpr std::size_t block_rows = 1024;

std::string list_some(std::span<const std::string> names) {
  constexpr std::size_t most = 12;
  return fmt::format("{}{}", fmt::join(names.first(std::min(most, names.size())), ", "),
                     names.size() > most ? ", ..." : "");
}

bool mostly_differ(const TextColumn& column) {
  const std::size_t cells = column.indices.size() - std::ranges::count(column.indices, TextColumn::missing);
  return column.texts.size() > few_values && 2 * column.texts.size() > cells;
}

bool looks_measured(const TextColumn& column) {
  const auto is_fraction = [](const std::string& text) {
    const double number = to_any_number(text).value_or(0);
    return number != std::trunc(number);
  };
  return mostly_differ(column) ||
         static_cast<std::size_t>(std::ranges::count_if(column.texts, is_fraction)) > few_values;
}

bool is_named_as_id(const std::string& name) {
  const std::string lower = lower_case(name);
  const std::vector<std::string_view> words = split(lower, " _.-");
  return lower == "index" || (!words.empty() && words.back() == "id") || name.ends_with("Id") ||
         (name.ends_with("ID") && name.size() > 2 && lower[name.size() - 3] == name[name.size() - 3]);
}

bool holds_serial_numbers(const Samples& samples, std::size_t feature) {
  std::vector<float> values;
  for (std::size_t row = 0; row < samples.rows; ++row) {
    values.push_back(samples.row(row)[feature]);
    if (values.back() != std::trunc(values.back())) return false;
  }
  std::ranges::sort(values);
  const std::size_t distinct = std::unique(values.begin(), values.end()) - values.begin();
  return distinct > few_values && 2 * distinct > samples.rows;
}

std::optional<std::size_t> only_in_another_case(const std::vector<std::string>& names,
                                                const std::string& name) {
  const auto is_alike = [key = name_key(name)](const std::string& other) { return name_key(other) == key; };
  if (std::ranges::count_if(names, is_alike) != 1) return {};
  return std::ranges::find_if(names, is_alike) - names.begin();
}

/// Gives a column or a category the name that training had for it, if the two differ only in spelling and
/// nothing else is alike.
void respell(std::vector<std::string>& names, const std::vector<std::string>& trained) {
  struct Spellings {
    std::vector<std::string*> here;
    std::vector<const std::string*> in_training;
  };
  if (names == trained) return;
  std::unordered_map<std::string, Spellings> alike;
  for (std::string& name : names) alike[name_key(name)].here.push_back(&name);
  for (const std::string& name : trained) alike[name_key(name)].in_training.push_back(&name);
  for (const auto& [key, spellings] : alike) {
    if (spellings.here.size() == 1 && spellings.in_training.size() == 1)
      *spellings.here[0] = *spellings.in_training[0];
  }
}

}  // namespace

void check_column_count(std::size_t count) {
  if (count > most_columns) fail("{} columns are past the limit of {}", count, most_columns);
}

SourceColumns numbered_columns(std::size_t count, std::size_t first) {
  check_column_count(count);
  SourceColumns source;
  for (std::size_t index = 0; index < count; ++index) source.names.push_back(std::to_string(first + index));
  return source;
}

ColumnPlan::ColumnPlan(SourceColumns source, const TableReadOptions& options, bool labels, bool features)
    : source_(std::move(source)), options_(options), uses_(source_.names.size()) {
  check_column_count(uses_.size());
  schema_.layout.missing = options.missing || !options.like ? options.missing : options.like->layout.missing;
  missing_ = MissingWords(schema_.layout.missing);
  if (options.like != nullptr && options.like->named && source_.named)
    respell(source_.names, options.like->layout.header);
  if (labels && !options.label.empty()) label_ = find(options.label);
  if (!options.group.empty()) group_ = find(options.group);
  if (label_ && label_ == group_) fail("{} cannot be both the label and the group", title(*label_));
  for (const std::string& reference : options.keep) kept_.push_back(find(reference));

  if (options.like != nullptr) {
    follow(*options.like, labels);
  } else if (features) {
    choose_features(labels);
  } else if (!label_) {
    label_ = uses_.size() - 1;
  }
  if (!features) schema_.named = source_.named;
  schema_.validate();
  words_.resize(sources_.size());
  for (std::size_t feature = 0; feature < sources_.size(); ++feature) {
    Use& use = uses_[sources_[feature]];
    use.text = schema_.columns[feature].categories.has_value();
    if (!use.text) use.feature = feature;
  }
  if (label_) uses_[*label_].text = true;
  if (group_) uses_[*group_].text = true;
  for (const std::size_t column : kept_) uses_[column].kept = true;
}

std::string ColumnPlan::title(std::size_t column) const {
  if (source_.indexed) return "index " + name(column);
  if (!source_.named || name(column).empty()) return fmt::format("column {}", column + 1);
  return fmt::format("column {} ({})", column + 1, quote(name(column)));
}

std::size_t ColumnPlan::find(const std::string& reference) const {
  const auto& names = source_.names;
  const auto count = std::ranges::count(names, reference);
  if (count > 1) fail("the column {} appears twice", quote(reference));
  if (count == 1) return std::ranges::find(names, reference) - names.begin();
  if (const auto column = only_in_another_case(names, reference)) return *column;
  std::size_t position = 0;
  const char* end = reference.data() + reference.size();
  if (source_.indexed || std::from_chars(reference.data(), end, position).ptr != end || position == 0 ||
      position > names.size()) {
    fail("there is no column {}; the columns are {}", quote(reference), list_some(names));
  }
  return position - 1;
}

std::vector<std::size_t> ColumnPlan::columns_but(const std::vector<std::size_t>& others) const {
  std::vector<std::size_t> columns;
  for (std::size_t column = 0; column < uses_.size(); ++column) {
    if (!name(column).empty() && std::ranges::find(others, column) == others.end()) columns.push_back(column);
  }
  return columns;
}

void ColumnPlan::choose_features(bool labels) {
  std::vector<std::size_t> others;
  for (const std::string& reference : options_.ignore) others.push_back(find(reference));
  if (group_) others.push_back(*group_);
  if (label_) others.push_back(*label_);
  sources_ = columns_but(others);
  if (labels && !label_ && !sources_.empty()) {
    label_ = sources_.back();
    sources_.pop_back();
  }
  if (sources_.empty()) {
    fail("no column is left to be a feature{}",
         uses_.size() == 1 ? "; separate columns by commas, semicolons or tabs" : "");
  }

  std::vector<bool> categorical(uses_.size());
  for (const std::string& reference : options_.categorical) categorical[find(reference)] = true;
  for (const std::size_t column : sources_) {
    schema_.columns.push_back({name(column)});
    if (categorical[column]) schema_.columns.back().categories.emplace();
  }
  schema_.named = source_.named;
  for (const std::size_t column : columns_but({})) schema_.layout.header.push_back(name(column));
  if (label_) schema_.layout.label = name(*label_);
  if (label_ && std::ranges::count(source_.names, name(*label_)) > 1)
    fail("the column {} appears twice", quote(name(*label_)));
}

void ColumnPlan::follow(const Schema& schema, bool labels) {
  schema_.columns = schema.columns;
  schema_.named = schema.named;
  const TableLayout& layout = schema.layout;
  std::vector<std::size_t> columns = columns_but({});
  const bool by_name = source_.named && schema.named;
  const bool wants_label_column = labels && !label_;
  if (by_name || (columns.size() == layout.header.size() && !(wants_label_column && layout.label.empty()))) {
    constexpr std::size_t twice = SIZE_MAX;
    std::unordered_map<std::string_view, std::size_t> places;
    for (std::size_t index = 0; index < columns.size(); ++index) {
      const auto entry =
          places.emplace(by_name ? name(columns[index]) : layout.header[index], columns[index]);
      if (!entry.second) entry.first->second = twice;
    }
    const auto place_of = [&](const std::string& wanted) {
      const auto found = places.find(wanted);
      if (found == places.end()) fail("the table lacks the column {}, which training had", quote(wanted));
      if (found->second == twice) fail("the column {} appears twice", quote(wanted));
      return found->second;
    };
    for (const Column& column : schema.columns) sources_.push_back(place_of(column.name));
    if (wants_label_column) label_ = layout.label.empty() ? columns.back() : place_of(layout.label);
  } else {
    if (wants_label_column && !columns.empty()) label_ = columns.back();
    std::vector<std::size_t> others =
        columns.size() == schema.columns.size() ? std::vector<std::size_t>() : kept_;
    for (const std::string& reference : options_.ignore) others.push_back(find(reference));
    if (label_) others.push_back(*label_);
    sources_ = columns_but(others);
    if (sources_.size() != schema.columns.size()) {
      fail("the table has {} features, but training had {}; without names on both sides, they go by position",
           sources_.size(), schema.columns.size());
    }
  }
  if (label_ && std::ranges::find(sources_, *label_) != sources_.end())
    fail("{} is a feature, so it cannot hold the labels", title(*label_));
}

void ColumnPlan::accept_words(std::size_t column, TextColumn words) {
  if (options_.purpose != Purpose::describe) {
    const std::string advice = fmt::format("give --categorical {0} or --ignore {0}", quote(name(column)));
    if (2 * std::ranges::count_if(words.texts, starts_as_number) > std::ssize(words.texts)) {
      fail("{} holds text such as {}; save it as plain numbers, or {}", title(column),
           quote(*std::ranges::find_if(words.texts, starts_as_number)), advice);
    }
    if (words.texts.size() > most_unasked_categories || mostly_differ(words)) {
      fail("{} holds {} different texts in {} rows, so it looks like ids or notes; {}", title(column),
           words.texts.size(), words.indices.size(), advice);
    }
  }
  words_.at(uses_[column].feature.value()) = std::move(words);
}

/// An id gives away the class if the rows are sorted by it, and the last column may not be the label at all.
void ColumnPlan::check_roles(const Table& table) const {
  if (options_.like != nullptr || options_.purpose == Purpose::describe) return;
  if (label_ && table.labels &&
      (table.labels->texts.size() > most_classes ||
       (options_.label.empty() && looks_measured(*table.labels)))) {
    fail("{} holds {} different values in {} rows, too many for classes; choose the labels with --label",
         title(*label_), table.labels->texts.size(), table.samples.rows);
  }
  for (std::size_t feature = 0; feature < sources_.size(); ++feature) {
    const Column& column = table.schema.columns[feature];
    if (!column.categories && is_named_as_id(column.name) && holds_serial_numbers(table.samples, feature)) {
      fail("{} looks like ids; give --ignore {}, or rename it if it is a feature", title(sources_[feature]),
           quote(column.name));
    }
  }
}

TableFile ColumnPlan::assemble(std::size_t rows, const std::shared_ptr<float[]>& values,
                               const std::function<TextColumn(std::size_t column, Spelling)>& text_of) {
  const std::size_t width = features();
  for (const float marker : missing_.numbers()) {
    parallel_blocks(rows, block_rows, options_.threads, [&](std::size_t begin, std::size_t end, int) {
      std::replace(values.get() + begin * width, values.get() + end * width, marker, NAN);
    });
  }
  TableFile file{{}, {{rows, width, values}, schema_}, {}, {}};
  for (std::size_t feature = 0; feature < width; ++feature) {
    Column& column = file.table.schema.columns[feature];
    std::optional<TextColumn>& words = words_[feature];
    if (column.categories) words = text_of(sources_[feature], Spelling::merged);
    if (!words) continue;
    constexpr std::size_t exact_in_a_float = std::size_t{1} << 24;
    if (words->texts.size() > exact_in_a_float) fail("{} has too many categories", title(sources_[feature]));
    for (std::size_t row = 0; row < rows; ++row) {
      const std::uint32_t index = words->indices[row];
      values[row * width + feature] = index == TextColumn::missing ? NAN : static_cast<float>(index);
    }
    // A number keeps its spelling, since 01 is not 1.
    if (options_.like != nullptr && column.categories && std::ranges::none_of(words->texts, is_any_number))
      respell(words->texts, *column.categories);
    column.categories = std::move(words->texts);
  }
  if (label_) file.table.labels = text_of(*label_, Spelling::merged);
  if (group_) file.table.groups = text_of(*group_, Spelling::merged);
  if (group_) check_groups(file.table.groups.value().texts);
  for (const std::size_t column : kept_) file.kept.push_back(text_of(column, Spelling::verbatim));
  check_roles(file.table);
  return file;
}

}  // namespace sclpp::io
