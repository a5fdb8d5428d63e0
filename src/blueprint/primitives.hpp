#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "blueprint/blueprint.hpp"

/// The whole interface between host code and a runtime. `std/` binds each primitive with `@host(name)`.
namespace limn {

/// A string, a list, a `@reference struct` or a resource. Zero is none, and reads as the empty string.
using Ref = Word;

enum class PrimitiveEffect : uint8_t {
  query,   ///< Changes nothing and gives the same all frame, so a site may capture its result.
  reads,   ///< Changes nothing, and is quick.
  acts,    ///< Makes something, or acts on the world outside the program.
  writes,  ///< Changes the object that is its first argument.
};

/// The values are in `blueprint/primitive_table.hpp`.
enum class Primitive : uint8_t;

struct PrimitiveInfo {
  /// For a count of words that depends on the type of an element.
  static constexpr uint32_t any = UINT32_MAX;

  std::string_view name;
  uint32_t argument_words;
  uint32_t result_words;
  PrimitiveEffect effect;
};
const PrimitiveInfo& primitive_info(Primitive primitive);
std::optional<Primitive> find_primitive(std::string_view name);

/// An enum that Limn code shares with the runtime. A value is the index of its name, as in the C++ enum.
struct HostEnum {
  std::string_view name;
  std::span<const std::string_view> values;
};
std::span<const HostEnum> host_enums();

// Each record below has the words of the struct in `std/` that it is named after. A bool is a word that is 0 or 1.

enum class StopReason : Word { assertion, argument, missing_file };

struct Environment {
  float time;
  float delta;
  int32_t frame;
  std::array<float, 2> size;
  float aspect;
  struct Pointer {
    std::array<float, 2> position;
    std::array<float, 2> uv;
    std::array<float, 2> delta;
    Word down;
    Word pressed;
    float wheel;  ///< Notches since the last frame, positive away from the user.
  } pointer;
  Word focused;
  Word visible;
  Word reloaded;
  Word resized;
};

struct TouchRecord {
  int32_t id;
  std::array<float, 2> position;
  std::array<float, 2> uv;
};

struct VertexRecord {
  std::array<float, 3> position;
  std::array<float, 3> normal;
  std::array<float, 4> tangent;
  std::array<float, 2> uv;
  std::array<float, 4> color;
};

enum class ShapeKind : Word { cube, sphere, plane, torus };

/// `size` is a cube's three edges, a sphere's radius, a plane's extent in x and z, or a torus's ring and tube radii.
/// `segments` goes around the y axis (along x for a plane), then across. What a shape does not use is zero.
struct ShapeRecord {
  ShapeKind kind;
  std::array<float, 3> size;
  std::array<int32_t, 2> segments;
};

template <class Record>
inline constexpr uint32_t words_of = sizeof(Record) / sizeof(Word);  // NOLINT(bugprone-sizeof-expression)

}  // namespace limn
