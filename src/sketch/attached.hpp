#pragma once

#include <optional>
#include <vector>

#include "vm/heap.hpp"

namespace limn::sketch {

/// Something beside some of a heap's objects, until they are collected. `sweep` must follow each collection.
template <class Item>
class Attached {
 public:
  /// It lasts until the next `attach`. Null for none.
  Item* find(Ref ref) {
    const uint32_t index = vm::Heap::index(ref);
    return index < items_.size() && items_[index] ? &*items_[index] : nullptr;
  }

  Item& attach(Ref ref, Item item) {
    const uint32_t index = vm::Heap::index(ref);
    if (index >= items_.size()) items_.resize(index + 1);
    if (!items_[index]) owners_.push_back(ref);
    return items_[index].emplace(std::move(item));
  }

  std::span<const Ref> owners() const { return owners_; }

  void detach_if(auto goes) {
    std::erase_if(owners_, [&](Ref ref) {
      if (!goes(ref, *find(ref))) return false;
      items_[vm::Heap::index(ref)].reset();
      return true;
    });
  }

  /// Shows each item to `last_look` before it goes.
  void sweep(const vm::Heap& heap, auto last_look) {
    detach_if([&](Ref ref, const Item& item) {
      if (heap.is_live(ref)) return false;
      last_look(item);
      return true;
    });
  }
  void sweep(const vm::Heap& heap) {
    sweep(heap, [](const Item&) {});
  }

 private:
  std::vector<std::optional<Item>> items_;
  std::vector<Ref> owners_;
};

}  // namespace limn::sketch
