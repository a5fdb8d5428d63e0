#pragma once

#include "compiler/ir/builder.hpp"

/// Puts what `std/` asks of a texture in the terms of WGSL's functions. Limn has an array's layer as the last component
/// of a position or a size, where WGSL has it apart.
namespace limn::passes {

ir::ValueId emit_texture_size(ir::Builder& build, ir::ValueId image);
ir::ValueId emit_texture_load(ir::Builder& build, ir::ValueId image, ir::ValueId position);
void emit_texture_store(ir::Builder& build, ir::ValueId image, ir::ValueId position, ir::ValueId texel);
/// Without a level, derivatives choose one.
ir::ValueId emit_texture_sample(ir::Builder& build, ir::ValueId image, ir::ValueId sampler, ir::ValueId position,
                                std::optional<ir::ValueId> level);

/// The longer of a vector's two derivatives.
ir::ValueId emit_stretch(ir::Builder& build, ir::ValueId vector);

}  // namespace limn::passes
