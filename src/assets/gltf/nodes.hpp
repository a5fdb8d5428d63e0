#pragma once

#include <glm/mat4x4.hpp>

#include "assets/gltf/document.hpp"
#include "base/function_ref.hpp"

namespace limn::assets::gltf {

/// Visits each node of the default scene, or else of the first, before its children.
void visit_nodes(const Document& document, FunctionRef<void(const Field& node, const glm::mat4& world)> visit);

}  // namespace limn::assets::gltf
