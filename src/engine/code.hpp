#pragma once

#include "blueprint/blueprint.hpp"
#include "rhi/adapter.hpp"

namespace limn::engine {

enum class CodeKind : uint8_t { spirv, glsl, wgsl };

/// The form of shaders that its backend reads.
inline CodeKind code_for(const rhi::Adapter& adapter) {
  if (adapter.backend == rhi::BackendKind::webgpu) return CodeKind::wgsl;
  return adapter.backend == rhi::BackendKind::gles ? CodeKind::glsl : CodeKind::spirv;
}

inline CodeTargets only(CodeKind code) {
  return {.spirv = code == CodeKind::spirv, .wgsl = code == CodeKind::wgsl, .glsl = code == CodeKind::glsl};
}

}  // namespace limn::engine
