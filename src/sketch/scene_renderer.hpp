#pragma once

#include <memory>

#include "blueprint/primitives.hpp"
#include "limn/camera.hpp"
#include "limn/result.hpp"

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
class SceneRenderer {
 public:
  explicit SceneRenderer(Context& context) : context_(context) {}
  SceneRenderer(const SceneRenderer&) = delete;
  SceneRenderer& operator=(const SceneRenderer&) = delete;
  ~SceneRenderer();

  void aim(Ref target, const Camera& camera);
  /// `shaders` are those of the program that asks.
  Result<> draw(const SceneRecord& record, const std::shared_ptr<const Shaders>& shaders);

 private:
  Result<> use(const std::shared_ptr<const Shaders>& shaders);

  Context& context_;
  std::shared_ptr<const Shaders> shaders_;
  std::shared_ptr<render::Host> host_;
  Ref target_ = 0;
  Camera camera_;
};

}  // namespace limn::sketch
