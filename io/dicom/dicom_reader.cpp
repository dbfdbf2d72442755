#include <algorithm>
#include <cstring>
#include <type_traits>

#include "bytes/text.hpp"
#include "dicom/isolation.hpp"
#include "dicom/slice.hpp"
#include "sclpp/host_memory.hpp"
#include "sclpp/parallel.hpp"
#include "volume/formats.hpp"
#include "volume/stored_values.hpp"

namespace sclpp::io {
namespace {

namespace fs = std::filesystem;

static_assert(std::is_trivially_copyable_v<Slice>);

struct Series {
  /// The file or folder that was asked for.
  fs::path source;
  std::vector<fs::path> files;
  std::vector<Slice> slices;

  [[noreturn]] void fail_in(std::size_t file, std::string_view cause) const {
    if (files[file] == source) fail("{}", cause);
    fail("{}: {}", files[file].lexically_relative(source).string(), cause);
  }
};

template <class Iterator>
std::vector<fs::path> files_in(const fs::path& folder) {
  std::vector<fs::path> files;
  for (const auto& entry : Iterator(folder, fs::directory_options::skip_permission_denied)) {
    const std::string name = lower_case(entry.path().filename().native());
    if (entry.is_regular_file() && !name.starts_with("._") && name != "dicomdir")
      files.push_back(entry.path());
  }
  std::sort(files.begin(), files.end());
  return files;
}

/// A slice at either end leaves no gap if it is cut off before it shows as DICOM, so its name must tell.
void check_stubs(const Series& series) {
  const auto without_digits = [&](std::size_t file) {
    std::string name = series.files[file];
    std::erase_if(name, [](char letter) { return letter >= '0' && letter <= '9'; });
    return name;
  };
  for (std::size_t file = 0; file < series.files.size(); ++file) {
    const std::size_t bytes = fs::file_size(series.files[file]);
    if (bytes < 132 && std::ranges::any_of(series.slices, [&](const Slice& slice) {
          return without_digits(slice.file) == without_digits(file);
        }))
      series.fail_in(file, fmt::format("cut off: it is named like the slices, but has only {} bytes", bytes));
  }
}

Series read_headers(const fs::path& source, std::vector<fs::path> files, int threads) {
  Series series{source, std::move(files), {}};
  const auto outcomes = run_isolated(series.files.size(), threads, [&](std::size_t file) {
    std::vector<Slice> slices = read_slice_headers(series.files[file]);
    for (Slice& slice : slices) slice.file = file;
    return std::string(reinterpret_cast<const char*>(slices.data()), slices.size() * sizeof(Slice));
  });
  for (std::size_t file = 0; file < outcomes.size(); ++file) {
    const Outcome& outcome = outcomes[file];
    if (outcome.succeeded) {
      for (std::size_t offset = 0; offset < outcome.text.size(); offset += sizeof(Slice)) {
        std::memcpy(&series.slices.emplace_back(), &outcome.text[offset], sizeof(Slice));
      }
    } else if (naming_file(series.files[file], [&] { return claims_to_be_dicom(series.files[file]); })) {
      series.fail_in(file, outcome.text);
    }
  }
  check_stubs(series);
  return series;
}

Series find_series(const fs::path& path, int threads) {
  if (!fs::is_directory(path)) return read_headers(path, {path}, threads);
  Series series = read_headers(path, files_in<fs::directory_iterator>(path), threads);
  if (!series.slices.empty()) return series;
  return read_headers(path, files_in<fs::recursive_directory_iterator>(path), threads);
}

/// Keeps each pixel's stored bits, extending their sign.
template <class T>
void drop_unused_bits(std::span<T> pixels, unsigned bits_stored, unsigned high_bit) {
  if constexpr (std::is_integral_v<T>) {
    constexpr unsigned width = 8 * sizeof(T);
    if (bits_stored == width) return;
    // The masks tell the compiler that the shifts fit narrow vector lanes.
    const unsigned up = (width - 1 - high_bit) & (width - 1);
    const unsigned down = (width - bits_stored) & (width - 1);
    for (T& pixel : pixels) pixel = static_cast<T>(pixel << up) >> down;
  }
}

/// The voxels being filled. They keep the stored type if the slices agree on it and on their scale.
class Voxels {
 public:
  Voxels(const std::vector<Slice>& slices, bool shared) : slices_(slices) {
    const Slice& first = slices[0];
    rescaled_ = std::any_of(slices.begin(), slices.end(), [&](const Slice& slice) {
      return slice.type != first.type || slice.slope != first.slope || slice.intercept != first.intercept;
    });
    array_.format = "DICOM";
    array_.shape = {first.columns, first.rows, slices.size()};
    array_.type = rescaled_ ? ElementType::f32 : first.type;
    array_.slope = rescaled_ ? 1 : first.slope;
    array_.intercept = rescaled_ ? 0 : first.intercept;
    array_.modality = first.modality;
    const std::size_t bytes = byte_count(array_.shape, array_.type);
    const auto memory = shared ? allocate_shared_bytes(bytes) : allocate_host_bytes(bytes);
    bytes_ = memory.get();
    array_.values = memory;
  }

  [[nodiscard]] const ArrayFile& array() const { return array_; }

  /// `load(bytes)` supplies the stored pixels of the slice at `depth`.
  template <class Load>
  void fill(std::size_t depth, Load&& load) const {
    const Slice& slice = slices_[depth];
    const std::size_t count = slice.columns * slice.rows;
    std::byte* target = bytes_ + depth * count * size_of(array_.type);
    const auto scratch = rescaled_ ? allocate_host_bytes(slice.bytes()) : borrow(target);
    load(std::span(scratch.get(), slice.bytes()));
    visit_type(slice.type, [&]<class T>(T) {
      const std::span pixels(reinterpret_cast<T*>(scratch.get()), count);
      drop_unused_bits(pixels, slice.bits_stored, slice.high_bit);
      if (!rescaled_) return;
      std::transform(pixels.begin(), pixels.end(), reinterpret_cast<float*>(target),
                     [&](T pixel) { return static_cast<float>(pixel * slice.slope + slice.intercept); });
    });
  }

 private:
  const std::vector<Slice>& slices_;
  ArrayFile array_;
  std::byte* bytes_ = nullptr;
  bool rescaled_ = false;
};

ArrayFile read_plain_pixels(const Series& series, int threads) {
  const Voxels voxels(series.slices, false);
  parallel_for(series.slices.size(), threads, [&](std::size_t depth, int) {
    const Slice& slice = series.slices[depth];
    try {
      voxels.fill(depth, [&](auto bytes) {
        InputFile(series.files[slice.file]).read(*slice.offset, bytes);
        if (slice.big_endian) swap_bytes(bytes, slice.type);
      });
    } catch (const Error& error) {
      series.fail_in(slice.file, error.what());
    }
  });
  return voxels.array();
}

ArrayFile read_encoded_pixels(const Series& series, int threads) {
  const Voxels voxels(series.slices, true);
  std::vector<std::vector<std::size_t>> depths_by_file(series.files.size());
  for (std::size_t depth = 0; depth < series.slices.size(); ++depth) {
    depths_by_file[series.slices[depth].file].push_back(depth);
  }
  const auto outcomes = run_isolated(series.files.size(), threads, [&](std::size_t file) {
    const std::vector<std::size_t>& depths = depths_by_file[file];
    if (depths.empty()) return std::string();
    const std::size_t frame_bytes = series.slices[depths[0]].bytes();
    const auto frames = allocate_host_bytes(depths.size() * frame_bytes);
    decode_pixels(series.files[file], {frames.get(), depths.size() * frame_bytes});
    for (const std::size_t depth : depths) {
      const std::byte* frame = frames.get() + series.slices[depth].frame * frame_bytes;
      voxels.fill(depth, [&](auto bytes) { std::memcpy(bytes.data(), frame, frame_bytes); });
    }
    return std::string();
  });
  for (std::size_t file = 0; file < outcomes.size(); ++file) {
    if (!outcomes[file].succeeded) series.fail_in(file, outcomes[file].text);
    // libjpeg invents the pixels that it cannot decode, and only says so in print.
    for (const std::string_view line : split(outcomes[file].printed, "\n")) {
      if (line.starts_with("Corrupt JPEG"))
        series.fail_in(file, fmt::format("the pixels are damaged: {}", line));
    }
  }
  return voxels.array();
}

}  // namespace

ArrayFile read_dicom(const fs::path& path, int threads) {
  Series series = find_series(path, threads);
  if (series.slices.empty()) {
    fail("holds no image in a known format (NIfTI, NRRD, MetaImage, DICOM, NPY){}",
         fs::is_directory(path) ? "" : "; for raw voxels, give their shape and type");
  }
  const Geometry geometry = stack_slices(series.slices, series.files);
  const bool is_plain = std::all_of(series.slices.begin(), series.slices.end(),
                                    [](const Slice& slice) { return slice.offset.has_value(); });
  ArrayFile array = is_plain ? read_plain_pixels(series, threads) : read_encoded_pixels(series, threads);
  array.geometry = geometry;
  return array;
}

}  // namespace sclpp::io
