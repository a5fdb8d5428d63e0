#pragma once

#include <span>
#include <string>
#include <vector>

#include "sketch/sketch.hpp"

namespace limn::app {

/// The textures and buffers that a program holds, each named after the first variable that leads to it.
class ResourceList {
 public:
  struct Entry {
    std::string name;  ///< Such as `glow`, or `layers #2` if the variable leads to several.
    Ref ref;
    vm::ResourceKind kind;
  };

  /// The references are good until the program next runs.
  void refresh(sketch::Sketch& sketch);

  /// The canvas is the first.
  std::span<const Entry> entries() const { return {entries_.data(), count_}; }
  // These give null if there is none.
  const Entry* find(std::string_view name) const;
  const Entry* find(Ref ref) const;

 private:
  void add(std::string_view name, Ref ref, vm::ResourceKind kind);

  std::vector<Entry> entries_;  ///< Those past `count_` only keep their memory.
  size_t count_ = 0;
};

}  // namespace limn::app
