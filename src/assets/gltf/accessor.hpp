#pragma once

#include <optional>

#include "assets/gltf/document.hpp"

namespace limn::assets::gltf {

/// A glTF accessor of scalars or vectors, all of whose bytes are known to exist.
class Accessor {
 public:
  /// Refuses one whose elements have fewer than `fewest` components or more than `most`.
  Accessor(Document& document, const Field& index, uint32_t fewest, uint32_t most);

  const Field& field() const { return field_; }
  size_t count() const { return count_; }

  /// Copies the elements from `first` on into a member of each item. Components that they lack are left alone.
  template <class Item, class Member>
  void read(size_t first, std::span<Item> items, Member Item::* member) const {
    read_floats(first, items.size(), reinterpret_cast<std::byte*>(&(items.front().*member)), sizeof(Item));
  }

  /// Refuses components that are not unsigned integers.
  std::vector<uint32_t> read_indices() const;

 private:
  /// Elements in a buffer.
  struct Elements {
    const char* data = nullptr;
    size_t stride = 0;
  };

  Elements locate(Document& document, const Field& owner, size_t count, size_t element_size) const;
  void locate_sparse(Document& document, const Field& sparse, size_t element_size);
  void read_floats(size_t first, size_t count, std::byte* target, size_t target_stride) const;
  /// Calls `visit(position after first, bytes)` for each element, and again for those that sparse data replaces.
  template <class Visit>
  void for_each(size_t first, size_t count, Visit visit) const;

  Field field_;
  size_t count_;
  uint32_t components_;
  Elements dense_;
  Elements sparse_;
  std::vector<uint32_t> sparse_indices_;
};

}  // namespace limn::assets::gltf
