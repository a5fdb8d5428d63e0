#pragma once

#include "render/lens.hpp"
#include "render/light_table.hpp"
#include "render/passes.hpp"
#include "render/selection.hpp"

namespace limn::render {

class Environment;
class Shadows;

/// What lies behind a `Culled`: the objects and the lights that a camera sees. It is kept from frame to frame.
class Sight {
 public:
  explicit Sight(Services& services);
  ~Sight();

  /// The mirror has been updated. It and the lens last for as long as the view.
  void cull(const Mirror& mirror, const Lens& lens, uint32_t layers);
  /// Draws what has changed in the shadows of the lights. `view` has what every program of the view gets.
  void draw_shadows(glm::uvec2 size, Scopes view);
  /// The values and the variants for `std/render/lighting.limn`. They are worked out when they are first wanted.
  Result<const Inputs*> lighting(Environment& environment);

  const Mirror& mirror() const { return *mirror_; }
  const Lens& lens() const { return *lens_; }
  uint32_t layers() const { return layers_; }
  Selection& selection() { return selection_; }

 private:
  Services& services_;
  const Mirror* mirror_ = nullptr;
  const Lens* lens_ = nullptr;
  uint32_t layers_ = 0;
  Selection selection_;
  LightTable lights_;
  Table light_rows_;
  Inputs lighting_;
  bool is_lit_ = false;
  std::unique_ptr<Shadows> shadows_;
  uint64_t shadows_of_ = 0;  ///< Which mirror they are for.
  bool is_shadowed_ = false;
};

}  // namespace limn::render
