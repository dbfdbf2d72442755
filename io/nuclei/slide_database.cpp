#include "sclpp/io/slide_database.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "nuclei/sqlite.hpp"
#include "nuclei/writers.hpp"
#include "sclpp/io/output_file.hpp"

namespace sclpp::io {
namespace {

using sqlite::Statement;

/// "sclp" in ASCII.
constexpr std::int64_t application_id = 0x73636C70;

/// Has SQLite try again every 20 ms, for an hour.
int wait_for_lock(void* on_wait, int tries) {
  constexpr int tries_a_second = 50;
  const auto& tell = *static_cast<const std::function<void()>*>(on_wait);
  if (tries == tries_a_second && tell) tell();
  sqlite3_sleep(1000 / tries_a_second);
  return tries < 3600 * tries_a_second ? 1 : 0;
}

/// Each takes the schema up one version. A table of results hangs on slides, so that it goes with its slide.
constexpr std::array migrations{R"(
CREATE TABLE slides (
  id INTEGER PRIMARY KEY,
  path TEXT NOT NULL,
  name TEXT NOT NULL,
  width INTEGER NOT NULL,
  height INTEGER NOT NULL,
  bounds_x INTEGER NOT NULL,
  bounds_y INTEGER NOT NULL,
  mpp REAL NOT NULL,
  mpp_source TEXT NOT NULL,
  nuclei INTEGER NOT NULL,
  fingerprint TEXT NOT NULL,
  UNIQUE (path, name));
CREATE TABLE parameters (
  slide_id INTEGER NOT NULL REFERENCES slides ON DELETE CASCADE,
  name TEXT NOT NULL,
  value,
  PRIMARY KEY (slide_id, name)) WITHOUT ROWID;
CREATE TABLE nuclei (
  slide_id INTEGER NOT NULL REFERENCES slides ON DELETE CASCADE,
  id INTEGER NOT NULL,
  x REAL NOT NULL,
  y REAL NOT NULL,
  area_um2 REAL NOT NULL,
  perimeter_um REAL NOT NULL,
  major_axis_um REAL NOT NULL,
  minor_axis_um REAL NOT NULL,
  eccentricity REAL,
  haematoxylin_od REAL NOT NULL,
  PRIMARY KEY (slide_id, id)) WITHOUT ROWID;
)",
                                R"(
ALTER TABLE nuclei ADD COLUMN compartment TEXT;
ALTER TABLE nuclei ADD COLUMN gland INTEGER;
CREATE TABLE glands (
  slide_id INTEGER NOT NULL REFERENCES slides ON DELETE CASCADE,
  id INTEGER NOT NULL,
  x REAL NOT NULL,
  y REAL NOT NULL,
  area_um2 REAL NOT NULL,
  perimeter_um REAL NOT NULL,
  diameter_um REAL NOT NULL,
  major_axis_um REAL NOT NULL,
  minor_axis_um REAL NOT NULL,
  circularity REAL NOT NULL,
  lumen_area_um2 REAL NOT NULL,
  wall_thickness_um REAL,
  cells INTEGER NOT NULL,
  neighbour_distance_um REAL,
  cut INTEGER NOT NULL,
  PRIMARY KEY (slide_id, id)) WITHOUT ROWID;
CREATE TABLE tissue (
  slide_id INTEGER PRIMARY KEY REFERENCES slides ON DELETE CASCADE,
  tissue_area_um2 REAL NOT NULL,
  gland_area_um2 REAL NOT NULL,
  surface_area_um2 REAL NOT NULL,
  stroma_area_um2 REAL NOT NULL,
  gland_share REAL,
  surface_share REAL,
  stroma_share REAL,
  lumen_share REAL,
  glands INTEGER NOT NULL,
  glands_per_mm2 REAL,
  mean_gland_area_um2 REAL,
  mean_diameter_um REAL,
  mean_circularity REAL,
  mean_wall_thickness_um REAL,
  mean_cells_per_gland REAL,
  mean_neighbour_distance_um REAL,
  surface_length_um REAL NOT NULL,
  cells INTEGER NOT NULL,
  gland_cells INTEGER NOT NULL,
  surface_cells INTEGER NOT NULL,
  stroma_cells INTEGER NOT NULL,
  surface_cell_ratio REAL,
  cells_per_mm2 REAL,
  gland_cells_per_mm2 REAL,
  surface_cells_per_mm2 REAL,
  stroma_cells_per_mm2 REAL);
)"};

void migrate(sqlite3* database, const std::string& path) {
  sqlite::Transaction transaction(database);
  const std::int64_t version = Statement(database, "PRAGMA user_version").run();
  if (Statement(database, "PRAGMA application_id").run() != application_id &&
      (version != 0 || Statement(database, "SELECT count(*) FROM sqlite_master").run() != 0)) {
    fail("{}: this database is not one of sclpp's", path);
  }
  if (version < 0 || version > SlideDatabase::schema_version) {
    fail("{}: its schema has version {}, and this sclpp knows up to {}", path, version,
         SlideDatabase::schema_version);
  }
  for (std::size_t step = version; step < migrations.size(); ++step) {
    sqlite::execute(database, fmt::format("{} PRAGMA application_id = {}; PRAGMA user_version = {}",
                                          migrations[step], application_id, step + 1)
                                  .c_str());
  }
  transaction.commit();
}

/// Its parameters are those of `first`, and then the measures.
template <class Measures>
std::string insertion_into(std::string_view table, std::string_view first, const Measures& columns) {
  const std::string names = std::string(first) + names_of(columns);
  const std::vector<char> places(std::ranges::count(names, ',') + 1, '?');
  return fmt::format("INSERT INTO {} ({}) VALUES ({})", table, names, fmt::join(places, ","));
}

template <class Measures, class Subject>
void insert(Statement& insertion, const Measures& columns, const Subject& subject) {
  for (const auto& measure : columns) {
    const std::optional<double> value = measure.of(subject);
    insertion.with(value ? rounded(*value, measure.decimals) : value);
  }
  insertion.run();
}

class RowWriter final : public NucleusWriter {
 public:
  RowWriter(std::shared_ptr<sqlite3> connection, const SlideSummary& summary)
      : connection_(std::move(connection)),
        transaction_(connection_.get()),
        insertion_(connection_.get(),
                   insertion_into("nuclei", "slide_id, id, compartment, gland", measures)) {
    sqlite3* database = connection_.get();
    // A slide that is done again keeps its id.
    slide_ = Statement(database,
                       "SELECT coalesce((SELECT id FROM slides WHERE path = ? AND name = ?), max(id) + 1, 1) "
                       "FROM slides")
                 .with(summary.slide, summary.name)
                 .run();
    Statement(database, "DELETE FROM slides WHERE id = ?").with(slide_).run();
    // Most clients turn no foreign keys on, so a slide that a user deleted has left its rows under this id.
    for (const char* table : {"parameters", "nuclei", "glands", "tissue"})
      Statement(database, fmt::format("DELETE FROM {} WHERE slide_id = ?", table)).with(slide_).run();
    Statement(database,
              "INSERT INTO slides (id, path, name, width, height, bounds_x, bounds_y, mpp, mpp_source, "
              "nuclei, fingerprint) "
              "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, 0, ?)")
        .with(slide_, summary.slide, summary.name, summary.width, summary.height, summary.bounds_x,
              summary.bounds_y, summary.mpp, summary.mpp_source, summary.fingerprint)
        .run();
    Statement parameter(database, "INSERT INTO parameters VALUES (?, ?, ?)");
    for (const auto& [name, value] : summary.parameters) parameter.with(slide_, name, value).run();
  }

  void add(const NucleusBand& band) override {
    for (const Nucleus& nucleus : band.nuclei) {
      insertion_.with(slide_, std::int64_t{nucleus.id},
                      nucleus.compartment ? std::optional(name_of(*nucleus.compartment)) : std::nullopt,
                      nucleus.gland != 0 ? std::optional<std::int64_t>(nucleus.gland) : std::nullopt);
      insert(insertion_, measures, nucleus);
      ++count_;
    }
  }

  void add_tissue(const Tissue& tissue) override {
    Statement glands(connection_.get(), insertion_into("glands", "slide_id, id", gland_measures()));
    for (const Gland& gland : tissue.glands)
      insert(glands.with(slide_, std::int64_t{gland.id}), gland_measures(), gland);
    Statement slide(connection_.get(), insertion_into("tissue", "slide_id", slide_measures()));
    insert(slide.with(slide_), slide_measures(), tissue);
  }

  std::filesystem::path commit() override {
    Statement(connection_.get(), "UPDATE slides SET nuclei = ? WHERE id = ?").with(count_, slide_).run();
    transaction_.commit();
    return sqlite3_db_filename(connection_.get(), "main");
  }

 private:
  std::shared_ptr<sqlite3> connection_;
  sqlite::Transaction transaction_;
  Statement insertion_;
  std::int64_t slide_ = 0;
  std::int64_t count_ = 0;
};

}  // namespace

const int SlideDatabase::schema_version = migrations.size();

SlideDatabase::SlideDatabase(const std::filesystem::path& path, std::function<void()> on_wait) {
  check_output(path);
  sqlite3* database = nullptr;
  // An absolute path is never taken for :memory: or a URI.
  const int status =
      sqlite3_open_v2(std::filesystem::absolute(path).c_str(), &database,
                      SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, nullptr);
  const auto tell = std::make_shared<std::function<void()>>(std::move(on_wait));
  connection_.reset(database, [tell](sqlite3* opened) { sqlite3_close_v2(opened); });
  if (status != SQLITE_OK) fail("{}: {}", path.string(), sqlite3_errstr(status));
  sqlite3_busy_handler(database, wait_for_lock, tell.get());
  sqlite::execute(database, "PRAGMA foreign_keys = ON");
  migrate(database, path.string());
}

bool SlideDatabase::holds(const SlideSummary& summary) const {
  return Statement(connection_.get(),
                   "SELECT count(*) FROM slides WHERE path = ? AND name = ? AND fingerprint = ?")
             .with(summary.slide, summary.name, summary.fingerprint)
             .run() != 0;
}

std::unique_ptr<NucleusWriter> SlideDatabase::open_writer(const SlideSummary& summary) const {
  // Clients fail on a whole table for one such row.
  try {
    nlohmann::json(summary.slide + summary.name).dump();
  } catch (const nlohmann::json::type_error&) {
    fail("its path is not UTF-8, which the database needs; rename it");
  }
  return std::make_unique<RowWriter>(connection_, summary);
}

}  // namespace sclpp::io
