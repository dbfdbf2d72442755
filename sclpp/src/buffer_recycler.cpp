#include "buffer_recycler.hpp"

#include <algorithm>

#include "owned.hpp"

namespace sclpp::detail {
namespace {

void* create_buffer(cl_context context, size_t bytes) {
  cl_int status = CL_SUCCESS;
  cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, bytes, nullptr, &status);
  if (is_out_of_memory(status)) return nullptr;
  check_status(status, "create a buffer");
  return buffer;
}

void release_buffer(void* buffer) {
  clReleaseMemObject(static_cast<cl_mem>(buffer));
}

// A command that failed has a negative status, and has ended too.
bool has_ended(const Event& event) {
  cl_int status = CL_COMPLETE;
  clGetEventInfo(event.handle(), CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr);
  return status <= CL_COMPLETE;
}

}  // namespace

BufferRecycler::BufferRecycler(cl_context context, const PoolOptions& options)
    : pool_([context](size_t bytes) { return create_buffer(context, bytes); }, release_buffer, options) {}

BufferRecycler::~BufferRecycler() {
  for (const Retired& retired : retired_) pool_.discard(retired.block);
}

void BufferRecycler::watch(const QueueActivity& queue) {
  const std::lock_guard lock(mutex_);
  queues_.push_back(&queue);
}

void BufferRecycler::forget(const QueueActivity& queue) {
  const std::lock_guard lock(mutex_);
  std::erase(queues_, &queue);
}

Pool::Block BufferRecycler::acquire(size_t bytes) {
  collect();
  try {
    return pool_.acquire(bytes);
  } catch (const Error&) {
    trim();
    return pool_.acquire(bytes);
  }
}

void BufferRecycler::retire(Pool::Block block, bool reusable) noexcept {
  // Discarding is always safe: the driver keeps a released buffer until its commands end.
  if (!reusable) return pool_.discard(block);
  try {
    const std::lock_guard lock(mutex_);
    std::vector<Event> markers;
    for (const QueueActivity* activity : queues_) {
      if (!activity->busy()) continue;
      cl_event marker = nullptr;
      check_status(clEnqueueMarkerWithWaitList(activity->queue, 0, nullptr, &marker), "enqueue a marker");
      markers.emplace_back(marker);
      check_status(clFlush(activity->queue), "flush a queue");
    }
    if (markers.empty()) return pool_.release(block);
    retired_.push_back({block, std::move(markers)});
  } catch (const std::exception&) {
    pool_.discard(block);
  }
}

void BufferRecycler::trim() {
  std::deque<Retired> retired;
  {
    const std::lock_guard lock(mutex_);
    retired.swap(retired_);
  }
  for (const Retired& entry : retired) {
    for (const Event& marker : entry.markers) {
      cl_event handle = marker.handle();
      clWaitForEvents(1, &handle);
    }
    pool_.discard(entry.block);
  }
  pool_.trim();
}

PoolStatistics BufferRecycler::statistics() {
  collect();
  return pool_.statistics();
}

void BufferRecycler::collect() {
  const std::lock_guard lock(mutex_);
  while (!retired_.empty()) {
    const Retired& oldest = retired_.front();
    if (!std::all_of(oldest.markers.begin(), oldest.markers.end(), has_ended)) return;
    pool_.release(oldest.block);
    retired_.pop_front();
  }
}

}  // namespace sclpp::detail
