#pragma once

#include "render/host.hpp"

namespace limn::features {

/// What lies behind a context, if that is the one being recorded.
inline Result<render::View*> view_of(const RenderContext& context) {
  const std::shared_ptr<render::Host> host = render::Access::host(context);
  if (render::View* view = host ? host->view(render::Access::lease(context)) : nullptr) return view;
  return fail("stale-context", "a context is used outside its view");
}

}  // namespace limn::features
