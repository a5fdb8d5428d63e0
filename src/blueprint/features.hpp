#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "blueprint/primitives.hpp"

/// The functions that a renderer calls, or links into its own programs.
namespace limn {

enum class CallKind : uint8_t { surface, pixel_effect, feature, pipeline };

/// As in `limn::Hook`.
inline constexpr std::array<std::string_view, 9> hook_names{"before_shadows", "after_shadows",      "before_opaque",
                                                            "after_opaque",   "before_transparent", "after_transparent",
                                                            "before_post",    "after_post",         "before_output"};
inline constexpr uint32_t first_hook_with_color = 3;
inline constexpr uint32_t first_hook_after_scene = 5;
inline constexpr uint32_t hook_of_effects = 7;

/// A value that goes by name between C++, host code and shaders.
struct NamedValue {
  std::string name;
  std::string type;  ///< As the author would write it.
  bool is_texture = false;
  uint32_t words = 0;
  std::vector<Word> usual;  ///< A parameter's default. Empty unless it has a constant one.
  bool is_plain = true;     ///< It holds no references.
  uint32_t enumerators = 0;
};

struct Callable {
  /// The name of a feature or a pipeline among the program's exports starts with this.
  static constexpr char export_mark = '@';

  std::string name;  ///< With its module's path, unless it is in the entry file.
  CallKind kind;
  uint32_t hook = 0;
  std::vector<NamedValue> parameters;  ///< Those after the ones that the renderer gives.
  uint32_t shape = 0;                  ///< Covers their names and types.
  Place place;

  // What a feature's code may use.
  bool samples_color = false;
  bool samples_depth = false;
  ShaderFeatures features;
};

/// A `Feature`, a `Pipeline` or a `SurfaceFunction`: a call that lacks only what the renderer gives.
struct CallRecord {
  Ref function;  ///< A `Callable::name`, or none.
  Word shape;
  Word site;      ///< Tells apart the places that make such calls, alike in each version of the program.
  Ref arguments;  ///< A list of their words, or none if there are no words.
};

struct Features {
  /// The export that returns the words of `shared`, if there are any.
  static constexpr std::string_view shared_export = "@";

  std::vector<Callable> callables;
  /// The CPU's state that surfaces, effects and entry points read.
  std::vector<NamedValue> shared;
};

}  // namespace limn
