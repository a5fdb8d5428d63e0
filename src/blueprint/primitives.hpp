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
  acts,    ///< Makes something, or acts on the world outside the program.
  writes,  ///< Changes the object that is its first argument.
};

// X(name, argument words, result words, effect). The comments give the signatures.
// clang-format off
#define LIMN_TEXT_PRIMITIVES(X)                                                                                  \
  X(text_new, 0, 1, acts)                 /* () -> string */                                                     \
  X(text_append, 2, 0, acts)              /* (a string still being built, string) */                             \
  X(text_append_i32, 2, 0, acts)                                                                                 \
  X(text_append_u32, 2, 0, acts)                                                                                 \
  X(text_append_f32, 2, 0, acts)                                                                                 \
  X(text_append_f16, 2, 0, acts)                                                                                 \
  X(text_append_f64, 3, 0, acts)                                                                                 \
  X(text_equal, 2, 1, query)              /* (string, string) -> bool */                                         \
  X(text_length, 1, 1, query)             /* (string) -> i32, in code points */                                  \
  X(stop, 2, 0, acts)                     /* (StopReason, message) ends the program with an error */

#define LIMN_RUNTIME_PRIMITIVES(X)                                                                               \
  X(print, 1, 0, acts)                    /* (line) */                                                           \
  X(key_down, 1, 1, query)                /* (name) -> bool */                                                   \
  X(key_pressed, 1, 1, query)             /* (name) -> bool, true for one frame */                               \
  X(typed_text, 0, 1, query)              /* () -> string */                                                     \
  X(touches, 0, 1, query)                 /* () -> list<TouchRecord> */                                          \
  X(fresh_canvas, 0, 1, acts)             /* () -> Texture: the canvas, cleared to opaque black */               \
  X(texture_create, 3, 1, acts)           /* (width, height, TextureFormat) -> Texture */                        \
  X(texture_create_scaled, 2, 1, acts)    /* (scale: f32, TextureFormat) -> Texture that follows the canvas */   \
  X(texture_size, 1, 2, query)            /* (Texture) -> vec2i */                                               \
  X(texture_clear, 5, 0, writes)          /* (Texture, vec4f); also clears its depth */                          \
  X(texture_read, 3, 4, acts)             /* (Texture, vec2i) -> vec4f */                                        \
  X(texture_write, 7, 0, writes)          /* (Texture, vec2i, vec4f) */                                          \
  X(gpu_sync, 0, 0, acts)                                                                                        \
  X(mesh_create, 2, 1, acts)              /* (list<VertexRecord>, list<u32>) -> Mesh */                          \
  X(mesh_counts, 1, 2, query)             /* (Mesh) -> vec2i: vertices, indices */                               \
  X(shape_create, 6, 1, acts)             /* (ShapeRecord) -> Mesh, the same one for equal records */            \
  X(image_load, 2, 1, acts)               /* (path, data: bool) -> Texture */                                    \
  X(mesh_load, 1, 1, acts)                /* (path) -> Mesh */                                                   \
  X(model_load, 1, 7, acts)               /* (path) -> ModelRecord */
// clang-format on

/// The VM serves the text primitives itself and hands the others to its host.
enum class Primitive : uint8_t {
#define LIMN_ENUMERATOR(name, ...) name,
  LIMN_TEXT_PRIMITIVES(LIMN_ENUMERATOR) LIMN_RUNTIME_PRIMITIVES(LIMN_ENUMERATOR)
#undef LIMN_ENUMERATOR
};

struct PrimitiveInfo {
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

enum class StopReason : Word { assertion, argument };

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

/// A `@reference struct`, so it lives in a list of one element.
struct MaterialRecord {
  std::array<float, 4> color;
  std::array<float, 3> emissive;
  float metallic;
  float roughness;
  float normal_scale;
  float occlusion_strength;
  float alpha_cutoff;  ///< Zero unless the material is masked.
  Word blended;
  Word double_sided;
  /// Colour, metallic-roughness, normal, occlusion, emissive. An absent texture is a neutral one.
  std::array<Ref, 5> textures;
  /// A `mat3x2f` for each texture.
  std::array<std::array<float, 6>, 5> uv_transforms;
};

struct PartRecord {
  Ref mesh;
  std::array<float, 16> transform;
  Ref material;
};

struct ModelRecord {
  Ref parts;                 ///< list<PartRecord>
  std::array<float, 3> low;  ///< The corners of a box around all parts, as they are placed.
  std::array<float, 3> high;
};

template <class Record>
inline constexpr uint32_t words_of = sizeof(Record) / sizeof(Word);

}  // namespace limn
