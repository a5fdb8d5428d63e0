#pragma once

#include <memory>

#include "features/runner.hpp"
#include "sketch/view_keys.hpp"

namespace limn {
class Shaders;
}
namespace limn::render {
class Host;
}

namespace limn::sketch {

struct Context;
struct SceneRecord;

/// Draws a sketch's scenes, as part of its executor's frames. It has nothing until it is first used.
class SceneRenderer final : public features::SceneValues {
 public:
  explicit SceneRenderer(Context& context) : context_(context) {}
  SceneRenderer(const SceneRenderer&) = delete;
  SceneRenderer& operator=(const SceneRenderer&) = delete;
  ~SceneRenderer();

  void aim(Ref target, const Camera& camera, uint64_t call_path);
  /// `shaders` and `runner` are those of the program that asks.
  Result<> draw(const SceneRecord& record, const std::shared_ptr<const Shaders>& shaders, features::Runner& runner);

  /// Starts to build what has been drawn with, from the shaders of a save. They take effect when that first draws.
  void prepare(const std::shared_ptr<const Shaders>& shaders);
  /// Whether that would not wait.
  bool ready(const std::shared_ptr<const Shaders>& shaders) const;

  /// For a lost device. The next `draw` starts from nothing, as the program does.
  void forget();

  Camera camera(const Word* record) override;
  Result<Material> material(Ref material) override;
  void nodes(Ref list, std::vector<Node>& nodes) override;

 private:
  Result<> use(const std::shared_ptr<const Shaders>& shaders);

  Context& context_;
  std::shared_ptr<const Shaders> shaders_;
  std::shared_ptr<const Shaders> offered_;
  std::shared_ptr<render::Host> host_;
  Ref target_ = 0;
  Camera camera_;
  uint64_t call_path_ = 0;
  ViewKeys keys_;
};

}  // namespace limn::sketch
