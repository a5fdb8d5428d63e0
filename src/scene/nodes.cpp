#include "scene/nodes.hpp"

namespace limn::scene {

uint32_t Nodes::add(uint32_t parent) {
  const uint32_t index = slots_.take();
  lengthen(cores_, count());
  lengthen(details_, count());
  lengthen(changed_, count());
  cores_[index] = {.generation = cores_[index].generation, .changes = cores_[index].changes};
  if (parent != none) details_[index].layers = details_[parent].layers;
  link(index, parent);
  mark(index, change::dressed);
  return index;
}

void Nodes::bury(uint32_t index) {
  ++cores_[index].generation;
  cores_[index].set(flag::removed, true);
  mark(index, change::dressed);
}

void Nodes::release(uint32_t index) {
  details_[index] = {};
  cores_[index].flags = flag::removed;
  // An index that has had every generation retires.
  if (cores_[index].generation != 0) slots_.give_back(index);
}

void Nodes::link(uint32_t index, uint32_t parent) {
  cores_[index].parent = parent;
  mark(index, change::turned | change::relinked);
  if (parent == none) return;
  uint32_t& first = cores_[parent].first_child;
  if (first == none) {
    first = index;
  } else {
    details_[index].previous = details_[first].previous;
    cores_[details_[first].previous].next = index;
  }
  details_[first].previous = index;
}

void Nodes::unlink(uint32_t index) {
  const uint32_t parent = std::exchange(cores_[index].parent, none);
  if (parent == none) return;
  const uint32_t next = std::exchange(cores_[index].next, none);
  const uint32_t previous = details_[index].previous;
  uint32_t& first = cores_[parent].first_child;
  details_[next == none ? first : next].previous = previous;
  (first == index ? first : cores_[previous].next) = next;
}

NodeExtra& Nodes::extra(uint32_t index) {
  std::unique_ptr<NodeExtra>& extra = details_[index].extra;
  if (!extra) extra = std::make_unique<NodeExtra>();
  return *extra;
}

void Nodes::set_local(uint32_t index, const Transform& local) {
  set_position(index, local.translation);
  set_rotation(index, local.rotation);
  set_scale(index, local.scale);
}

uint32_t Nodes::root_of(uint32_t index) const {
  while (cores_[index].parent != none) index = cores_[index].parent;
  return index;
}

bool Nodes::is_within(uint32_t index, uint32_t ancestor) const {
  if (cores_[ancestor].first_child == none) return index == ancestor;
  while (index != none && index != ancestor) index = cores_[index].parent;
  return index == ancestor;
}

}  // namespace limn::scene
