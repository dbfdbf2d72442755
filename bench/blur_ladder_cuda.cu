#include "blur_ladder.hpp"
#include "math/portable.h"
#include "sclpp/error.hpp"

using namespace sclpp::math;

#include "blur_ladder.cl"

namespace sclpp::bench {
namespace {

void check(cudaError_t status) {
  if (status != cudaSuccess) throw Error(cudaGetErrorString(status));
}

std::shared_ptr<u32> allocate(std::size_t bytes) {
  u32* memory = nullptr;
  check(cudaMalloc(&memory, bytes));
  return {memory, cudaFree};
}

class CudaLadder final : public Ladder {
 public:
  CudaLadder(const u8* rgb, u32 side)
      : side_(side),
        bytes_(std::size_t{side} * side * 3),
        source_(allocate(bytes_)),
        result_(allocate(bytes_)) {
    check(cudaMemcpy(source_.get(), rgb, bytes_, cudaMemcpyHostToDevice));
    const cudaChannelFormatDesc format = cudaCreateChannelDesc<u8>();
    if (cudaMallocArray(&array_, &format, side * 3, side) != cudaSuccess) {
      cudaGetLastError();
      return;
    }
    check(cudaMemcpy2DToArray(array_, 0, 0, rgb, side * 3, side * 3, side, cudaMemcpyHostToDevice));
    cudaResourceDesc resource{};
    resource.resType = cudaResourceTypeArray;
    resource.res.array.array = array_;
    cudaTextureDesc sampling{};
    sampling.addressMode[0] = sampling.addressMode[1] = cudaAddressModeClamp;
    check(cudaCreateTextureObject(&texture_, &resource, &sampling, nullptr));
  }
  ~CudaLadder() override {
    if (texture_ != 0) cudaDestroyTextureObject(texture_);
    cudaFreeArray(array_);
  }

  bool has_texture() const override { return texture_ != 0; }
  void copy() override {
    check(cudaMemcpyAsync(result_.get(), source_.get(), bytes_, cudaMemcpyDeviceToDevice));
  }

  void run(std::size_t index) override {
    const Rung& rung = rungs.at(index);
    const dim3 grid((side_ * 3 / rung.bytes_across + ladder_group - 1) / ladder_group,
                    (side_ + rung.rows - 1) / rung.rows);
    auto* bytes = reinterpret_cast<u8*>(result_.get());
    switch (index) {
      case 0:
        byte_loads<<<grid, ladder_group>>>(reinterpret_cast<u8*>(source_.get()), bytes, side_, side_);
        break;
      case 1:
        texture_reads<<<grid, ladder_group>>>(texture_, bytes, side_, side_);
        break;
      case 2:
        twelve_bytes<<<grid, ladder_group>>>(source_.get(), result_.get(), side_, side_);
        break;
      default:
        local_memory<<<grid, ladder_group>>>(source_.get(), result_.get(), side_, side_);
    }
    check(cudaGetLastError());
  }

  void finish() override { check(cudaStreamSynchronize(nullptr)); }
  void read(u8* result) override { check(cudaMemcpy(result, result_.get(), bytes_, cudaMemcpyDeviceToHost)); }

 private:
  u32 side_;
  std::size_t bytes_;
  std::shared_ptr<u32> source_;
  std::shared_ptr<u32> result_;
  cudaArray_t array_ = nullptr;
  cudaTextureObject_t texture_ = 0;
};

}  // namespace

std::unique_ptr<Ladder> cuda_ladder(std::size_t device, const std::uint8_t* rgb, std::uint32_t side) {
  check(cudaSetDevice(static_cast<int>(device)));
  return std::make_unique<CudaLadder>(rgb, side);
}

}  // namespace sclpp::bench
