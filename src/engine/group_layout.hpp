#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "blueprint/blueprint.hpp"
#include "limn/layouts.hpp"
#include "limn/values.hpp"

namespace limn::engine {

/// Something that can be given a value by name: a uniform, or a binding that takes a resource or a sampler.
struct Variable {
  static constexpr uint32_t no_field = ~0U;

  /// The `key` of a value whose bytes go into the block as they are, if there can be one.
  uint64_t exact = 0;
  uint32_t offset = 0;  ///< In the block.
  uint32_t size = 0;
  uint32_t group = 0;
  uint32_t slot = 0;  ///< Its position in its group.
  uint32_t field = no_field;
  bool ambiguous = false;  ///< Another has the same name.
  uint64_t name = 0;       ///< Its hash.
};

/// Marks the variables that their names do not tell apart.
void mark_ambiguous(std::span<Variable> variables);
/// Null if none has the value's name.
Result<const Variable*> find_variable(std::span<const Variable> variables, const Value& value);

/// One group of a program, with all that it takes to fill it by name.
struct GroupLayout {
  GroupLayout(uint32_t group, std::span<const Slot> all_slots);

  Result<> check(const Variable& uniform, const Value& value) const;
  /// Follows the plan into `block`, with a value that has passed `check`.
  void write(const Variable& uniform, const Value& value, std::byte* block) const;
  /// Such as `group 1 (material)` or `group 3`.
  std::string title() const;
  /// Such as `{tint: vec4f, albedo}`.
  std::string summary() const;
  /// Why a bind group that was made for `older` does not serve this.
  std::string difference(const GroupLayout& older) const;

  uint32_t index;
  std::vector<Slot> slots;
  std::vector<LayoutEntry> entries;              ///< By slot.
  std::vector<std::vector<std::byte>> defaults;  ///< By slot: a uniform block as the shader would have it.
  std::vector<Variable> variables;
  /// Covers all that a bind group depends on, and so neither the defaults nor which stages use what.
  uint64_t signature = 0;
  uint64_t defaults_hash = 0;
};

}  // namespace limn::engine
