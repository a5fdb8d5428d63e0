#pragma once

#include "assets/gltf/nodes.hpp"

namespace limn::assets::gltf {

scene::Skin read_skin(Document& document, const Field& skin, const Hierarchy& hierarchy);

/// Leaves out channels that would change nothing in `nodes`.
scene::Animation read_animation(Document& document, const Field& animation, const Hierarchy& hierarchy,
                                std::span<const scene::PrefabNode> nodes);

}  // namespace limn::assets::gltf
