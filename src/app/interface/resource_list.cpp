#include "app/interface/resource_list.hpp"

#include <algorithm>

#include "app/interface/text.hpp"
#include "sites/store.hpp"
#include "vm/machine.hpp"

namespace limn::app {

void ResourceList::add(std::string_view name, Ref ref, vm::ResourceKind kind) {
  if (count_ == entries_.size()) entries_.emplace_back();
  Entry& entry = entries_[count_++];
  entry.name = name;
  entry.ref = ref;
  entry.kind = kind;
}

void ResourceList::refresh(sketch::Sketch& sketch) {
  count_ = 0;
  add("canvas", sketch.executor().store().canvas_ref(), vm::ResourceKind::texture);
  vm::Machine* machine = sketch.machine();
  if (!machine) return;
  for (const Variable& variable : machine->program().variables) {
    if (!variable.holds_references) continue;
    const size_t first = count_;
    sketch.executor().heap().visit_resources(machine->variable(variable), [&](Ref ref, vm::ResourceKind kind) {
      if (kind != vm::ResourceKind::mesh && !find(ref)) add(variable.name, ref, kind);
    });
    if (count_ - first < 2) continue;
    for (size_t index = first; index < count_; ++index) entries_[index].name += Line(" #{}", index - first + 1).c_str();
  }
}

const ResourceList::Entry* ResourceList::find(std::string_view name) const {
  const auto found = std::ranges::find(entries(), name, &Entry::name);
  return found == entries().end() ? nullptr : &*found;
}

const ResourceList::Entry* ResourceList::find(Ref ref) const {
  const auto found = std::ranges::find(entries(), ref, &Entry::ref);
  return found == entries().end() ? nullptr : &*found;
}

}  // namespace limn::app
