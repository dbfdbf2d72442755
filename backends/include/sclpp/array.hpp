#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <type_traits>
#include <vector>

#include "sclpp/device.hpp"

namespace sclpp {

/// Bytes on a device, with undefined contents at first. Copies share them. Transfers take their turn in the
/// device's work, and the host memory is free again when they return.
class RawArray {
 public:
  RawArray() = default;
  RawArray(const Device& device, std::size_t bytes);
  /// Over memory that is the device's already; see handle().
  RawArray(const Device& device, std::shared_ptr<void> handle, std::size_t bytes);
  /// The host's bytes for a device to read: a copy, except on the CPU, which shares them.
  static RawArray mirror(const Device& device, std::shared_ptr<const void> host, std::size_t bytes);

  [[nodiscard]] std::size_t bytes() const { return bytes_; }
  void write_bytes(std::size_t offset, const void* host, std::size_t bytes) const;
  /// Writes the whole array while the device goes on with its earlier work, none of which may use this
  /// memory.
  void write_alongside(const void* host) const;
  void read_bytes(std::size_t offset, void* host, std::size_t bytes) const;
  void set_to_zero() const;
  /// The contents in host memory: a copy, except on the CPU, which shares them.
  [[nodiscard]] std::shared_ptr<const void> on_host() const;

  /// Throws unless work on `device` may use this array: it was made there, or both are the CPU.
  void check_device(const Device& device) const;

  /// The back end's own name for the memory. On the CPU and on CUDA it is the address.
  [[nodiscard]] void* handle() const { return memory_ ? memory_->handle.get() : nullptr; }

 private:
  struct Memory {
    Device device;
    std::shared_ptr<void> handle;
  };

  void check_range(std::size_t offset, std::size_t bytes) const;

  std::shared_ptr<const Memory> memory_;
  std::size_t bytes_ = 0;
};

template <class T>
class Array : public RawArray {
  static_assert(std::is_trivially_copyable_v<T>, "an array holds plain data");

 public:
  Array() = default;
  Array(const Device& device, std::size_t count) : RawArray(device, count * sizeof(T)) {}
  Array(const Device& device, std::span<const T> values) : Array(device, values.size()) { write(values); }
  /// The same memory, with a type.
  explicit Array(RawArray memory) : RawArray(std::move(memory)) {}
  /// See RawArray::mirror().
  static Array mirror(const Device& device, std::shared_ptr<const T[]> host, std::size_t count) {
    return Array(RawArray::mirror(device, std::move(host), count * sizeof(T)));
  }

  [[nodiscard]] std::size_t size() const { return bytes() / sizeof(T); }

  void write(std::span<const T> values, std::size_t first = 0) const {
    write_bytes(first * sizeof(T), values.data(), values.size_bytes());
  }
  void read(std::span<T> values, std::size_t first = 0) const {
    read_bytes(first * sizeof(T), values.data(), values.size_bytes());
  }
  [[nodiscard]] std::vector<T> read() const {
    std::vector<T> values(size());
    read(values);
    return values;
  }

  /// The address, on the CPU and on CUDA.
  [[nodiscard]] T* data() const { return static_cast<T*>(handle()); }
};

}  // namespace sclpp
