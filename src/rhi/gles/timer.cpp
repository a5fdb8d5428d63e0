#include "rhi/gles/timer.hpp"

namespace limn::rhi::gles {

Result<Owned<TimerObject>> GlTimer::create(const Context& context, uint32_t capacity) {
  LIMN_TRY(context.enter());
  auto timer = std::make_shared<GlTimer>(context);
  timer->queries_.resize(capacity);
  context.gl.GenQueriesEXT(static_cast<GLsizei>(capacity), timer->queries_.data());
  LIMN_TRY(context.check("create a timer"));
  return timer;
}

GlTimer::~GlTimer() {
  if (context_.enter()) context_.gl.DeleteQueriesEXT(static_cast<GLsizei>(queries_.size()), queries_.data());
}

bool GlTimer::read() {
  if (!context_.enter()) return false;
  for (uint32_t index = 0; index < stamps; ++index) {
    GLuint64 available = 0;
    context_.gl.GetQueryObjectui64vEXT(queries_[index], GL_QUERY_RESULT_AVAILABLE_EXT, &available);
    if (available == 0) return false;
    context_.gl.GetQueryObjectui64vEXT(queries_[index], GL_QUERY_RESULT_EXT, &times[index]);
  }
  return context_.number(GL_GPU_DISJOINT_EXT) == 0;
}

}  // namespace limn::rhi::gles
