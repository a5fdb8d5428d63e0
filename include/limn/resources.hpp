#pragma once

#include <cstddef>
#include <memory>
#include <ranges>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "limn/layouts.hpp"
#include "limn/result.hpp"

// Copies of a handle are the same object. It lives until the last is gone and the GPU has finished with it.
namespace limn {

namespace live {
struct BindGroupState;
struct ReadbackState;
struct ResourceState;
}  // namespace live
class Values;

/// Borrows the bytes of an array, a vector or a span.
struct Bytes {
  /// The one kind of number that the items are made of. Its size is 0 for structs.
  struct Number {
    size_t size = 0;
    bool is_float = false;
  };

  template <class T>
  static consteval Number number_of() {
    if constexpr (std::is_arithmetic_v<T>) {
      return {sizeof(T), std::is_floating_point_v<T>};
    } else if constexpr (requires { typename T::value_type; }) {
      return number_of<typename T::value_type>();
    } else {
      return {};
    }
  }

  Bytes() = default;
  template <std::ranges::contiguous_range Range>
    requires std::is_trivially_copyable_v<std::ranges::range_value_t<Range>>
  Bytes(const Range& items)
      : all(std::as_bytes(std::span(items))),
        item_size(sizeof(std::ranges::range_value_t<Range>)),
        number(number_of<std::ranges::range_value_t<Range>>()) {}

  std::span<const std::byte> all;
  size_t item_size = 1;
  Number number;
};

class Buffer {
 public:
  Buffer() = default;
  explicit operator bool() const { return state_ != nullptr; }
  bool operator==(const Buffer&) const = default;

  uint64_t size() const;
  /// All passes of the next frame to be submitted see it. The offset and the size are multiples of 4.
  [[nodiscard]] Result<> write(Bytes bytes, uint64_t offset = 0) const;

 private:
  friend struct live::Access;
  explicit Buffer(std::shared_ptr<live::ResourceState> state) : state_(std::move(state)) {}

  std::shared_ptr<live::ResourceState> state_;
};

/// It has one mip level.
struct TextureOptions {
  uint32_t width = 0;
  uint32_t height = 0;
  TextureFormat format = TextureFormat::rgba8unorm_srgb;
  TextureDimension dimension = TextureDimension::d2;  ///< Not `d1` or `cube_array`.
  uint32_t layers = 1;                                ///< Or the depth. A cube has 6.
  bool storage = false;                               ///< Whether shaders may write it. It then starts as zeroes.
  std::string label = "texture";
};

class Texture {
 public:
  Texture() = default;
  explicit operator bool() const { return state_ != nullptr; }
  bool operator==(const Texture&) const = default;

  uint32_t width() const;
  uint32_t height() const;
  /// All of its pixels, in tight rows from the top. All passes of the next frame to be submitted see them.
  [[nodiscard]] Result<> write(Bytes pixels) const;

 private:
  friend struct live::Access;
  explicit Texture(std::shared_ptr<live::ResourceState> state) : state_(std::move(state)) {}

  std::shared_ptr<live::ResourceState> state_;
};

/// Values for one group of any pipeline with an equal layout. A uniform that it was never given has the shader's
/// default, and follows edits to that.
class BindGroup {
 public:
  BindGroup() = default;

  /// False for a null group, and for a layout that could not be had.
  bool fits(const Result<BindLayout>& layout) const;
  /// Draws see the values that the group had when it was bound. After an error it is as it was.
  [[nodiscard]] Result<> write(Values values) const;

 private:
  friend struct live::Access;
  explicit BindGroup(std::shared_ptr<live::BindGroupState> state) : state_(std::move(state)) {}

  std::shared_ptr<live::BindGroupState> state_;
};

/// The contents of a texture or a buffer, on their way back from the GPU.
class Readback {
 public:
  Readback() = default;

  /// Whether `take` would not wait.
  bool ready() const;
  /// Gives them once, in tight rows from the top. Its frame must have been submitted.
  Result<std::vector<std::byte>> take() const;

 private:
  friend struct live::Access;
  explicit Readback(std::shared_ptr<live::ReadbackState> state) : state_(std::move(state)) {}

  std::shared_ptr<live::ReadbackState> state_;
};

}  // namespace limn
