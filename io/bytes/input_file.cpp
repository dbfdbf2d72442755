#include "bytes/input_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

namespace sclpp::io {

// Without O_NONBLOCK, opening a pipe would wait for a writer.
InputFile::InputFile(const std::filesystem::path& path)
    : descriptor_(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
  if (descriptor_ < 0) fail("cannot open: {}", std::generic_category().message(errno));
  struct stat status {};
  if (fstat(descriptor_, &status) != 0 || !S_ISREG(status.st_mode)) {
    close(descriptor_);
    fail("not a regular file");
  }
  size_ = status.st_size;
}

InputFile::~InputFile() {
  close(descriptor_);
}

void InputFile::require(std::size_t offset, std::size_t count) const {
  if (offset > size_ || count > size_ - offset) {
    fail("cut off: expected {} bytes, found {}", offset + count, size_);
  }
}

void InputFile::read(std::size_t offset, std::span<std::byte> bytes) const {
  require(offset, bytes.size());
  while (!bytes.empty()) {
    const ssize_t count = pread(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) fail("cannot read: {}", std::generic_category().message(errno));
    if (count == 0) fail("cut off at byte {} while it was being read", offset);
    offset += count;
    bytes = bytes.subspan(count);
  }
}

std::string InputFile::read_up_to(std::size_t offset, std::size_t count) const {
  if (offset >= size_) return {};
  std::string text(std::min(count, size_ - offset), '\0');
  read(offset, std::as_writable_bytes(std::span(text)));
  return text;
}

}  // namespace sclpp::io
