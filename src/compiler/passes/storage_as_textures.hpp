#pragma once

#include "compiler/ir/module.hpp"

namespace limn::passes {

/// For a target with no storage: turns each read-only storage buffer into a texture of its words, as
/// `buffer_texture_width` describes. Pointers into them must not cross calls.
void read_storage_from_textures(ir::Module& module, ir::Shader& shader);

}  // namespace limn::passes
