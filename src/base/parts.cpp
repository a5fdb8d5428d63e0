#include "base/parts.hpp"

const limn::Parts limn::parts{.vulkan = true, .gles = true, .webgpu = true, .null = true};
