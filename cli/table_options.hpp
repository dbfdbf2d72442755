#pragma once

#include "job.hpp"
#include "sclpp/io/table_file.hpp"

namespace sclpp::cli {

/// The options that say how a table's file is written, and which of its columns to ignore.
void add_table_options(Command& command, io::TableReadOptions& options);

/// Adds the table's size, and what its reader passed over.
void add_table(Report& report, const io::TableFile& file);
void add_note(Report& report, const std::string& note);

/// For `info`: every column, whether or not it could be a feature.
Report describe_table(const Path& path, io::TableReadOptions options, int threads);

}  // namespace sclpp::cli
