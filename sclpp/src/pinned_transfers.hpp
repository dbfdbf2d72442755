#pragma once

#include <map>

#include "owned.hpp"
#include "sclpp/event.hpp"
#include "sclpp/staging.hpp"

namespace sclpp::detail {

/// The device's end of a staged transfer.
struct StagingTarget {
  cl_command_queue queue;
  cl_mem buffer;
  size_t offset;
};

/// OpenCL's side of staging for one device; its targets are StagingTargets. OpenCL has no call that pins
/// memory, but drivers pin a mapped CL_MEM_ALLOC_HOST_PTR buffer and recognise pointers into it.
class PinnedTransfers final : public StagingDriver {
 public:
  PinnedTransfers(cl_context context, cl_device_id device) : context_(context), device_(device) {}

  void* allocate_pinned(size_t bytes) override;
  void free_pinned(void* pinned) noexcept override;
  void start_upload(size_t slot, const void* pinned, void* target, size_t offset, size_t bytes) override;
  void start_download(size_t slot, void* pinned, void* target, size_t offset, size_t bytes) override;
  void wait(size_t slot) override;

 private:
  void track(size_t slot, cl_command_queue queue, cl_event copy);

  cl_context context_;
  cl_device_id device_;
  Owned<cl_command_queue> mapping_queue_;  // Its own, so that mapping never waits behind a kernel.
  std::map<void*, Owned<cl_mem>> mapped_;
  std::map<size_t, Event> copies_;  // By slot.
};

}  // namespace sclpp::detail
