#include "base/parts.hpp"

const limn::Parts limn::parts{.gles = !LIMN_WEBGPU, .webgpu = LIMN_WEBGPU};
