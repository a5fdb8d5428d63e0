#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "blueprint/blueprint.hpp"
#include "blueprint/buffers.hpp"
#include "blueprint/bytecode.hpp"

namespace limn {

/// Code that builds state: an initialiser or `setup`. A save uses this to decide what to run again.
struct StateCode {
  FunctionIndex function = 0;  ///< Takes and returns nothing. An initialiser stores into its variable.
  /// Covers the code and every constant, function and site that it reaches; not comments, spacing or local names.
  uint64_t fingerprint = 0;
  std::vector<uint32_t> uses;    ///< The variables that it reads or writes, through any call or site.
  std::vector<uint32_t> writes;  ///< Those that it may assign, mutate or draw into. Neither list has its own variable.
};

enum class WidgetKind : uint8_t { slider, toggle, color };

/// The variable is one i32 or f32 for a slider, a bool for a toggle, and three or four f32 for a colour.
struct Widget {
  WidgetKind kind;
  bool integer = false;
  std::array<float, 2> range{};
};

/// A module-scope `var` or `let`.
struct Variable {
  std::string name;    ///< Bare in the entry file, else qualified, as in `package::lib::noise::seed`.
  uint64_t type_hash;  ///< Equal if values of one type are good for the other, across compiles.
  uint32_t address;
  uint32_t words;
  bool holds_references;
  StateCode initializer;
  std::optional<Widget> widget;
  Place place;
};

/// A function that a runtime may call: `frame`, or one marked `@export` in the entry file.
struct Export {
  std::string name;
  FunctionIndex function;
};

struct Features;

/// A compiled program. It is immutable, so engines and threads can share it.
struct Program {
  Bytecode bytecode;
  std::vector<Blueprint> blueprints;
  std::vector<ElementLayout> layouts;  ///< Of the buffers that it can make.
  std::vector<Variable> variables;     ///< In the order in which they are initialised.
  std::optional<StateCode> setup;
  std::vector<Export> exports;
  std::shared_ptr<const Features> features;  ///< Null unless it has something for a renderer.

  std::optional<FunctionIndex> find_export(std::string_view name) const;
};

}  // namespace limn
