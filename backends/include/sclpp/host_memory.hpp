#pragma once

#include <cstddef>
#include <memory>

namespace sclpp {

/// Uninitialised host memory, aligned for any vector. Large blocks ask for huge pages, which makes their
/// first touch several times cheaper. Throws Error if there is not enough.
std::shared_ptr<std::byte[]> allocate_host_bytes(std::size_t bytes);

template <class T>
std::shared_ptr<T[]> allocate_host(std::size_t count) {
  return std::reinterpret_pointer_cast<T[]>(allocate_host_bytes(count * sizeof(T)));
}

/// Lets a Volume or a table refer to memory that the caller keeps alive.
template <class T>
std::shared_ptr<T[]> borrow(T* data) {
  return {std::shared_ptr<void>{}, data};
}

}  // namespace sclpp
