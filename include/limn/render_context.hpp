#pragma once

#include <glm/vec2.hpp>
#include <optional>
#include <span>
#include <string_view>

#include "limn/arguments.hpp"
#include "limn/callback.hpp"
#include "limn/camera.hpp"
#include "limn/frame.hpp"
#include "limn/material.hpp"
#include "limn/render_hooks.hpp"

// What a pipeline records a view with. A mistake fails the frame, of which nothing is then submitted, and later calls
// do nothing. Contexts and handles are lent for one view of one frame: to use one after that is such a mistake.
namespace limn {

class Node;
class Scene;

namespace render {
struct Access;
class Host;

/// Names something in the view or the callback that has this lease. No lease is given twice.
class Leased {
 public:
  explicit operator bool() const { return lease_ != 0; }
  bool operator==(const Leased&) const = default;

 private:
  friend struct Access;

  uint64_t lease_ = 0;
  uint32_t index_ = 0;
};
}  // namespace render

/// A texture of this view. A pass that uses it sees what the passes before have left there.
class Target : public render::Leased {};
/// The objects and the lights that the camera sees.
class Culled : public render::Leased {};
class DrawList : public render::Leased {};

struct TargetOptions {
  TextureFormat format = TextureFormat::rgba16float;
  glm::uvec2 size{0};  ///< By default that of the view, times `scale`.
  float scale = 1;
  uint32_t samples = 1;  ///< 1 or 4.
};

/// A texture that carries one frame's result to the next.
struct History {
  Target previous;  ///< Zero unless `valid`.
  Target next;      ///< If a pass writes it and the frame is submitted, the next frame has it as `previous`.
  bool valid = false;
};

struct CullOptions {
  uint32_t layers = all_layers;  ///< Narrows those of the camera.
};

/// Which of a culled scene's objects a list takes. The first is in the order that is quickest, the others back to
/// front.
enum class Queue : uint8_t {
  opaque,        ///< With those that are masked.
  transmissive,  ///< They refract the value `behind`, if their pass gives one.
  transparent,
  all,  ///< In the order that is quickest, and each drawn as if it were opaque.
};

/// A role is the name of a program. These are in `std/render`, and any other is the library's own.
namespace role {
inline constexpr std::string_view forward = "forward";        ///< Lit, premultiplied colour.
inline constexpr std::string_view depth = "depth";            ///< No colour.
inline constexpr std::string_view shadow = "shadow";          ///< No colour.
inline constexpr std::string_view picking = "picking";        ///< One more than the node's index, for `r32uint`.
inline constexpr std::string_view motion = "motion";          ///< How far in uv it has come since the last frame.
inline constexpr std::string_view attributes = "attributes";  ///< Colour and metal; normal and roughness; emission.
}  // namespace role

struct ListOptions {
  std::string_view role = role::forward;
  std::optional<Material> material;  ///< In place of each object's own.
};

struct ScenePassOptions {
  std::string_view label = "scene";
  std::array<Target, 8> colors;
  std::optional<Color> clear = Color{};  ///< Or `keep`.
  Target resolve;                        ///< Gets the average of the samples of the first colour.
  Target depth;
  bool clear_depth = true;
  bool write_depth = true;  ///< Otherwise the pass only tests, and may also sample it.
  std::optional<Rect> viewport;
};

/// How the numbers in a target stand for colour.
enum class Encoding : uint8_t { linear, srgb };

/// A `@pixel_effect` function of the library, and its arguments. It borrows both.
struct EffectCall {
  std::string_view function;
  Values arguments;
};

/// Draws into one set of targets, for the length of a callback.
class PassContext {
 public:
  /// Values go to the programs by name, ahead of the material's and the view's.
  void draw(DrawList list, Values values = {}) const;
  /// The scene's sky, if it is visible, wherever no depth has been written.
  void draw_sky() const;
  /// Three vertices of a program, or of an entry point that takes `std::render::screen::Screen`.
  void fullscreen(std::string_view program, Values values = {}, Blend blend = Blend::replace) const;
  /// The same, with the lights, the shadows and the sky that a list of `culled` would have.
  void fullscreen(std::string_view program, Culled culled, Values values = {}, Blend blend = Blend::replace) const;

 private:
  friend struct render::Access;
  PassContext(std::weak_ptr<render::Host> host, uint64_t lease) : host_(std::move(host)), lease_(lease) {}

  std::weak_ptr<render::Host> host_;
  uint64_t lease_;
};

/// One camera's view of a scene, and the renderer's services.
class RenderContext {
 public:
  Scene scene() const;
  Camera camera() const;
  /// Of the view, in pixels.
  glm::uvec2 size() const;
  /// Whether it was opened by `view`. Its output is then light, for another pass to use, and not a finished picture.
  bool is_auxiliary() const;
  bool supports(ShaderFeature feature) const;
  /// Fails the frame.
  void fail(Diagnostic error) const;

  /// It holds nothing until a pass writes it.
  Target transient(std::string_view name, const TargetOptions& options = {}) const;
  /// A picture on the device can also be drawn into. It stays its owner's.
  Target import(const Picture& picture) const;
  /// Each view has one of each name. It is not valid at first, nor after its size, its format or the device has
  /// changed.
  History history(std::string_view name, const TargetOptions& options = {}) const;
  glm::uvec2 size_of(Target target) const;
  /// Changes with each pass that writes the target.
  uint32_t version_of(Target target) const;

  /// Brings transforms and the camera up to date for the programs that follow, and builds no list. `cull` does it too.
  void refresh() const;
  Culled cull(const CullOptions& options = {}) const;
  /// Draws what has changed in the shadows of these lights. Lists of `culled` are lit with them from then on.
  void shadows(Culled culled) const;
  DrawList list(Culled culled, Queue queue, const ListOptions& options = {}) const;
  /// Exactly these nodes' own meshes, one by one in this order, be they hidden, out of sight or out of the scene.
  DrawList ordered_list(Culled culled, std::span<const Node> nodes, const ListOptions& options = {}) const;
  DrawList ordered_list(Culled culled, std::initializer_list<Node> nodes, const ListOptions& options = {}) const;
  /// How many primitives it draws.
  uint32_t count(DrawList list) const;

  bool has_prepasses(Culled culled, PrepassKind kind) const;
  void prepasses(Culled culled, PrepassKind kind);

  void scene_pass(const ScenePassOptions& options, Callback<PassContext&> draw) const;
  /// A pass of one `PassContext::fullscreen`.
  void fullscreen(std::string_view program, Target target, Values values = {}, Blend blend = Blend::replace) const;
  /// Of one format. It copies what overlaps.
  void copy(Target source, Target target) const;
  /// A copy with all its levels.
  Target with_mips(Target source) const;
  /// One pass that runs the effects in turn, on linear colour with straight alpha. It gives that, premultiplied. If
  /// `source` is as a pass resolved it, they run on each of its samples, where the device can read those.
  void apply(Target source, Encoding encoding, std::span<const EffectCall> effects, Target target) const;
  void apply(Target source, Encoding encoding, std::initializer_list<EffectCall> effects, Target target) const {
    apply(source, encoding, std::span(effects), target);
  }
  /// The same into the view's output, which gets the only encoding that it needs.
  void present(Target source, Encoding encoding = Encoding::linear, std::span<const EffectCall> effects = {}) const;
  void present(Target source, Encoding encoding, std::initializer_list<EffectCall> effects) const {
    present(source, encoding, std::span(effects));
  }
  /// A copy that lasts as long as the view, for an effect that is to be applied later.
  EffectCall kept(const EffectCall& effect) const;

  /// Records another camera's view into `target`, before this one has culled. It has a context of its own, and this one
  /// is refused until `record` returns. Such a view cannot open another.
  void view(const Camera& camera, Target target, Callback<RenderContext&> record) const;

 private:
  friend struct render::Access;
  RenderContext(std::weak_ptr<render::Host> host, uint64_t lease) : host_(std::move(host)), lease_(lease) {}

  std::weak_ptr<render::Host> host_;
  uint64_t lease_;
};

}  // namespace limn
