#pragma once

#include "rhi/surface.hpp"

namespace limn::rhi::browser {

/// The canvas that the page gave the program.
class Canvas final : public Window {
 public:
  explicit Canvas(bool srgb) : srgb_(srgb) {}

  /// In pixels.
  static Extent size();

  std::vector<const char*> vulkan_extensions() override { return {}; }
  Result<uint64_t> create_vulkan_surface(void* instance) override;
  Result<std::unique_ptr<GlContext>> create_gl_context(bool debug) override;
  bool wants_srgb() const override { return srgb_; }

 private:
  bool srgb_;
};

}  // namespace limn::rhi::browser
