#include "sclpp/io/slide_database.hpp"

#include "nuclei/sqlite.hpp"
#include "nuclei/writers.hpp"
#include "sclpp/io/output_file.hpp"

namespace sclpp::io {
namespace {

using sqlite::Statement;

/// "sclp" in ASCII.
constexpr std::int64_t application_id = 0x73636C70;
constexpr int longest_wait_ms = 3'600'000;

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

std::string nucleus_insertion() {
  std::string columns = "slide_id, id";
  std::string values = "?, ?";
  for (const Measure& measure : measures) {
    columns.append(", ").append(measure.name);
    values += ", ?";
  }
  return fmt::format("INSERT INTO nuclei ({}) VALUES ({})", columns, values);
}

class RowWriter final : public NucleusWriter {
 public:
  RowWriter(std::shared_ptr<sqlite3> connection, const SlideSummary& summary)
      : connection_(std::move(connection)),
        transaction_(connection_.get()),
        insertion_(connection_.get(), nucleus_insertion()) {
    sqlite3* database = connection_.get();
    // A slide that is done again keeps its id.
    slide_ = Statement(database,
                       "SELECT coalesce((SELECT id FROM slides WHERE path = ? AND name = ?), max(id) + 1, 1) "
                       "FROM slides")
                 .with(summary.slide, summary.name)
                 .run();
    Statement(database, "DELETE FROM slides WHERE id = ?").with(slide_).run();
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
      insertion_.with(slide_, std::int64_t{nucleus.id});
      for (const Measure& measure : measures) {
        const std::optional<double> value = measure.of(nucleus);
        insertion_.with(value ? rounded(*value, measure.decimals) : value);
      }
      insertion_.run();
      ++count_;
    }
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

SlideDatabase::SlideDatabase(const std::filesystem::path& path) {
  check_output(path);
  sqlite3* database = nullptr;
  // An absolute path is never taken for :memory: or a URI.
  const int status =
      sqlite3_open_v2(std::filesystem::absolute(path).c_str(), &database,
                      SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, nullptr);
  connection_.reset(database, sqlite3_close_v2);
  if (status != SQLITE_OK) fail("{}: {}", path.string(), sqlite3_errstr(status));
  sqlite3_busy_timeout(database, longest_wait_ms);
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
  return std::make_unique<RowWriter>(connection_, summary);
}

}  // namespace sclpp::io
