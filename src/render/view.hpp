#pragma once

#include <list>

#include "limn/scene.hpp"
#include "render/access.hpp"
#include "render/list.hpp"

namespace limn::render {

struct ViewRequest {
  Scene scene;
  Camera camera;
  graph::Texture target;
  std::optional<Rect> viewport;
  /// Whether a target of bytes is for display, and so takes sRGB even if its format does not encode.
  bool displays = true;
  float time = 0;
  /// Tells its history from that of other views. Views of a frame with equal keys are told apart by their order.
  uint64_t key = 0;
  /// Tells the application's frames apart, since one may have many transactions. A query, such as a pick, has none:
  /// nothing ages by it, and the pipeline does not hear of it.
  std::optional<uint64_t> frame;
};

/// What lies behind a `RenderContext`. It keeps its history, its selections and its memory from frame to frame.
class View {
 public:
  View(Services& services, Environment& environment);

  /// The request and the mirror last until `close`.
  Result<> open(const ViewRequest& request, Mirror& mirror, uint64_t lease, bool is_auxiliary);
  void close();

  const ViewRequest& request() const { return *request_; }
  const Lens& lens() const { return lens_; }
  glm::uvec2 size() const { return size_; }
  uint64_t lease() const { return lease_; }
  bool is_auxiliary() const { return is_auxiliary_; }
  bool has_culled() const { return sights_used_ != 0; }
  /// When it was last opened.
  Stamp opened() const { return opened_; }
  /// The same, by `Services::frames`.
  uint64_t last_frame() const { return last_frame_; }
  /// For every program, if nothing else has the name. They are borrowed until the next call, or `close`.
  void set_values(Values values) { fallbacks_ = values; }
  Values values() const { return fallbacks_; }

  /// The latest version.
  Result<graph::Texture> texture(Target target) const;
  Target lend(graph::Texture texture);
  Result<Target> transient(std::string_view name, const TargetOptions& options);
  Result<History> history(std::string_view name, const TargetOptions& options);

  Result<> refresh();
  /// The next `cull` refreshes again.
  void grow_stale() { is_fresh_ = false; }
  Result<Culled> cull(const CullOptions& options);
  Result<Sight*> sight(Culled culled) const;
  Result<> draw_shadows(Culled culled);
  Result<DrawList> list(Culled culled, Queue queue, const ListOptions& options);
  Result<DrawList> ordered_list(Culled culled, std::span<const Node> nodes, const ListOptions& options);
  Result<List*> list(DrawList list) const;

  // These draw into the open pass.
  Result<> draw(DrawList handle, Values values);
  Result<> draw_sky();
  /// With the lighting of `culled`, unless that is null.
  Result<> cover(std::string_view program, Culled culled, Values values, Blend blend);

  /// A pass of its own. A null `target` is the output.
  Result<> apply(Target source, Encoding encoding, std::span<const EffectCall> effects, Target target);

 private:
  struct Past {
    std::string name;
    OwnedTexture texture;
    uint64_t used = 0;   ///< By `Services::frames`.
    uint64_t lease = 0;  ///< The view's, then.
  };

  Result<> check(const Leased& handle, std::string_view kind) const;
  Result<> check_names(Values values) const;
  Result<engine::Shape> shape_for(std::string_view name, const TargetOptions& options) const;
  /// Refreshes the first time, and if the pipeline's code has had the scene updated since.
  Result<> keep_up();
  List& add_list();
  std::array<Values, 3> scopes() const { return {camera_.values(), tables_.values(), fallbacks_}; }

  Services& services_;
  Environment& environment_;
  Stamp opened_ = 0;
  uint64_t last_frame_ = 0;
  glm::mat4 last_submitted_{0};  ///< A view-projection, as of `last_stamp_`.
  Stamp last_stamp_ = 0;
  std::list<Past> pasts_;
  std::vector<std::unique_ptr<Sight>> sights_;
  std::vector<std::unique_ptr<List>> lists_;

  // While it is open.
  const ViewRequest* request_ = nullptr;
  Mirror* mirror_ = nullptr;
  uint64_t lease_ = 0;
  bool is_auxiliary_ = false;
  bool is_fresh_ = false;
  glm::uvec2 size_{0};
  Lens lens_{};
  Inputs camera_;
  Inputs tables_;
  Inputs scratch_;
  Values fallbacks_;
  std::vector<graph::Texture> targets_;
  size_t sights_used_ = 0;
  size_t lists_used_ = 0;
};

}  // namespace limn::render
