#include "volume/stored_values.hpp"

#include <fmt/printf.h>

#include <algorithm>
#include <cstring>

#include "sclpp/host_memory.hpp"
#include "sclpp/parallel.hpp"

namespace sclpp::io {
namespace {

constexpr std::size_t block_bytes = std::size_t{2} << 20;
constexpr std::size_t most_bytes = std::size_t{1} << 56;
constexpr std::size_t best_deflate_ratio = 1032;

template <class Word, class Swap>
void swap_words(std::span<std::byte> bytes, Swap swap) {
  for (std::size_t offset = 0; offset < bytes.size(); offset += sizeof(Word)) {
    Word word = 0;
    std::memcpy(&word, &bytes[offset], sizeof word);
    word = swap(word);
    std::memcpy(&bytes[offset], &word, sizeof word);
  }
}

/// Catches an absurd header before any memory is asked for.
void check_size(const InputFile& file, std::size_t offset, const Storage& storage, std::size_t bytes) {
  if (storage.compression == Compression::none) {
    file.require(offset + storage.skip, bytes);
  } else if (bytes / best_deflate_ratio > file.size()) {
    fail("cut off: expected {} bytes of values, which {} compressed bytes cannot hold", bytes, file.size());
  }
}

void read_plain(const InputFile& file, std::size_t offset, const Storage& storage,
                std::span<std::byte> values, int threads) {
  const std::size_t start = storage.at_end ? file.size() - values.size() : offset + storage.skip;
  parallel_blocks(values.size(), block_bytes, threads, [&](std::size_t begin, std::size_t end, int) {
    file.read(start + begin, values.subspan(begin, end - begin));
  });
}

void read_compressed(const InputFile& file, std::size_t offset, const Storage& storage,
                     std::span<std::byte> values) {
  std::size_t skip = storage.skip;
  if (storage.at_end) {
    const std::size_t all = Inflater(file, offset, storage.compression).skip(most_bytes);
    skip = all - std::min(all, values.size());
  }
  Inflater inflater(file, offset, storage.compression);
  inflater.skip(skip);
  const std::size_t found = inflater.read(values);
  if (found < values.size()) fail("cut off: expected {} bytes of values, found {}", values.size(), found);
  inflater.finish();
}

/// One number of up to nine places, which is as much as NrrdIO makes room for.
bool is_number_pattern(std::string_view pattern) {
  if (std::ranges::count(pattern, '%') != 1) return false;
  pattern.remove_prefix(pattern.find('%') + 1);
  if (pattern.starts_with('0') || pattern.starts_with('.')) pattern.remove_prefix(1);
  if (pattern.find_first_of("123456789") == 0) pattern.remove_prefix(1);
  return pattern.find_first_of("diu") == 0;
}

}  // namespace

std::string shape_text(std::span<const std::size_t> shape) {
  return fmt::format("{}", fmt::join(shape, "x"));
}

std::size_t byte_count(std::span<const std::size_t> shape, ElementType type) {
  std::size_t bytes = size_of(type);
  for (const std::size_t length : shape) {
    if (length == 0) fail("the shape {} is empty", shape_text(shape));
    if (length > most_bytes / bytes) fail("the shape {} is impossibly large", shape_text(shape));
    bytes *= length;
  }
  return bytes;
}

void swap_bytes(std::span<std::byte> values, ElementType type) {
  const std::size_t size = size_of(type);
  if (size == 2) swap_words<std::uint16_t>(values, [](auto word) { return __builtin_bswap16(word); });
  if (size == 4) swap_words<std::uint32_t>(values, [](auto word) { return __builtin_bswap32(word); });
  if (size == 8) swap_words<std::uint64_t>(values, [](auto word) { return __builtin_bswap64(word); });
}

void read_values(ArrayFile& array, const std::filesystem::path& header, const Storage& storage, int threads) {
  const std::size_t bytes = byte_count(array.shape, array.type);
  const std::size_t parts = storage.parts.size();
  if (parts == 0 || bytes / size_of(array.type) % parts != 0) {
    fail("{} data files cannot share the shape {}", parts, shape_text(array.shape));
  }
  const std::size_t share = bytes / parts;
  const auto for_each_part = [&](auto&& action) {
    parallel_for(parts, threads, [&](std::size_t index, int) {
      const Storage::Part& part = storage.parts[index];
      const auto run = [&] { action(InputFile(part.path), part.offset, index); };
      part.path == header ? run() : naming_file(part.path, run);
    });
  };

  for_each_part(
      [&](const InputFile& file, std::size_t offset, auto) { check_size(file, offset, storage, share); });
  const auto memory = allocate_host_bytes(bytes);
  const std::span values(memory.get(), bytes);
  for_each_part([&](const InputFile& file, std::size_t offset, std::size_t index) {
    if (storage.compression == Compression::none) {
      read_plain(file, offset, storage, values.subspan(index * share, share), parts == 1 ? threads : 1);
    } else {
      read_compressed(file, offset, storage, values.subspan(index * share, share));
    }
  });
  if (storage.big_endian) {
    parallel_blocks(bytes, block_bytes, threads, [&](std::size_t begin, std::size_t end, int) {
      swap_bytes(values.subspan(begin, end - begin), array.type);
    });
  }
  array.values = memory;
  for (const Storage::Part& part : storage.parts) array.data_files.push_back(part.path);
}

std::vector<std::filesystem::path> numbered_files(const std::filesystem::path& folder,
                                                  const std::string& pattern, int first, int last, int step) {
  if (!is_number_pattern(pattern))
    fail("{} is not a pattern for numbered files, such as slice%03d.raw", pattern);
  if (step == 0) fail("the data files {} are numbered in steps of 0", pattern);
  std::vector<std::filesystem::path> paths;
  for (std::int64_t number = first; step > 0 ? number <= last : number >= last; number += step) {
    paths.push_back(folder / fmt::sprintf(pattern, number));
    if (!std::filesystem::exists(paths.back())) fail("the data file {} is missing", paths.back().string());
  }
  return paths;
}

}  // namespace sclpp::io
