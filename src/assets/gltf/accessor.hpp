#pragma once

#include <optional>

#include "assets/gltf/document.hpp"

namespace limn::assets::gltf {

enum class ComponentType : uint16_t { i8 = 5120, u8, i16, u16, u32 = 5125, f32 };

/// Tight elements that come from elsewhere than an accessor's buffer view.
struct Decoded {
  ComponentType type;
  uint32_t components;
  size_t count;
  std::vector<char> bytes;
};

/// A glTF accessor, all of whose bytes are known to exist.
class Accessor {
 public:
  /// Refuses one whose elements have fewer than `fewest` components or more than `most`.
  Accessor(Document& document, const Field& index, uint32_t fewest, uint32_t most,
           std::optional<Decoded> decoded = std::nullopt);
  Accessor(const Accessor&) = delete;
  Accessor(Accessor&&) = default;

  const Field& field() const { return field_; }
  size_t count() const { return count_; }

  /// Copies the elements from `first` on into a member of each item. Components that they lack are left alone.
  template <class Item, class Member>
  void read(size_t first, std::span<Item> items, Member Item::* member) const {
    read_floats(first, items.size(), reinterpret_cast<std::byte*>(&(items.front().*member)), sizeof(Item));
  }

  /// The components of `count` elements from `first` on, as floats or as vectors or matrices of one element each.
  template <class Item>
  std::vector<Item> read(size_t first, size_t count) const {
    const size_t element_size = components_ * sizeof(float);
    document_.spend(field_, count * element_size);
    std::vector<Item> items(count * element_size / sizeof(Item));
    read_floats(first, count, reinterpret_cast<std::byte*>(items.data()), element_size);
    return items;
  }

  /// The same, but refuses an infinity or a NaN.
  template <class Item>
  std::vector<Item> read_finite(size_t first, size_t count) const {
    std::vector<Item> items = read<Item>(first, count);
    check_finite({reinterpret_cast<const float*>(items.data()), count * components_}, first);
    return items;
  }

  /// Refuses components that are not unsigned integers.
  std::vector<uint32_t> read_indices() const;

 private:
  /// Elements in a buffer.
  struct Elements {
    const char* data = nullptr;
    size_t stride = 0;
  };

  Elements locate(const Field& owner, size_t count, size_t element_size) const;
  void locate_sparse(const Field& sparse, size_t element_size);
  void read_floats(size_t first, size_t count, std::byte* target, size_t target_stride) const;
  void check_finite(std::span<const float> values, size_t first) const;
  /// Calls `visit(position after first, bytes)` for each element, and again for those that sparse data replaces.
  template <class Visit>
  void for_each(size_t first, size_t count, Visit visit) const;

  Document& document_;
  Field field_;
  std::optional<Decoded> decoded_;
  ComponentType type_;
  size_t count_;
  uint32_t components_;
  Elements dense_;
  Elements sparse_;
  std::vector<uint32_t> sparse_indices_;
};

}  // namespace limn::assets::gltf
