#include "pinned_transfers.hpp"

namespace sclpp::detail {

void* PinnedTransfers::allocate_pinned(size_t bytes) {
  if (!mapping_queue_) mapping_queue_ = create_queue(context_, device_, false);
  cl_int status = CL_SUCCESS;
  Owned<cl_mem> buffer(
      clCreateBuffer(context_, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, bytes, nullptr, &status));
  if (status != CL_SUCCESS) return nullptr;
  void* pinned = clEnqueueMapBuffer(mapping_queue_.get(), buffer.get(), CL_TRUE, CL_MAP_READ | CL_MAP_WRITE,
                                    0, bytes, 0, nullptr, nullptr, &status);
  if (status != CL_SUCCESS) return nullptr;
  mapped_.emplace(pinned, std::move(buffer));
  return pinned;
}

void PinnedTransfers::free_pinned(void* pinned) noexcept {
  const auto entry = mapped_.extract(pinned);
  clEnqueueUnmapMemObject(mapping_queue_.get(), entry.mapped().get(), pinned, 0, nullptr, nullptr);
  clFinish(mapping_queue_.get());
}

void PinnedTransfers::start_upload(size_t slot, const void* pinned, void* target, size_t offset,
                                   size_t bytes) {
  const auto& to = *static_cast<const StagingTarget*>(target);
  cl_event copy = nullptr;
  check_status(clEnqueueWriteBuffer(to.queue, to.buffer, CL_FALSE, to.offset + offset, bytes, pinned, 0,
                                    nullptr, &copy),
               "write a buffer");
  track(slot, to.queue, copy);
}

void PinnedTransfers::start_download(size_t slot, void* pinned, void* target, size_t offset, size_t bytes) {
  const auto& from = *static_cast<const StagingTarget*>(target);
  cl_event copy = nullptr;
  check_status(clEnqueueReadBuffer(from.queue, from.buffer, CL_FALSE, from.offset + offset, bytes, pinned, 0,
                                   nullptr, &copy),
               "read a buffer");
  track(slot, from.queue, copy);
}

void PinnedTransfers::wait(size_t slot) {
  std::exchange(copies_[slot], {}).wait();
}

void PinnedTransfers::track(size_t slot, cl_command_queue queue, cl_event copy) {
  copies_[slot] = Event(copy);
  // A failure here shows again in the wait, which must still happen.
  clFlush(queue);
}

}  // namespace sclpp::detail
