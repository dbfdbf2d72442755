#include "dicom/isolation.hpp"

#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <fstream>
#include <list>
#include <string_view>
#include <system_error>

#include "sclpp/error.hpp"
#include "sclpp/parallel.hpp"

namespace sclpp::io {
namespace {

using Task = std::function<std::string(std::size_t)>;
using Counter = std::atomic<std::size_t>;

[[noreturn]] void fail_to_start() {
  fail("cannot start a reading process: {}", std::generic_category().message(errno));
}

/// A file in memory. Unlike a pipe it never fills, so nobody has to drain it while a child writes.
class Mailbox {
 public:
  Mailbox() : descriptor_(memfd_create("sclpp", MFD_CLOEXEC)) {
    if (descriptor_ < 0) fail_to_start();
  }
  ~Mailbox() { close(descriptor_); }
  Mailbox(const Mailbox&) = delete;
  Mailbox& operator=(const Mailbox&) = delete;

  [[nodiscard]] int descriptor() const { return descriptor_; }

  /// Empties the mailbox.
  std::string take() const {
    std::string bytes(std::max<off_t>(lseek(descriptor_, 0, SEEK_END), 0), '\0');
    bytes.resize(std::max<ssize_t>(pread(descriptor_, bytes.data(), bytes.size(), 0), 0));
    if (ftruncate(descriptor_, 0) != 0 || lseek(descriptor_, 0, SEEK_SET) != 0) fail_to_start();
    return bytes;
  }

 private:
  int descriptor_;
};

/// Precedes the two strings of an Outcome in a mailbox.
struct Envelope {
  std::size_t index;
  std::size_t succeeded;
  std::size_t text_size;
  std::size_t printed_size;
};

void send(const Mailbox& mailbox, std::size_t index, const Outcome& outcome) {
  const Envelope envelope{index, outcome.succeeded, outcome.text.size(), outcome.printed.size()};
  const std::string bytes =
      std::string(reinterpret_cast<const char*>(&envelope), sizeof envelope) + outcome.text + outcome.printed;
  if (write(mailbox.descriptor(), bytes.data(), bytes.size()) != std::ssize(bytes)) _exit(1);
}

void receive(const Mailbox& mailbox, std::vector<Outcome>& outcomes) {
  const std::string bytes = mailbox.take();
  for (std::string_view rest = bytes; rest.size() >= sizeof(Envelope);) {
    Envelope envelope{};
    std::memcpy(&envelope, rest.data(), sizeof envelope);
    rest.remove_prefix(sizeof envelope);
    if (rest.size() < envelope.text_size + envelope.printed_size) return;
    outcomes.at(envelope.index) = {envelope.succeeded != 0, std::string(rest.substr(0, envelope.text_size)),
                                   std::string(rest.substr(envelope.text_size, envelope.printed_size))};
    rest.remove_prefix(envelope.text_size + envelope.printed_size);
  }
}

class Child {
 public:
  Child(Counter& next, std::size_t count, const Task& task) : id_(fork()) {
    if (id_ < 0) fail_to_start();
    if (id_ == 0) work(next, count, task);
  }
  ~Child() { wait(); }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  void collect(std::vector<Outcome>& outcomes) {
    wait();
    receive(results_, outcomes);
  }

 private:
  /// Leaves only through _exit(), so that none of the parent's handlers or destructors run a second time.
  [[noreturn]] void work(Counter& next, std::size_t count, const Task& task) const try {
    for (const int crash : {SIGABRT, SIGSEGV, SIGBUS, SIGFPE, SIGILL}) std::signal(crash, _exit);
    dup2(printed_.descriptor(), STDOUT_FILENO);
    dup2(printed_.descriptor(), STDERR_FILENO);
    for (std::size_t index = next++; index < count; index = next++) {
      Outcome outcome;
      try {
        outcome = {true, task(index), {}};
      } catch (const Error& error) {
        outcome.text = error.what();
      }
      outcome.printed = printed_.take();
      send(results_, index, outcome);
    }
    _exit(0);
  } catch (...) {
    _exit(1);
  }

  void wait() {
    while (id_ > 0 && waitpid(id_, nullptr, 0) < 0 && errno == EINTR) {
    }
    id_ = 0;
  }

  Mailbox results_;
  Mailbox printed_;
  pid_t id_;
};

}  // namespace

std::vector<Outcome> run_isolated(std::size_t count, int threads, const Task& task) {
  std::vector<Outcome> outcomes(count, {false, "cut off or damaged: it cannot be decoded", {}});
  const auto shared = allocate_shared_bytes(sizeof(Counter));
  Counter& next = *new (shared.get()) Counter(0);
  // A crash takes one task with it. New children do those that are left.
  for (std::size_t first = 0; first < count; first = next) {
    const std::size_t workers = std::min<std::size_t>(thread_count(threads), count - first);
    std::list<Child> children;
    while (children.size() < workers) children.emplace_back(next, count, task);
    for (Child& child : children) child.collect(outcomes);
    if (next == first) fail("a reading process ended before it began its work");
  }
  return outcomes;
}

void limit_memory_growth(std::size_t bytes) {
  std::size_t pages = 0;
  rlimit limit{};
  if (!(std::ifstream("/proc/self/statm") >> pages) || getrlimit(RLIMIT_AS, &limit) != 0) return;
  limit.rlim_cur = std::min<rlim_t>(limit.rlim_max, pages * sysconf(_SC_PAGESIZE) + bytes);
  setrlimit(RLIMIT_AS, &limit);
}

std::shared_ptr<std::byte[]> allocate_shared_bytes(std::size_t bytes) {
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) fail("not enough memory for {} bytes", bytes);
  return {static_cast<std::byte*>(memory), [bytes](std::byte* block) { munmap(block, bytes); }};
}

}  // namespace sclpp::io
