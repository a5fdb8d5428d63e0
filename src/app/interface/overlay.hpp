#pragma once

#include <memory>
#include <vector>

#include "sites/script.hpp"
#include "sketch/input.hpp"

struct ImFont;
struct ImGuiContext;

namespace limn::app {

/// Dear ImGui, fed with our input and drawn through our executor. It draws on the surface, so no picture holds it.
/// There is one at a time. Its lengths are in points of `scale` pixels.
class Overlay {
 public:
  static Result<std::unique_ptr<Overlay>> create(sites::Executor& executor, uint32_t scale);
  Overlay(sites::Executor& executor, uint32_t scale);
  Overlay(const Overlay&) = delete;
  Overlay& operator=(const Overlay&) = delete;
  ~Overlay();

  uint32_t scale() const { return scale_; }
  /// Its letters are all of one width.
  ImFont& fixed_font() const { return *fixed_font_; }

  // ImGui may be called between these two.
  void begin(const sketch::Input& input);
  Result<> end();

  /// Whatever ImGui was given as an image shows `image`, which may be none.
  Result<> draw(Ref surface, Ref image);

 private:
  Result<> make_resources();

  sites::Executor& executor_;
  uint32_t scale_;
  ImGuiContext* imgui_;
  ImFont* fixed_font_ = nullptr;
  sites::Script script_;
  Ref glyphs_ = 0;
  Ref shapes_ = 0;
  std::vector<VertexRecord> vertices_;
  std::vector<uint32_t> indices_;
};

}  // namespace limn::app
