#pragma once

#include "compiler/ir/builder.hpp"

namespace limn::passes {

/// What a buffer on the device has for an element of this type. Mostly that is the type itself.
ir::TypeRef stored_type(ir::Types& types, ir::TypeRef element);

ElementLayout describe_element(ir::Types& types, ir::TypeRef element);

/// Emits GPU code that writes a value through a pointer to its stored type. `read_wire` reads it.
void write_stored(ir::Builder& build, ir::ValueId pointer, ir::ValueId value);

}  // namespace limn::passes
