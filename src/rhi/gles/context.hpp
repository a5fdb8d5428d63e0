#pragma once

#include <functional>
#include <memory>
#include <string_view>
#include <thread>

#include "base/fail.hpp"
#include "rhi/gles/functions.hpp"
#include "rhi/surface.hpp"

namespace limn::rhi::gles {

/// The optional extensions that are used. WebGL2 has each of them too.
struct Extensions {
  bool anisotropy = false;
  bool clip_control = false;
  bool parallel_compile = false;
};

/// A GL context, set to WebGPU's conventions, and what it can do.
class Context {
 public:
  static Result<std::unique_ptr<Context>> create(std::unique_ptr<GlContext> native, const DeviceDesc& desc);

  /// Comes before any call to GL from outside the backend, since a thread may hold several devices.
  Result<> enter() const;
  /// Takes the error that GL has noted since the last check, if any.
  Result<> check(std::string_view doing, std::string_view label = {}) const;
  GLint64 number(GLenum name) const;

  std::unique_ptr<GlContext> native;
  Functions gl;
  Extensions extensions;
  Adapter adapter;

 private:
  Result<> load();
  bool has(std::string_view extension) const;
  void describe();
  Result<> listen(const DeviceDesc& desc);
  void set_conventions() const;

  std::thread::id thread_ = std::this_thread::get_id();
  std::string offered_;  ///< The names of the extensions, each between spaces.
  std::function<void(std::string_view)> on_message_;
};

}  // namespace limn::rhi::gles
