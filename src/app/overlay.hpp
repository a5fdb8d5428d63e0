#pragma once

#include <memory>
#include <span>
#include <vector>

#include "sites/script.hpp"

struct ImGuiContext;

namespace limn::app {

/// Shows errors over the picture. It draws on the surface, so the canvas never holds them. It costs nothing until the
/// first error, and lays its text out only when that changes.
class ErrorOverlay {
 public:
  explicit ErrorOverlay(sites::Executor& executor) : executor_(executor) {}
  ErrorOverlay(const ErrorOverlay&) = delete;
  ErrorOverlay& operator=(const ErrorOverlay&) = delete;
  ~ErrorOverlay();

  /// `scale` is how many pixels to give each of the font's.
  Result<> draw(std::span<const Diagnostic> errors, Ref surface, rhi::Extent size, uint32_t scale);

 private:
  Result<> start();
  Result<> lay_out();

  sites::Executor& executor_;
  ImGuiContext* imgui_ = nullptr;
  std::unique_ptr<sites::Script> script_;
  FunctionIndex function_ = 0;
  Ref glyphs_ = 0;
  Ref shapes_ = 0;
  std::vector<Diagnostic> shown_;
  std::array<float, 2> room_{};  ///< The surface's size, in the font's pixels.
  std::vector<VertexRecord> vertices_;
  std::vector<uint32_t> indices_;
};

}  // namespace limn::app
