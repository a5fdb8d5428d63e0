#pragma once

#include <memory>
#include <vector>

#include "engine/engine.hpp"
#include "graph/builders.hpp"
#include "graph/compiler.hpp"

namespace limn::graph {

class Profiler;

/// A texture that carries one frame's result to the next.
struct History {
  Texture previous;  ///< Zero unless `valid`.
  Texture next;      ///< If a pass writes it and the frame is submitted, the next frame has it as `previous`.
  bool valid = false;
};

/// One frame's passes at a time. Declaring only takes notes; `submit` then compiles, prepares, executes and submits.
/// A mistake in a declaration gives a null handle and fails the frame. Handles and builders end with their frame, and
/// names must last as long.
class Graph {
 public:
  explicit Graph(engine::Engine& engine);
  ~Graph();
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;

  engine::Engine& engine() const { return engine_; }
  Profiler& profiler() const { return *profiler_; }
  /// For what passes refer to.
  Arena& arena() { return frame_.arena; }

  // A transient lives from the first pass that uses it to the last, and holds nothing until one writes it.
  Texture create_texture(std::string_view name, const engine::Shape& shape) {
    return {frame_.add_resource(name, {shape})};
  }
  Buffer create_buffer(std::string_view name, uint64_t bytes) {
    return {frame_.add_resource(name, {engine::buffer_shape(bytes)})};
  }

  // An import stays its owner's. These give its latest version; with `Side::committed`, its first.
  Texture import(engine::TextureId id, engine::Side side = engine::Side::front) { return {import_held(id, side)}; }
  Buffer import(engine::BufferId id, engine::Side side = engine::Side::front) { return {import_held(id, side)}; }
  /// For what the engine does not hold, such as a surface. It may be used in the ways that it was created for.
  Texture import(std::string_view name, rhi::Texture texture, rhi::View view, bool valid);
  Buffer import(std::string_view name, rhi::Buffer buffer, bool valid);
  History history(engine::TextureId id);

  // These are empty for a handle that is not of this frame.
  std::string_view name(Version resource) const;
  engine::Shape shape(Version resource) const;
  /// Whether it held anything as the frame began, or a pass has written it since.
  bool holds(Version resource) const {
    return resource.frame == frame_.id && (frame_.outline.resources[resource.resource].valid != 0 ||
                                           frame_.resources[resource.resource].last_writer != none);
  }
  bool allows(Version resource, rhi::Usage usage) const;
  template <std::derived_from<Version> Resource>
  Resource latest(Resource resource) const {
    if (resource.frame != frame_.id) return {};
    return {{frame_.id, resource.resource, frame_.resources[resource.resource].last_writer}};
  }

  /// The samples that this version is the average of, if a pass resolved it and they still stand. Otherwise null.
  Texture samples_of(Texture resolved) const;

  ScenePass add_scene_pass(Label label) { return {frame_, label}; }
  ComputePass add_compute_pass(Label label) { return {frame_, label}; }
  CopyPass add_copy_pass(Label label) { return {frame_, label}; }

  /// Fails the frame, unless it has failed already.
  void refuse(Failure failure) { frame_.refuse(std::move(failure)); }
  /// The first mistake in this frame's declarations.
  const Result<>& status() const { return frame_.status; }

  /// Checks and schedules what has been declared. `submit` does this itself.
  Result<const Schedule*> compile() { return compiler_.compile(frame_); }
  /// Ends the frame and the engine's transaction, which is rolled back after any error.
  Result<rhi::Serial> submit();
  /// Ends the frame and rolls the engine's transaction back.
  void discard();
  /// Forgets the declarations, and leaves the engine alone.
  void reset();

  /// Counts the frames that needed a new schedule.
  uint64_t schedules_built() const { return compiler_.misses(); }
  /// Of the last submission.
  uint32_t passes_run() const { return passes_run_; }

 private:
  Version import_held(engine::ResourceId id, engine::Side side);
  Version import(std::string_view name, const ResourceOutline& outline, const engine::Allocation& allocation,
                 engine::ResourceId id);

  Result<> borrow_transients(const Schedule& schedule);
  Result<> prepare(const Schedule& schedule);
  void stage_writes();
  Result<> execute(const Schedule& schedule, rhi::Encoder& encoder);
  void begin_render_pass(const Schedule& schedule, uint32_t pass, rhi::Encoder& encoder) const;
  /// `serial` is zero if nothing was submitted.
  void end_frame(rhi::Serial serial);

  engine::Engine& engine_;
  Frame frame_;
  std::unique_ptr<Profiler> profiler_;
  Compiler compiler_;
  Preparer preparer_{engine_, frame_};
  /// By the index of the device's handle. An entry counts only if the import that it names agrees.
  std::vector<uint32_t> import_of_texture_;
  std::vector<uint32_t> import_of_buffer_;
  std::vector<engine::Transients::Loan> loans_;  ///< By slot.
  std::vector<rhi::Transition> transitions_;
  uint32_t passes_run_ = 0;
};

}  // namespace limn::graph
