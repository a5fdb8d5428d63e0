#include "compiler/passes/bind_accesses.hpp"

#include <algorithm>

#include "blueprint/primitive_table.hpp"
#include "compiler/ir/images.hpp"
#include "compiler/passes/element_layout.hpp"
#include "compiler/passes/float_atomics.hpp"
#include "compiler/passes/texture_code.hpp"

namespace limn::passes {
namespace {

using namespace ir;
using ir::Instruction;

/// The member of a list that has its elements.
constexpr uint32_t list_items = 3;

TypeRef texel_type() { return vector_type(ScalarKind::f32, 4); }

ValueId follow(Builder& build, ValueId pointer, Builder::Operands steps) {
  for (const ValueId step : steps) {
    const TypeRef whole = build.type_of(pointer)->element;
    const Instruction made = build.function().code[step];
    const uint64_t part = made.op == Op::constant ? build.module().constants[made.immediate].integer() : whole->count;
    pointer = part < whole->count ? build.part_pointer(pointer, part) : build.element_pointer(pointer, step);
  }
  return pointer;
}

ValueId all(Builder& build, ValueId condition) {
  return build.type_of(condition) == bool_type() ? condition : build.native(Native::all, bool_type(), {condition});
}

}  // namespace

bool AccessBinder::run(bool fetches_ahead, bool float_atomics, Diagnostics& diagnostics) {
  SiteAccesses& accesses = inputs_.accesses();
  if (site_.is_parallel_for()) item_type_ = shader_.functions.back().parameters[0];
  if (!accesses.resources().empty()) accesses.find_order(shader_);
  for (const SiteAccesses::Resource& use : accesses.resources()) {
    bind(bound_.emplace_back(Bound{use, use.type->is(TypeKind::texture)}), fetches_ahead, float_atomics);
  }
  if (!check_limits(diagnostics)) return false;
  describe_order();
  for (Function& function : shader_.functions) {
    if (bound_.empty() || std::ranges::count(function.code, Op::access, &Instruction::op) == 0) continue;
    rewrite(module_, function, [&](Builder& build, const Instruction& each, Builder::Operands operands) {
      return each.op == Op::access ? std::optional(replace(build, each, operands)) : std::nullopt;
    });
  }
  return true;
}

void AccessBinder::bind(Bound& bound, bool fetches_ahead, bool float_atomics) {
  const SiteAccesses::Resource& use = bound.use;
  const bool is_list = use.type->is(BufferKind::append_list);
  const bool has_generations = !use.type->is(BufferKind::workspace) && !use.type->is(BufferKind::atomics);
  // A texture is read and written through two bindings, so it cannot be in place even for its own texel.
  const bool flips = has_generations && use.writes() &&
                     (use.reads_others || (use.reads_own && (use.writes_others || bound.is_texture)));
  const bool has_own =
      item_type_ != nullptr && item_type_->count == (bound.is_texture ? position_type(use.type)->count : 1);
  bound.fills = flips && has_own && !use.writes_others && !is_list;

  const auto add = [&](TypeRef type, BindingAccess access) {
    const AddressSpace space = bound.is_texture ? AddressSpace::handle : AddressSpace::storage;
    return inputs_.storage(shader_, use.path, {.type = type, .space = space, .access = access, .stages = use.stages});
  };
  if (bound.is_texture) {
    const TextureDimension dimension =
        is_cube(use.type->image.dimension) ? TextureDimension::d2_array : use.type->image.dimension;
    const std::optional<uint32_t> sampled =
        use.reads() ? inputs_.view(shader_, use.path, dimension, ShaderStage::compute) : 0;
    out_of_room_ |= !sampled;
    bound.source = bound.target = sampled.value_or(0);
    if (use.reads()) shader_.variables[bound.source].stages |= use.stages;
    const Image image{ImageClass::storage, dimension, false, any_texel_format};
    if (use.writes())
      bound.target = add(module_.types.image(image, ScalarKind::f32, BindingAccess::write), BindingAccess::write);
    if (!use.reads()) bound.source = bound.target;
  } else {
    const TypeRef type = storage_type(use, float_atomics);
    bound.source = bound.target = add(type, use.writes() && !flips ? BindingAccess::read_write : BindingAccess::read);
    if (flips) bound.target = add(type, BindingAccess::read_write);
    HostPaths& paths = inputs_.paths();
    bound.length = paths.intern(
        {Op::call, module_.declare(Primitive::buffer_length), paths.with_argument(0, 0, use.path), 0, i32_type()}, {});
  }
  if (use.writes()) {
    Binding& binding = inputs_.binding_of(shader_.variables[bound.target]);
    binding.flips = flips;
    binding.own_only = has_own && !use.writes_others && !use.atomic && !use.pushes;
    binding.fills = bound.fills;
    binding.pushes = use.pushes;
    if (use.atomic) binding.access = BindingAccess::atomic;
  }

  const bool reads_back = flips && has_own && (use.read_after >> (&bound - bound_.data()) & 1U) != 0;
  if (bound.fills || reads_back || (fetches_ahead && use.reads_own)) {
    bound.copy = add_private("own", bound.is_texture ? texel_type() : use.type->element);
  }
  if (reads_back && !item_) item_ = add_private("item", item_type_);
}

TypeRef AccessBinder::storage_type(const SiteAccesses::Resource& use, bool float_atomics) {
  Types& types = module_.types;
  TypeRef element = stored_type(types, use.type->element);
  if (use.type->is(BufferKind::atomics) && use.writes()) {
    const bool as_bits = element == f32_type() && (!float_atomics || use.compares);
    element = atomic_type(as_bits ? ScalarKind::u32 : element->scalar);
  }
  const TypeRef items = types.array(element, 0);
  if (!use.type->is(BufferKind::append_list)) return items;
  const TypeRef counter = use.pushes ? atomic_type(ScalarKind::u32) : u32_type();
  constexpr uint32_t rest_of_header = (ListHeader::words - ListHeader::capacity) * sizeof(Word);
  return types.structure(
      "List",
      std::to_array<Member>(
          {{"count", counter}, {"overflow", counter}, {"capacity", u32_type(), 0, rest_of_header}, {"items", items}}));
}

uint32_t AccessBinder::add_private(std::string_view name, TypeRef type) {
  shader_.variables.push_back({.name = name, .type = type, .stages = stage_bit(ShaderStage::compute)});
  return static_cast<uint32_t>(shader_.variables.size() - 1);
}

bool AccessBinder::check_limits(Diagnostics& diagnostics) const {
  const auto count = [&](BindingKind kind, ShaderStage stage) {
    return std::ranges::count_if(inputs_.bindings(), [&](const Binding& each) {
      return each.kind == kind && (each.stages & stage_bit(stage)) != 0;
    });
  };
  for (const Entry& entry : shader_.entries) {
    if (count(BindingKind::storage_buffer, entry.stage) + (site_.compute.gpu_counts ? 1 : 0) >
        ShaderInputs::max_storage_buffers) {
      diagnostics.error(site_.span, "too-many-buffers",
                        "a stage can use {} buffers, of which one that it writes and reads elsewhere takes two, and "
                        "'print' or 'assert' one; "
                        "gather some in a buffer of structs, or split the work",
                        ShaderInputs::max_storage_buffers);
      return false;
    }
    if (out_of_room_ || count(BindingKind::storage_texture, entry.stage) > ShaderInputs::max_storage_textures) {
      diagnostics.error(site_.span, "too-many-textures", "a kernel can read {} textures and write {}; split the work",
                        ShaderInputs::max_bindings_of_a_kind, ShaderInputs::max_storage_textures);
      return false;
    }
  }
  return true;
}

void AccessBinder::describe_order() {
  for (const Bound& written : bound_) {
    for (size_t i = 0; i < bound_.size(); ++i) {
      if ((written.use.read_after >> i & 1U) == 0) continue;
      inputs_.binding_of(shader_.variables[written.target]).read_after |=
          uint64_t{1} << shader_.variables[bound_[i].source].binding;
    }
  }
}

// Around an item

std::vector<ValueId> AccessBinder::fetch(Builder& build, ValueId item) {
  std::vector<ValueId> fetched;
  for (const Bound& bound : bound_) {
    if (!bound.copy) continue;
    const TypeRef type = shader_.variables[*bound.copy].type;
    fetched.push_back(guarded(build, bound, type, item, [&] { return load(build, bound, type, {&item, 1}); }));
  }
  return fetched;
}

void AccessBinder::begin(Builder& build, ValueId item, std::span<const ValueId> fetched) {
  if (item_) build.store(global(build, *item_), item);
  auto next = fetched.begin();
  for (const Bound& bound : bound_) {
    if (bound.copy) build.store(global(build, *bound.copy), *next++);
  }
}

void AccessBinder::finish(Builder& build, ValueId item) {
  for (const Bound& bound : bound_) {
    if (!bound.fills) continue;
    build.when(is_inside(build, bound, item),
               [&] { store(build, bound, {&item, 1}, build.load(global(build, *bound.copy))); });
  }
}

// Memory

ValueId AccessBinder::uniform(Builder& build, PathId path) {
  const std::optional<SiteInputs::Uniform> placed = inputs_.uniform(shader_, path);
  const TypeRef type = inputs_.paths()[path].type;
  out_of_room_ |= !placed;
  if (!placed) return build.emit(Op::zero, type);
  for (const Entry& entry : shader_.entries) shader_.variables[placed->variable].stages |= stage_bit(entry.stage);
  const ValueId block = global(build, placed->variable);
  return build.load(build.emit(Op::part_pointer, build.pointer_into(block, type), {block}, placed->member));
}

ValueId AccessBinder::is_inside(Builder& build, const Bound& bound, ValueId index) {
  const ValueId position = build.bitcast(index, ScalarKind::u32);
  ValueId end = 0;
  if (bound.is_texture) {
    end = emit_texture_size(build, global(build, bound.source));
  } else if (bound.use.type->is(BufferKind::append_list)) {
    end = build.load(build.part_pointer(global(build, bound.source), ListHeader::count));
  } else {
    end = build.bitcast(uniform(build, bound.length), ScalarKind::u32);
  }
  return all(build, build.scalar(ScalarOp::less, {position, end}));
}

ValueId AccessBinder::is_own(Builder& build, ValueId index) {
  return all(build, build.scalar(ScalarOp::equal,
                                 {build.bitcast(index, item_type_->scalar), build.load(global(build, *item_))}));
}

ValueId AccessBinder::element(Builder& build, const Bound& bound, uint32_t variable, ValueId index) {
  ValueId items = global(build, variable);
  if (bound.use.type->is(BufferKind::append_list)) items = build.part_pointer(items, list_items);
  return build.emit(Op::element_pointer, build.pointer_into(items, build.type_of(items)->element->element),
                    {items, index}, 1);
}

ValueId AccessBinder::load(Builder& build, const Bound& bound, TypeRef type, Builder::Operands route) {
  if (bound.is_texture) return emit_texture_load(build, global(build, bound.source), route[0]);
  const ValueId pointer = follow(build, element(build, bound, bound.source, route[0]), route.subspan(1));
  const TypeRef held = build.type_of(pointer)->element;
  if (!held->holds_atomics) return read_wire(build, pointer, type);
  return build.bitcast(build.native(Native::atomic_load, held->element, {pointer}), type->scalar);
}

void AccessBinder::store(Builder& build, const Bound& bound, Builder::Operands route, ValueId value) {
  if (bound.is_texture) return emit_texture_store(build, global(build, bound.target), route[0], value);
  const ValueId pointer = follow(build, element(build, bound, bound.target, route[0]), route.subspan(1));
  const TypeRef held = build.type_of(pointer)->element;
  if (!held->holds_atomics) return write_stored(build, pointer, value);
  build.native(Native::atomic_store, none_type(), {pointer, build.bitcast(value, held->scalar)});
}

ValueId AccessBinder::guarded(Builder& build, const Bound& bound, TypeRef type, ValueId index,
                              FunctionRef<ValueId()> value) {
  const ValueId result = build.emit(Op::variable, build.pointer_to(type));
  build.when(is_inside(build, bound, index), [&] { build.store(result, value()); });
  return build.load(result);
}

// Accesses

ValueId AccessBinder::replace(Builder& build, const Instruction& instruction, Builder::Operands operands) {
  const SiteAccesses::Access& access = inputs_.accesses()[instruction.immediate];
  const Bound& bound = bound_[access.resource];
  switch (access.what) {
    case Native::site_load: return read(build, access, instruction.type, operands);  // `std/` has checked the position.
    case Native::buffer_read:
      return guarded(build, bound, instruction.type, operands[0],
                     [&] { return read(build, access, instruction.type, operands); });
    case Native::append_count:
    case Native::append_overflow: {
      const uint32_t member = access.what == Native::append_count ? ListHeader::count : ListHeader::overflow;
      return build.bitcast(build.load(build.part_pointer(global(build, bound.source), member)), ScalarKind::i32);
    }
    case Native::append_push: push(build, bound, operands[0]); return 0;
    default: break;
  }
  if (is_atomic(access.what)) {
    return guarded(build, bound, instruction.type, operands[0], [&] {
      return emit_atomic(build, access.what, element(build, bound, bound.target, operands[0]), operands.subspan(1));
    });
  }
  build.when(is_inside(build, bound, operands[0]),
             [&] { write(build, access, operands.first(operands.size() - 1), operands.back()); });
  return 0;
}

ValueId AccessBinder::read(Builder& build, const SiteAccesses::Access& access, TypeRef type, Builder::Operands route) {
  const Bound& bound = bound_[access.resource];
  const auto from_copy = [&] { return build.load(follow(build, global(build, *bound.copy), route.subspan(1))); };
  if (bound.copy && access.own) return from_copy();
  const ValueId old = load(build, bound, type, route);
  if (!bound.copy || (access.written_before >> access.resource & 1U) == 0) return old;
  const ValueId result = build.variable(old);
  build.when(is_own(build, route[0]), [&] { build.store(result, from_copy()); });
  return build.load(result);
}

void AccessBinder::write(Builder& build, const SiteAccesses::Access& access, Builder::Operands route, ValueId value) {
  const Bound& bound = bound_[access.resource];
  if (!bound.fills) store(build, bound, route, value);
  if (!bound.copy) return;
  const auto to_copy = [&] { build.store(follow(build, global(build, *bound.copy), route.subspan(1)), value); };
  access.own ? to_copy() : build.when(is_own(build, route[0]), to_copy);
}

/// The count passes the capacity only until those who took it there have brought it back.
void AccessBinder::push(Builder& build, const Bound& bound, ValueId value) {
  const auto header = [&](Native what, uint32_t member, ValueId operand) {
    return build.native(what, u32_type(), {build.part_pointer(global(build, bound.target), member), operand});
  };
  const ValueId capacity = build.bitcast(uniform(build, bound.length), ScalarKind::u32);
  const ValueId one = build.number(u32_type(), 1);
  const ValueId slot = header(Native::atomic_add, ListHeader::count, one);
  build.when(build.scalar(ScalarOp::less, {slot, capacity}), [&] {
    store(build, bound, {&slot, 1}, value);
    build.statement(Op::else_block);
    header(Native::atomic_min, ListHeader::count, capacity);
    header(Native::atomic_add, ListHeader::overflow, one);
  });
}

}  // namespace limn::passes
