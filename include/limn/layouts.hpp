#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "limn/gpu_types.hpp"

namespace limn {

namespace engine {
struct GroupLayout;
}
namespace live {
struct Access;
}

/// An input of more than 16 bytes has two attributes, at its location and the next.
struct VertexAttribute {
  uint32_t location = 0;
  VertexFormat format = VertexFormat::float32;
  uint32_t offset = 0;
  // In a derived layout, these are the shader's input's. A pipeline's options need neither.
  std::string type;
  std::string name;

  bool operator==(const VertexAttribute&) const = default;
};

enum class Step : uint8_t { vertex, instance };

/// What one vertex buffer holds.
struct VertexLayout {
  uint32_t stride = 0;
  std::vector<VertexAttribute> attributes;
  Step step = Step::vertex;

  bool operator==(const VertexLayout&) const = default;
};

/// A uniform, and where it lies in its block, in bytes.
struct LayoutField {
  std::string name;
  std::string type;
  uint32_t offset = 0;
  uint32_t size = 0;
};

struct LayoutEntry {
  std::string name;  ///< Of the variable, or of the group for the block of its `@uniform`s.
  uint32_t binding = 0;
  SlotKind kind = SlotKind::uniform_buffer;
  uint32_t size = 0;  ///< The least that a buffer must hold.
  std::vector<LayoutField> fields;
};

/// What a program takes in one group. It never changes: a rebuild that changes the group gives another.
class BindLayout {
 public:
  uint32_t index() const;
  /// By binding. Empty if the program uses nothing in this group.
  std::span<const LayoutEntry> entries() const;

  /// Equal layouts take the same bind groups, whichever programs they came from.
  bool operator==(const BindLayout& other) const;

 private:
  friend struct live::Access;
  explicit BindLayout(std::shared_ptr<const engine::GroupLayout> state) : state_(std::move(state)) {}

  std::shared_ptr<const engine::GroupLayout> state_;
};

/// A group by its number, or by its name: `frame` is 0, `material` 1 and `draw` 2.
class Group {
 public:
  static constexpr uint32_t count = 4;

  constexpr Group(int index) : index_(static_cast<uint32_t>(index)) {}
  constexpr Group(uint32_t index) : index_(index) {}
  Group(std::string_view name);
  template <size_t Size>
  Group(const char (&name)[Size]) : Group(std::string_view(name)) {}

  /// At least `count` if there is no such group.
  constexpr uint32_t index() const { return index_; }

 private:
  uint32_t index_;
};

}  // namespace limn
