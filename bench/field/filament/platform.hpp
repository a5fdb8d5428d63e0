#pragma once

#include <backend/Platform.h>

#include <memory>

#include "limn/result.hpp"

namespace limn::bench {

/// OpenGL through EGL, which needs no display. Filament 1.9 has only GLX on Linux.
Result<std::unique_ptr<filament::backend::Platform>> make_egl_platform();

}  // namespace limn::bench
