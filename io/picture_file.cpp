#include "sclpp/io/image_file.hpp"

#include <png.h>

#include <span>

#include "sclpp/error.hpp"
#include "sclpp/host_memory.hpp"
#include "sclpp/io/output_file.hpp"

namespace sclpp::io {

void write_png(const std::filesystem::path& path, const Picture& picture) {
  if (picture.width > PNG_USER_WIDTH_MAX || picture.height > PNG_USER_HEIGHT_MAX || picture.rgba.empty() ||
      picture.rgba.size() != picture.width * picture.height * 4) {
    fail("{}: cannot write a picture of {}x{} pixels from {} bytes", path.string(), picture.width,
         picture.height, picture.rgba.size());
  }
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = picture.width;
  image.height = picture.height;
  image.format = PNG_FORMAT_RGBA;
  image.flags = PNG_IMAGE_FLAG_FAST;

  OutputFile file(path);
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  const auto encoded = allocate_host_bytes(size);
  if (png_image_write_to_memory(&image, encoded.get(), &size, 0, picture.rgba.data(), 0, nullptr) == 0) {
    fail("{}: cannot encode the picture: {}", path.string(), image.message);
  }
  file.write(std::span(encoded.get(), size));
  file.commit();
}

}  // namespace sclpp::io
