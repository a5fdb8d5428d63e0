#pragma once

#include "blueprint/primitives.hpp"
#include "blueprint/primitives/assets.hpp"
#include "blueprint/primitives/buffers.hpp"
#include "blueprint/primitives/frame.hpp"
#include "blueprint/primitives/input.hpp"
#include "blueprint/primitives/resources.hpp"
#include "blueprint/primitives/scenes.hpp"
#include "blueprint/primitives/text.hpp"
#include "blueprint/primitives/views.hpp"

// X(name, argument words, result words, effect). The comments in each part give the signatures.
// clang-format off
#define LIMN_PRIMITIVES(X)                                                                                \
  LIMN_TEXT_PRIMITIVES(X) LIMN_RESOURCE_PRIMITIVES(X) LIMN_BUFFER_PRIMITIVES(X) LIMN_KERNEL_PRIMITIVES(X) \
  LIMN_FRAME_PRIMITIVES(X) LIMN_INPUT_PRIMITIVES(X) LIMN_ASSET_PRIMITIVES(X) LIMN_VIEW_PRIMITIVES(X)      \
  LIMN_SCENE_PRIMITIVES(X)
// clang-format on

/// For the `case` labels of a whole part.
#define LIMN_PRIMITIVE_CASE(name, ...) case Primitive::name:

namespace limn {

enum class Primitive : uint8_t {
#define LIMN_ENUMERATOR(name, ...) name,
  LIMN_PRIMITIVES(LIMN_ENUMERATOR)
#undef LIMN_ENUMERATOR
};

}  // namespace limn
