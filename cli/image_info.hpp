#pragma once

#include "job.hpp"
#include "sclpp/statistics.hpp"

namespace sclpp::cli {

/// Adds min, max and sum to a report's JSON, and returns them as rows of a table.
std::vector<std::vector<std::string>> add_statistics(Json& json, const Statistics& statistics,
                                                     std::size_t count);

Report describe_image(const Path& file, int threads);
/// The statistics, which take every tile to be decoded, are left out if `header_only`.
Report describe_slide(const Path& file, bool header_only, int threads);

}  // namespace sclpp::cli
