#include "sclpp/io/output_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <random>
#include <system_error>
#include <utility>

#include "sclpp/error.hpp"
#include "sclpp/io/output_group.hpp"

namespace sclpp::io {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail_to_write(const fs::path& path, int error = errno) {
  fail("{}: cannot write: {}", path.string(), std::generic_category().message(error));
}

/// A rename would replace a device or a pipe, such as /dev/null, with a file.
bool is_device_or_pipe(const fs::path& path) {
  std::error_code ignored;
  return fs::is_other(path, ignored);
}

/// Follows symbolic links, so that the file they name is replaced and they are kept.
fs::path resolve(const fs::path& path) {
  constexpr int most_links = 40;
  fs::path target = fs::path(".") / path;
  for (int links = 0; links < most_links; ++links) {
    std::error_code error;
    target = fs::weakly_canonical(target, error);
    if (error) fail_to_write(path, error.value());
    // Only a link to a file that does not exist yet is left.
    if (!fs::is_symlink(target, error)) return target;
    target = target.parent_path() / fs::read_symlink(target);
  }
  fail_to_write(path, ELOOP);
}

/// The only name of a file that was opened without one.
std::string name_of_descriptor(int descriptor) {
  return fmt::format("/proc/self/fd/{}", descriptor);
}

thread_local OutputGroup* innermost_group = nullptr;

void discard(int descriptor, const fs::path& temporary) {
  if (descriptor >= 0) close(descriptor);
  if (!temporary.empty()) unlink(temporary.c_str());
}

}  // namespace

/// Takes over from an OutputFile that is complete.
struct OutputGroup::Written {
  Written() = default;
  ~Written() { discard(descriptor, temporary); }
  Written(const Written&) = delete;
  Written& operator=(const Written&) = delete;

  fs::path path;
  fs::path target;
  fs::path temporary;
  int descriptor = -1;
  bool unnamed = false;
  bool is_removal = false;
};

OutputGroup::OutputGroup() : outer_(std::exchange(innermost_group, this)) {}

OutputGroup::~OutputGroup() {
  innermost_group = outer_;
}

void OutputGroup::remove(const fs::path& path) {
  Written& file = files_.emplace_back();
  file.path = path;
  file.is_removal = true;
}

void OutputGroup::commit(const std::function<void()>& last_risk) {
  // Whatever can run out of room comes before the first rename.
  for (Written& file : files_) {
    if (outer_ != nullptr || file.is_removal) continue;
    if (file.unnamed && linkat(AT_FDCWD, name_of_descriptor(file.descriptor).c_str(), AT_FDCWD,
                               file.temporary.c_str(), AT_SYMLINK_FOLLOW) != 0) {
      fail_to_write(file.path);
    }
    if (close(std::exchange(file.descriptor, -1)) != 0) fail_to_write(file.path);
  }
  if (last_risk) last_risk();
  if (outer_ != nullptr) return outer_->files_.splice(outer_->files_.end(), files_);
  for (Written& file : files_) {
    if (file.is_removal && unlink(file.path.c_str()) != 0 && errno != ENOENT) fail_to_write(file.path);
    if (!file.temporary.empty() && std::rename(file.temporary.c_str(), file.target.c_str()) != 0)
      fail_to_write(file.path);
    file.temporary.clear();
  }
  files_.clear();
}

void check_output(const fs::path& path) {
  if (is_device_or_pipe(path)) return;
  const fs::path target = resolve(path);
  std::error_code ignored;
  if (fs::is_directory(target, ignored)) fail_to_write(path, EISDIR);
  if (!fs::is_directory(target.parent_path(), ignored)) {
    fail("{}: cannot write: there is no folder {}", path.string(), target.parent_path().string());
  }
  if (access(target.parent_path().c_str(), W_OK | X_OK) != 0) fail_to_write(path);
}

OutputFile::OutputFile(fs::path path) : path_(std::move(path)) {
  check_output(path_);
  if (is_device_or_pipe(path_)) {
    descriptor_ = open(path_.c_str(), O_WRONLY | O_CLOEXEC);
  } else {
    target_ = resolve(path_);
    temporary_ =
        target_.parent_path() / fmt::format(".sclpp-{}-{:08x}.tmp", getpid(), std::random_device{}());
    // A private file stays private when it is replaced.
    std::error_code missing;
    const fs::perms previous = fs::status(target_, missing).permissions();
    const mode_t mode = missing ? 0666 : static_cast<mode_t>(previous & fs::perms::all);
    if (access("/proc/self/fd", X_OK) == 0)
      descriptor_ = open(target_.parent_path().c_str(), O_RDWR | O_TMPFILE | O_CLOEXEC, mode);
    unnamed_ = descriptor_ >= 0;
    if (!unnamed_) descriptor_ = open(temporary_.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
  }
  if (descriptor_ < 0) fail_to_write(path_);
}

OutputFile::~OutputFile() {
  discard(descriptor_, temporary_);
}

void OutputFile::write(std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) fail_to_write(path_);
    if (written > 0) bytes = bytes.subspan(written);
  }
}

void OutputFile::commit() {
  OutputGroup group;
  OutputGroup::Written& file = group.files_.emplace_back();
  file.path = path_;
  file.target = target_;
  file.temporary = std::exchange(temporary_, {});
  file.descriptor = std::exchange(descriptor_, -1);
  file.unnamed = unnamed_;
  group.commit();
}

}  // namespace sclpp::io
