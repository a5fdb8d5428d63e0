#pragma once

#include <memory>
#include <unordered_map>
#include <unordered_set>

#include "base/hash.hpp"
#include "engine/build.hpp"
#include "engine/pipelines.hpp"
#include "render/inputs.hpp"

namespace limn {
class Jobs;
class Shaders;
}  // namespace limn

namespace limn::render {

/// The module that a library or a sketch must have for a renderer to draw with it.
inline constexpr std::string_view standard_module = "std::render::roles";

struct ProgramRequest {
  std::string_view name;  ///< Of a program, or of a fragment stage that follows `cover`.
  Variants variants;
  std::span<const std::string_view> chain;  ///< The surface, or the effects.
};

enum class VertexStreams : uint8_t {
  none,
  plain,     ///< `scene::Vertex`, and an object for each instance.
  extended,  ///< And `VertexExtras`.
};

/// All that a pipeline depends on, besides its program and its targets.
struct RasterState {
  Blend blend = Blend::replace;
  Compare compare = Compare::always;
  bool write_depth = false;
  Cull cull = Cull::none;
  Topology topology = Topology::triangle_list;
  VertexStreams streams = VertexStreams::none;
  Raster raster;

  bool operator==(const RasterState&) const = default;
};

/// Links programs as they are asked for, builds their pipelines, and keeps them up with the sources. All the renderers
/// of an engine share one.
class Programs {
 public:
  /// With no jobs, `offer` links on the calling thread. Both they and the engine outlive this.
  Programs(engine::Engine& engine, std::shared_ptr<const Shaders> shaders, Jobs* jobs, OnDiagnostic warn);
  ~Programs();

  CodeTargets targets() const { return targets_; }
  /// The `@variant` of this name, which must be a literal.
  Variants variant(std::string_view name);
  /// Good until the next `adopt`. It may still be building until `wait`. With no targets it is a kernel's.
  Result<const engine::Build*> pipeline(const ProgramRequest& request, const engine::TargetLayout& targets,
                                        const RasterState& state);
  Result<> wait();

  /// Refuses a value that no shader takes.
  Result<> check_name(const Value& value) const;
  /// Whether a `@surface` or a `@pixel_effect` has that parameter. One that does not exist has all, and fails to link.
  bool is_parameter(std::string_view function, std::string_view name) const;
  /// Whether a `@surface` may move vertices, and so out of their mesh's bounds.
  bool moves_vertices(std::string_view surface) const;
  /// Whether a `@pixel_effect` would not do the same in a kernel. If an edit has removed it, the answer stays as it
  /// was, so that its programs can go on.
  bool needs_fragments(std::string_view effect);

  /// Starts to link and build, from newer sources, all that has been in use. It replaces any earlier offer.
  void offer(std::shared_ptr<const Shaders> shaders);
  /// For an offer that is sure to be adopted: programs that are new from now on are linked from its sources.
  void use_offer_for_new();
  /// Whether `adopt` would not wait. It is true if nothing is on offer.
  bool ready();
  /// For between frames: puts the offer in force, whole. A program that no longer links goes on as it was, and warns.
  void adopt();
  /// Advances with each `adopt` that changes any program, so that what was drawn and kept can be drawn again.
  uint64_t revision() const { return revision_; }
  /// Advances whenever `is_parameter` or `moves_vertices` may answer otherwise.
  uint64_t sources() const { return sources_; }

 private:
  struct Code;
  struct Program;
  struct Offer;

  Result<Program*> find(const ProgramRequest& request);
  std::shared_ptr<Code> code_for(std::shared_ptr<const engine::LinkedProgram> linked);
  Result<const engine::Build*> build(Code& code, const engine::TargetLayout& targets, const RasterState& state);
  void take_shaders(std::shared_ptr<const Shaders> shaders);
  void start_offered_builds();

  engine::Engine& engine_;
  Jobs* jobs_;
  OnDiagnostic warn_;
  CodeTargets targets_;
  std::shared_ptr<const Shaders> shaders_;
  std::unordered_set<uint64_t, SpreadBits> declared_;          ///< The hashes of the names that shaders take.
  std::unordered_set<uint64_t, SpreadBits> fragment_effects_;  ///< Likewise, of the effects that need fragments.
  std::vector<std::string_view> variants_;
  std::unordered_map<uint64_t, std::unique_ptr<Program>, SpreadBits> programs_;
  std::unordered_map<uint64_t, std::weak_ptr<Code>> codes_;  ///< By the hash of the blueprint.
  std::vector<std::pair<std::shared_ptr<Code>, const engine::Build*>> unfinished_;
  std::shared_ptr<Offer> offer_;
  uint64_t adoptions_ = 0;
  uint64_t revision_ = 0;
  uint64_t sources_ = 0;
  uint64_t builds_ = 0;
};

}  // namespace limn::render
