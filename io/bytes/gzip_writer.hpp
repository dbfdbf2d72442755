#pragma once

#include <string_view>

#include "bytes/payload.hpp"
#include "sclpp/io/output_file.hpp"

namespace sclpp::io {

/// Appends a short `prefix` and then `payload` as a single gzip member, since some readers stop after the
/// first. Pieces are compressed independently and in parallel, so the bytes do not depend on `threads`.
void write_gzip(OutputFile& file, std::string_view prefix, const Payload& payload, int threads);

}  // namespace sclpp::io
