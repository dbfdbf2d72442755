#include "sclpp/pool.hpp"

#include <memory>

#include "support/support.hpp"

using sclpp::Pool;

namespace {

/// A device with a fixed amount of memory, which must all be free at the end.
struct FakeDevice {
  FakeDevice() = default;
  FakeDevice(const FakeDevice&) = delete;
  FakeDevice& operator=(const FakeDevice&) = delete;
  ~FakeDevice() { CHECK(used == 0); }

  Pool make_pool(const sclpp::PoolOptions& options = {}) {
    const auto allocate = [this](size_t bytes) -> void* {
      if (bytes > capacity - used) return nullptr;
      used += bytes;
      return new size_t(bytes);
    };
    const auto free = [this](void* handle) {
      used -= *std::unique_ptr<size_t>(static_cast<size_t*>(handle));
    };
    return {allocate, free, options};
  }

  size_t capacity = 100000;
  size_t used = 0;
};

size_t block_size(Pool& pool, size_t bytes) {
  const Pool::Block block = pool.acquire(bytes);
  pool.release(block);
  return block.bytes;
}

}  // namespace

TEST_SUITE_BEGIN("pool");

TEST_CASE_FIXTURE(FakeDevice, "near sizes share a block, and little is wasted") {
  Pool pool = make_pool({.largest_block = 60000});
  CHECK(block_size(pool, 0) == 0);
  CHECK(block_size(pool, 9000) == block_size(pool, 9100));
  CHECK(pool.statistics().allocations == 1);
  CHECK(pool.statistics().reuses == 1);
  for (size_t bytes = 2048; bytes <= 60000; bytes += 997) {
    CHECK(block_size(pool, bytes) >= bytes);
    CHECK(block_size(pool, bytes) <= bytes + bytes / 8);
  }
  CHECK(block_size(pool, 59999) == 60000);
  CHECK_ERROR(pool.acquire(60001), "largest allocation is 60000 bytes");
}

TEST_CASE_FIXTURE(FakeDevice, "the blocks idle for longest go first") {
  Pool pool = make_pool({.idle_limit = 3584});
  for (const size_t bytes : {1024, 512, 2048, 1024, 256}) block_size(pool, bytes);
  CHECK(used == 1024 + 2048 + 256);
  CHECK(block_size(pool, 5000) == 5000);
  CHECK(pool.statistics().idle_bytes == used);
  pool.discard(pool.acquire(2048));
  CHECK(used == 1024 + 256);
  pool.trim();
  CHECK(used == 0);
}

TEST_CASE_FIXTURE(FakeDevice, "more is kept while little is in use") {
  Pool pool = make_pool({.idle_limit = 2048, .spare_limit = 4096});
  for (const size_t bytes : {2048, 1024, 512}) block_size(pool, bytes);
  CHECK(used == 2048 + 1024 + 512);
  const Pool::Block held = pool.acquire(8192);
  CHECK(used == 8192 + 1024 + 512);
  pool.release(held);
}

TEST_CASE_FIXTURE(FakeDevice, "with an idle limit of 0, blocks are exact and never kept") {
  Pool pool = make_pool({.idle_limit = 0});
  CHECK(block_size(pool, 3) == 3);
  CHECK(used == 0);
}

TEST_CASE_FIXTURE(FakeDevice,
                  "when memory is short the pool gives up idle blocks, then rounding, then the request") {
  Pool pool = make_pool();
  block_size(pool, 60000);
  CHECK(block_size(pool, 70000) > 70000);
  CHECK(block_size(pool, capacity) == capacity);
  const Pool::Block held = pool.acquire(65536);
  CHECK_ERROR(pool.acquire(40000), "out of device memory, with 65536 bytes in use");
  CHECK(block_size(pool, 1024) == 1024);
  pool.release(held);
  CHECK(pool.statistics().used_bytes == 0);
}

TEST_SUITE_END();
