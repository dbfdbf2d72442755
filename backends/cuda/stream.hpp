#pragma once

#include <vector>

#include "cuda/runtime.hpp"
#include "sclpp/staging.hpp"

namespace sclpp::cuda {

/// A stream that can also serve a Stager. Its device must be current for every call but the destructor.
class Stream final : public StagingDriver {
 public:
  explicit Stream(int device);
  ~Stream() override;
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;

  [[nodiscard]] cudaStream_t handle() const { return stream_; }
  void upload(const void* host, void* target, std::size_t offset, std::size_t bytes) const;
  void download(void* host, void* target, std::size_t offset, std::size_t bytes) const;
  void finish() const;

 private:
  void* allocate_pinned(std::size_t bytes) override;
  void free_pinned(void* pinned) noexcept override;
  void start_upload(std::size_t slot, const void* pinned, void* target, std::size_t offset,
                    std::size_t bytes) override;
  void start_download(std::size_t slot, void* pinned, void* target, std::size_t offset,
                      std::size_t bytes) override;
  void wait(std::size_t slot) override;
  void mark(std::size_t slot);

  cudaStream_t stream_ = nullptr;
  std::vector<cudaEvent_t> slot_done_;
};

}  // namespace sclpp::cuda
