#include <algorithm>
#include <cstring>
#include <list>
#include <map>
#include <thread>

#include "fixtures.hpp"

using sclpp::Stager;
using Bytes = std::vector<std::uint8_t>;

namespace {

/// Copies as late as it may, in the wait, so that a slot touched too early spoils the data.
class LateDriver : public sclpp::StagingDriver {
 public:
  void* allocate_pinned(size_t bytes) override {
    return pinned.size() < pinnable ? pinned.emplace_back(bytes).data() : nullptr;
  }
  void free_pinned(void* block) noexcept override {
    pinned.remove_if([&](const Bytes& bytes) { return bytes.data() == block; });
  }
  void start_upload(size_t slot, const void* from, void* target, size_t offset, size_t bytes) override {
    start(slot, {static_cast<std::byte*>(target) + offset, from, bytes});
  }
  void start_download(size_t slot, void* to, void* target, size_t offset, size_t bytes) override {
    start(slot, {to, static_cast<std::byte*>(target) + offset, bytes});
  }
  void wait(size_t slot) override {
    const Copy copy = pending.at(slot);
    pending.erase(slot);
    std::memcpy(copy.to, copy.from, copy.bytes);
  }

  struct Copy {
    void* to;
    const void* from;
    size_t bytes;
  };
  std::list<Bytes> pinned;
  std::map<size_t, Copy> pending;
  size_t most_pending = 0;
  size_t pinnable = SIZE_MAX;
  size_t starts_before_failure = SIZE_MAX;

 private:
  void start(size_t slot, const Copy& copy) {
    if (starts_before_failure-- == 0) sclpp::fail("the device is lost");
    if (!pending.emplace(slot, copy).second) sclpp::fail("slot {} is still in use", slot);
    most_pending = std::max(most_pending, pending.size());
  }
};

bool survives_round_trip(Stager& stager, size_t bytes, unsigned seed = 1) {
  const Bytes data = test::random_bytes(bytes, seed);
  Bytes device(bytes);
  Bytes back(bytes);
  return stager.try_upload(device.data(), data.data(), bytes) && device == data &&
         stager.try_download(device.data(), back.data(), bytes) && back == data;
}

constexpr sclpp::StagingOptions small_chunks{
    .threshold_bytes = 100, .chunk_bytes = 1000, .slots = 4, .threads = 3};

}  // namespace

TEST_SUITE_BEGIN("staging");

TEST_CASE("every byte arrives, whatever the chunks, slots and threads") {
  LateDriver driver;
  Stager stager(driver);
  for (const size_t chunk : {1000, 600001}) {
    for (const size_t slots : {1, 2, 5}) {
      for (const size_t threads : {1, 4}) {
        stager.configure({.threshold_bytes = 1, .chunk_bytes = chunk, .slots = slots, .threads = threads});
        for (const size_t bytes : {size_t{1}, chunk, chunk + 1, 7 * chunk - 1}) {
          INFO(fmt::format("{} bytes, {} slots of {}, {} threads", bytes, slots, chunk, threads));
          CHECK(survives_round_trip(stager, bytes));
          CHECK(driver.pending.empty());
        }
      }
    }
  }
  CHECK_ERROR(stager.configure({.slots = 0}), "at least one slot");
}

TEST_CASE("memory is pinned only as transfers need it, and copies overlap") {
  LateDriver driver;
  {
    Stager stager(driver, small_chunks);
    CHECK_FALSE(survives_round_trip(stager, 99));
    CHECK(driver.pinned.empty());
    CHECK(survives_round_trip(stager, 1500));
    CHECK(driver.pinned.size() == 2);
    CHECK(survives_round_trip(stager, 50000));
    CHECK(driver.pinned.size() == 4);
    CHECK(driver.most_pending == 4);
  }
  CHECK(driver.pinned.empty());
}

TEST_CASE("with little pinned memory staging makes do, and with none it declines") {
  LateDriver driver;
  Stager stager(driver, small_chunks);
  driver.pinnable = 0;
  CHECK_FALSE(survives_round_trip(stager, 50000));
  driver.pinnable = 1;
  CHECK(survives_round_trip(stager, 50000));
}

TEST_CASE("a failure leaves no copy under way, and the next transfer works") {
  LateDriver driver;
  Stager stager(driver, small_chunks);
  for (const size_t starts : {0, 7, 50, 57}) {
    driver.starts_before_failure = starts;
    CHECK_ERROR(survives_round_trip(stager, 50000), "the device is lost");
    CHECK(driver.pending.empty());
    CHECK(survives_round_trip(stager, 50000, 2));
  }
}

TEST_CASE("threads share a stager") {
  LateDriver driver;
  Stager stager(driver, small_chunks);
  std::array<int, 3> passed{};
  std::array<std::thread, 3> threads;
  for (unsigned t = 0; t < threads.size(); ++t) {
    threads[t] = std::thread([&, t] {
      for (int round = 0; round < 20; ++round) passed[t] += survives_round_trip(stager, 20000, t + 1) ? 1 : 0;
    });
  }
  for (std::thread& thread : threads) thread.join();
  CHECK(passed == std::array{20, 20, 20});
}

TEST_SUITE_END();
