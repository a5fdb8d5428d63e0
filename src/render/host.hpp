#pragma once

#include <unordered_map>

#include "render/environment.hpp"
#include "render/services.hpp"
#include "render/view.hpp"

namespace limn::engine {
class Definitions;
}

namespace limn::render {

/// What a renderer has from the application or the sketch that it is part of.
struct Embedder {
  graph::Graph& graph;
  std::shared_ptr<Programs> programs;
  /// Keeps the graph and its engine alive. If it is null, they outlive the host and the targets that it makes.
  std::shared_ptr<void> owner;
  ResourceOf resource_of;  ///< For values that are a `Texture` or a `Buffer`.
  OnDiagnostic warn;       ///< Gets mistakes that are made outside any frame.
  engine::Definitions* library = nullptr;
};

/// Refuses what the device lacks.
Result<> check_requirements(const rhi::Device& device, const Requirements& requirements);

/// One renderer: its pipeline, and all that it keeps on the device. It records views into the graph's open frame, and
/// follows the engine's transaction to its end, until which it keeps itself alive.
class Host final : public std::enable_shared_from_this<Host>, engine::TransactionHook {
 public:
  /// It must be made by `std::make_shared`.
  explicit Host(Embedder embedder);
  ~Host();

  /// Waits for the factory's pipeline, whose requirements have been checked.
  Result<> install(const PipelineFactory& factory);
  /// As `PipelineSetup` has them, but at any time outside a frame's end.
  Result<> attach(const std::shared_ptr<RenderState>& state);
  Result<Picture> make_target(std::string label, glm::uvec2 size, TextureFormat format);

  /// Through its own pipeline, or another. Any error fails the graph's frame.
  void record(const ViewRequest& request);
  void record(const ViewRequest& request, Callback<RenderContext&> pipeline);
  /// One `r32uint` texel: zero, or one more than the index of the node at that pixel of the view.
  graph::Texture pick(const Scene& scene, const Camera& camera, glm::uvec2 size, glm::uvec2 pixel);

  /// Gives up what it has on the device, at once or at the end of the frame. Its targets are rebuilt when next used.
  void release_memory();

  const Embedder& embedder() const { return embedder_; }
  Services& services() { return services_; }
  graph::Graph& graph() const { return embedder_.graph; }
  bool supports(ShaderFeature feature) const {
    return services_.engine().device().adapter().capabilities.has(rhi::capability_for(feature));
  }
  bool is_installing() const { return is_installing_; }
  /// For what runs Limn's features. It is told of each frame's end.
  std::shared_ptr<RenderState>& scripts() { return scripts_; }

  /// The view that has this lease, if it is the one being recorded. Otherwise that is refused.
  View* view(uint64_t lease);
  /// The same for the view of the open pass.
  View* view_of_pass(uint64_t lease);
  /// Fails the frame, or outside one warns.
  void refuse(Failure failure) const;

  // For `RenderContext`.
  void record_inside(View& parent, const Camera& camera, graph::Texture target, Callback<RenderContext&> pipeline);
  void record_pass(const PassTargets& targets, std::optional<Rect> viewport, Callback<PassContext&> draw);
  void record_prepass(const std::shared_ptr<const Prepass>& prepass, RenderContext& context, Culled culled);
  Result<EffectCall> keep(const EffectCall& effect);
  /// For the first mistake in the open pass.
  void fail_pass(Diagnostic error);

 private:
  struct Mirrored {
    std::weak_ptr<scene::World> world;
    bool for_queries;  ///< Those have their own, because a mirror also tells how far things have moved since a frame.
    std::unique_ptr<Mirror> mirror;
  };

  void committed(rhi::Serial serial) override;
  void rolled_back() override;
  void join_transaction();
  void end_transaction(bool submitted);
  void sweep();

  void record_view(const ViewRequest& request, Callback<RenderContext&> pipeline);
  View& view_for(uint64_t key);
  Mirror& mirror_for(const ViewRequest& request);
  Result<graph::Version> resource_of(const Value& value);

  Embedder embedder_;
  Services services_;
  std::optional<Environment> environment_{services_};
  std::vector<Mirrored> mirrors_;
  std::unordered_map<uint64_t, std::unique_ptr<View>, SpreadBits> views_;
  std::shared_ptr<RenderState> scripts_;
  std::vector<std::shared_ptr<RenderState>> attached_;
  std::shared_ptr<RenderPipeline> pipeline_;
  std::vector<std::pair<std::weak_ptr<const void>, engine::TextureId>> targets_;
  bool is_installing_ = false;
  bool release_wanted_ = false;
  uint64_t generation_;
  std::optional<uint64_t> last_frame_;

  // During a transaction.
  std::shared_ptr<Host> self_;
  bool has_views_ = false;  ///< And not only queries.
  View* open_ = nullptr;
  View* suspended_ = nullptr;  ///< The parent of an auxiliary view.
  uint64_t pass_lease_ = 0;
  Result<> pass_status_;
  std::vector<std::shared_ptr<const Prepass>> prepasses_;
};

}  // namespace limn::render
