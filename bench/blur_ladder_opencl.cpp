#include <vector>

#include "blur_ladder.hpp"
#include "opencl/kernel_sources.hpp"
#include "sclpp/sclpp.hpp"

namespace sclpp::bench {
namespace {

constexpr const char* ladder_source =
#include "blur_ladder.inc"
    ;

class OpenClLadder final : public Ladder {
 public:
  OpenClLadder(std::size_t device, const std::uint8_t* rgb, std::uint32_t side)
      : side_(side),
        context_(opencl_devices().at(device)),
        queue_(context_.queue()),
        program_(context_, ladder_source,
                 {.options = "-cl-std=CL1.2", .headers = opencl::kernel_sources(), .name = "blur_ladder.cl"}),
        source_(context_, std::size_t{side} * side * 3),
        result_(context_, source_.bytes()) {
    queue_.write(source_, 0, rgb, source_.bytes());
    const cl_image_format format{CL_R, CL_UNSIGNED_INT8};
    cl_image_desc shape{};
    shape.image_type = CL_MEM_OBJECT_IMAGE2D;
    shape.image_width = std::size_t{side} * 3;
    shape.image_height = side;
    texture_ = clCreateImage(context_.handle(), CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, &format, &shape,
                             const_cast<std::uint8_t*>(rgb), nullptr);
  }
  ~OpenClLadder() override {
    if (texture_ != nullptr) clReleaseMemObject(texture_);
  }

  [[nodiscard]] bool has_texture() const override { return texture_ != nullptr; }
  void copy() override { queue_.copy(source_, 0, result_, 0, source_.bytes()); }

  void run(std::size_t index) override {
    const Rung& rung = rungs.at(index);
    const Kernel kernel = program_[rung.kernel];
    const std::size_t group =
        std::min({ladder_group, kernel.largest_group(), context_.device().largest_group_per_axis[0]});
    const std::size_t items = std::size_t{side_} * 3 / rung.bytes_across;
    const std::array arguments{
        index == texture_rung ? Argument::value(&texture_, sizeof(cl_mem)) : Argument::buffer(source_),
        Argument::buffer(result_), Argument::value(&side_, sizeof side_),
        Argument::value(&side_, sizeof side_)};
    queue_.submit(kernel, {(items + group - 1) / group * group, (side_ + rung.rows - 1) / rung.rows},
                  Group(group), arguments);
  }

  void finish() override { queue_.finish(); }
  void read(std::uint8_t* result) override { queue_.read(result_, 0, result, result_.bytes()); }

 private:
  std::uint32_t side_;
  Context context_;
  Queue queue_;
  Program program_;
  RawBuffer source_;
  RawBuffer result_;
  cl_mem texture_ = nullptr;
};

}  // namespace

std::unique_ptr<Ladder> opencl_ladder(std::size_t device, const std::uint8_t* rgb, std::uint32_t side) {
  return std::make_unique<OpenClLadder>(device, rgb, side);
}

}  // namespace sclpp::bench
