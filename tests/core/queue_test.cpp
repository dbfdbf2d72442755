#include <algorithm>

#include "fixtures.hpp"

using sclpp::Argument;
using sclpp::Buffer;
using sclpp::Event;
using sclpp::Queue;

namespace {

constexpr auto source = R"(
typedef struct { int factor; int offset; } Map;
__kernel void add(__global int* values, int amount) { values[get_global_id(0)] += amount; }
__kernel void apply(__global int* values, Map map, __local int* tile) {
  tile[get_local_id(0)] = values[get_global_id(0)] * map.factor;
  values[get_global_id(0)] = tile[get_local_id(0)] + map.offset;
})";

struct Queues {
  Queues() : context(test::best_device()), program(context, source), queue(context), other(context) {}
  sclpp::Context context;
  sclpp::Program program;
  Queue queue;
  Queue other;
};

/// An event that holds commands back until the test opens it.
class Gate {
 public:
  explicit Gate(const sclpp::Context& context) : event_(clCreateUserEvent(context.handle(), nullptr)) {}
  [[nodiscard]] sclpp::WaitList list() const { return {event_}; }
  void open(cl_int status = CL_COMPLETE) const { clSetUserEventStatus(event_.handle(), status); }

 private:
  Event event_;
};

}  // namespace

TEST_SUITE_BEGIN("queue");

TEST_CASE_FIXTURE(Queues, "fill, write, copy and read take byte offsets") {
  const Buffer<int> a(context, 4);
  const Buffer<int> b(context, 4);
  const std::array<int, 2> values{1, 2};
  const int nine = 9;
  queue.fill(a, 7);
  queue.fill(b, 0);
  queue.write(a, 4, values.data(), 8);
  queue.copy(a, 0, b, 4, 12);
  queue.fill(b, 0, 4, &nine, sizeof nine);
  const Event written = queue.write_async(a, 12, &nine, 4);
  std::array<int, 2> tail{};
  other.read_async(a, 8, tail.data(), 8, {written}).wait();
  CHECK(tail == std::array{2, 9});
  queue.read(b, 4, tail.data(), 8);
  CHECK(tail == std::array{7, 1});
  CHECK(b.read() == std::vector{9, 7, 1, 2});
}

TEST_CASE_FIXTURE(Queues, "transfers are checked against the buffer, not its pooled block") {
  const Buffer<int> buffer(context, 4);
  std::vector<int> host(5);
  CHECK_ERROR(queue.write(buffer, 4, host.data(), 16),
              "16 bytes at offset 4 do not fit in a buffer of 16 bytes");
  CHECK_ERROR(queue.read(buffer, SIZE_MAX, host.data(), 2), "do not fit");
  CHECK_ERROR(queue.copy(buffer, 0, buffer, 4, 8), "CL_MEM_COPY_OVERLAP");
  CHECK_ERROR(queue.fill(buffer, 2, 8, host.data(), 4), "with a pattern of 4 bytes");
  CHECK_ERROR(buffer.write(host), "the buffer has 16 bytes, but the host range 20");
  const Queue foreign = sclpp::Context().queue();
  CHECK_ERROR(foreign.fill(buffer, 0), "another context");
  CHECK_ERROR(foreign.enqueue(program["add"], 1, buffer, 1), "another context");
  CHECK_ERROR(queue.enqueue(program["add"], 1, sclpp::inout(host), 1), "only launch() takes");
}

TEST_CASE_FIXTURE(Queues, "commands on nothing still keep their order") {
  const Buffer<int> empty(context, 0);
  CHECK(empty.handle() == nullptr);
  CHECK(empty.read().empty());
  const Gate gate(context);
  const std::vector<Event> events{queue.enqueue(program["add"], 0, empty, 1, gate.list()),
                                  queue.fill(empty, 0), queue.copy(empty, 0, empty, 0, 0),
                                  queue.write_async(empty, 0, nullptr, 0),
                                  queue.read_async(empty, 0, nullptr, 0, {Event()})};
  for (const Event& event : events) CHECK_FALSE(event.done());
  gate.open();
  queue.read(empty, 0, nullptr, 0);
  for (const Event& event : events) CHECK(event.done());
}

TEST_CASE_FIXTURE(Queues, "wait lists order commands across queues") {
  const Buffer values(context, std::vector{1, 2});
  const Gate gate(context);
  const Event filled = queue.fill(values, 10, gate.list());
  const Event added = other.enqueue(program["add"], 2, values, 5, sclpp::WaitList{filled});
  const Event marker = other.marker();
  CHECK_FALSE(added.done());
  CHECK_FALSE(marker.done());
  gate.open();
  sclpp::launch(program["add"], 1, values, 1, sclpp::WaitList{marker});
  CHECK(added.done());
  CHECK(values.read() == std::vector{16, 15});
}

TEST_CASE_FIXTURE(Queues, "a failed event throws its status") {
  const Gate gate(context);
  gate.open(CL_OUT_OF_RESOURCES);
  CHECK_ERROR(gate.list().front().wait(), "CL_OUT_OF_RESOURCES");
  CHECK(sclpp::status_name(-9999) == "OpenCL status -9999");
}

TEST_CASE_FIXTURE(Queues, "a list of untyped arguments launches without an event") {
  const Buffer values(context, std::vector{1, 2, 3, 4});
  const std::array<int, 2> map{10, 1};
  const std::vector arguments{Argument::buffer(values), Argument::value(&map, sizeof map),
                              Argument::local(8)};
  queue.submit(program["apply"], 4, sclpp::Group{2}, arguments);
  Event event;
  queue.submit(program["apply"], 2, sclpp::Group{2}, arguments, {}, &event);
  event.wait();
  CHECK(values.read() == std::vector{111, 211, 31, 41});
}

TEST_CASE_FIXTURE(Queues, "a profiling queue times its commands") {
  const Buffer values(context, std::vector<int>(1000));
  const Event event = Queue(context, {.profiling = true}).enqueue(program["add"], 1000, values, 1);
  const sclpp::EventTimes times = event.times();
  CHECK(times.queued > 0);
  CHECK(times.queued <= times.submitted);
  CHECK(times.submitted <= times.started);
  CHECK(times.started <= times.ended);
  CHECK(event.seconds() == doctest::Approx(static_cast<double>(times.ended - times.started) / 1e9));
  CHECK_ERROR(queue.marker().times(), ".profiling = true");
}

TEST_CASE_FIXTURE(Queues, "dropped buffers are reused, unless outside code has seen them") {
  for (int round = 0; round < 5; ++round) CHECK(Buffer<int>(context, 1000 + round).size() == 1000 + round);
  CHECK(context.pool_statistics().allocations == 1);
  CHECK(context.pool_statistics().reuses == 4);
  CHECK(Buffer<int>(context, 1000).handle() != nullptr);
  CHECK(context.pool_statistics().idle_bytes == 0);
}

TEST_CASE_FIXTURE(Queues, "a buffer dropped while a queue uses it is not reused until the command ends") {
  const Gate gate(context);
  const Event late = other.fill(Buffer<int>(context, 64), -1, gate.list());
  const std::vector<int> ones(64, 1);
  const Buffer fresh(context, ones);
  CHECK(context.pool_statistics().reuses == 0);
  gate.open();
  other.finish();
  CHECK(late.done());
  CHECK(fresh.read() == ones);
  CHECK(context.pool_statistics().idle_bytes == fresh.bytes());
  context.trim_pool();
  CHECK(context.pool_statistics().idle_bytes == 0);
}

TEST_CASE_FIXTURE(Queues, "after a failed allocation the next call works") {
  CHECK_ERROR(sclpp::RawBuffer(context, context.device().largest_allocation + 1),
              "the device's largest allocation is");
  CHECK_ERROR(Buffer<int>(context, SIZE_MAX / 2), "elements of 4 bytes");
  std::vector<int> values{1};
  sclpp::launch(program["add"], 1, sclpp::inout(values), 1);
  CHECK(values[0] == 2);
}

TEST_CASE_FIXTURE(Queues, "staged transfers move the same bytes as direct ones") {
  size_t bytes = (size_t{30} << 20) + 7;
  sclpp::StagingOptions options{.on_unified_memory = true};
  SUBCASE("default chunks") {}
  SUBCASE("small odd chunks") {
    bytes = 100003;
    options = {
        .threshold_bytes = 1, .chunk_bytes = 4099, .slots = 3, .threads = 3, .on_unified_memory = true};
  }
  context.set_staging(options);
  const std::vector<std::uint8_t> data = test::random_bytes(bytes, 1);
  constexpr size_t guard = 13;
  std::vector<std::uint8_t> expected(bytes + 2 * guard, 0xee);
  std::copy(data.begin(), data.end(), expected.begin() + guard);

  const Buffer<std::uint8_t> buffer(context, expected.size());
  queue.write(buffer, guard, data.data(), bytes, {other.fill(buffer, 0xee)});
  std::vector<std::uint8_t> direct(expected.size());
  other.read_async(buffer, 0, direct.data(), direct.size()).wait();
  CHECK(direct == expected);

  std::vector<std::uint8_t> staged(expected.size(), 0xee);
  queue.read(buffer, guard, staged.data() + guard, bytes);
  CHECK(staged == expected);
}

TEST_SUITE_END();
