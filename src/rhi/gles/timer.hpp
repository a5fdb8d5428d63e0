#pragma once

#include <vector>

#include "rhi/gles/context.hpp"
#include "rhi/objects.hpp"

namespace limn::rhi::gles {

/// Queries of EXT_disjoint_timer_query.
class GlTimer final : public TimerObject {
 public:
  static Result<Owned<TimerObject>> create(const Context& context, uint32_t capacity);
  explicit GlTimer(const Context& context) : context_(context) {}
  ~GlTimer() override;

  void stamp(uint32_t index) const { context_.gl.QueryCounterEXT(queries_[index], GL_TIMESTAMP_EXT); }
  bool read();

 private:
  const Context& context_;
  std::vector<GLuint> queries_;
};

}  // namespace limn::rhi::gles
