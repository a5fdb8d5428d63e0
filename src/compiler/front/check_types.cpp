#include <algorithm>

#include <bit>

#include "compiler/front/checker.hpp"

namespace limn::front {

using ir::AddressSpace;
using ir::to_string;

namespace {

constexpr std::array all_spaces{AddressSpace::function, AddressSpace::per_invocation, AddressSpace::workgroup,
                                AddressSpace::uniform,  AddressSpace::storage,        AddressSpace::immediate};

std::optional<BindingAccess> find_access(std::string_view name) {
  for (const BindingAccess each : {BindingAccess::read, BindingAccess::write, BindingAccess::read_write}) {
    if (name == to_string(each)) return each;
  }
  return std::nullopt;
}

bool holds_arrays(TypeRef type) {
  return type->is(TypeKind::array) || std::ranges::any_of(type->members, holds_arrays, &ir::Member::type);
}

/// Why no value of it can be made, or null.
const char* why_not_constructible(TypeRef type) {
  if (type->is(TypeKind::pointer)) return "a pointer can only be a parameter or a 'let'";
  if (type->is_handle()) return "a texture or a sampler can only be a module's 'var', a parameter or a 'let'";
  if (type->unsized) return "an array with no length can only end a var<storage>; a list<T> can grow";
  if (type->overridden) return "an array whose length is an override can only be a var<workgroup>";
  return type->holds_atomics ? "an atomic can only be in storage or workgroup memory, and cannot be copied" : nullptr;
}

}  // namespace

TypeRef Checker::type(const ast::Expr& expr) {
  const Span span = at(expr.span);
  const auto* name = expr.as_if<ast::Name>();
  if (name == nullptr) return error(span, "not-a-type", "a type is needed here").type;
  Value found;
  if (const Local* local = name->qualifiers.empty() ? find_local(name->symbol) : nullptr) {
    found = local->value;
  } else {
    const Meaning meaning = resolve_name(*name);
    if (meaning.failed || (meaning.entity != nullptr && !resolve(*meaning.entity, span))) return found.type;
    if (meaning.builtin != nullptr && meaning.builtin->names_type()) return builtin_type(*meaning.builtin, *name);
    if (meaning.entity != nullptr) found = meaning.entity->value;
  }
  if (found.form != Value::Form::type) return error(span, "not-a-type", "'{}' is not a type", text(name->symbol)).type;
  if (!name->templates.empty()) return error(span, "bad-type", "'{}' takes no type arguments", text(name->symbol)).type;
  return found.type;
}

bool Checker::names_type(const ast::Expr& expr) {
  const auto* name = expr.as_if<ast::Name>();
  if (name == nullptr) return false;
  if (const Local* local = name->qualifiers.empty() ? find_local(name->symbol) : nullptr) {
    return local->value.form == Value::Form::type;
  }
  const Meaning meaning = resolve_name(*name);
  if (meaning.entity == nullptr) return meaning.builtin != nullptr && meaning.builtin->names_type();
  const ast::DeclKind kind = meaning.entity->decl->kind;
  return kind == ast::DeclKind::structure || kind == ast::DeclKind::enumeration || kind == ast::DeclKind::alias;
}

TypeRef Checker::builtin_type(const Builtin& builtin, const ast::Name& name) {
  using enum Builtin::Kind;
  const Span span = at(name.span);
  const ast::List<const ast::Expr*> given = name.templates;
  const TypeRef failed = Value().type;
  const auto written = [&](std::string_view form) {
    return error(span, "bad-type", "this type is written {}{}", text(name.symbol), form).type;
  };
  switch (builtin.kind) {
    case vector:
    case matrix: {
      const size_t sizes = builtin.rows != 0 ? 0 : builtin.kind == vector ? 1 : 2;
      if (given.size() != sizes + 1)
        return written(std::array{"<T>, as in vec3<f32> or vec3f", "<N, T>", "<C, R, T>"}[sizes]);
      const std::optional<int64_t> columns = sizes == 2 ? constant_size(*given[0], 2, 4) : builtin.columns;
      const std::optional<int64_t> rows = sizes > 0 ? constant_size(*given[sizes - 1], 2, 4) : builtin.rows;
      const TypeRef element = this->type(*given.back());
      if (!columns || !rows || element == failed) return failed;
      if (!element->is(TypeKind::scalar) || (builtin.kind == matrix && !ir::is_float(element->scalar))) {
        return error(span, "bad-type", "a {} cannot hold {}", text(name.symbol), to_string(element)).type;
      }
      return builtin.kind == vector ? ir::vector_type(element->scalar, *rows)
                                    : ir::matrix_type(element->scalar, *columns, *rows);
    }
    case array: return array_type(name);
    case image: return image_type(std::bit_cast<ir::Image>(builtin.index), name);
    case atomic: {
      const TypeRef element = given.size() == 1 ? this->type(*given[0]) : ir::none_type();
      if (element == ir::i32_type() || element == ir::u32_type()) return ir::atomic_type(element->scalar);
      return element == failed ? failed : written("<i32> or atomic<u32>");
    }
    case list: {
      if (given.size() != 1) return written("<T>");
      const TypeRef element = storable(this->type(*given[0]), span);
      return element == failed ? failed : module_.types.list(element);
    }
    case buffer:
      return given.size() == 1 ? buffer_of(static_cast<BufferKind>(builtin.index), this->type(*given[0]), span)
                               : written("<T>");
    case pointer: return pointer_type(name);
    default:
      if (!given.empty()) return written(", with no type arguments");
      if (builtin.type != nullptr && builtin.type->holds(ScalarKind::f16)) require_extension(Extension::f16, span);
      return builtin.kind == Builtin::Kind::host_enum ? this->host_enum(host_enums()[builtin.index].name)
                                                      : builtin.type;
  }
}

TypeRef Checker::buffer_of(BufferKind kind, TypeRef element, Span span) {
  constexpr uint32_t max_element_words = 16 * 1024;
  element = storable(element, span);
  if (element->is(TypeKind::error)) return element;
  const auto refuse = [&](std::string_view rule) {
    return error(span, "bad-type", "{}, not {}", rule, to_string(element)).type;
  };
  if (element->holds_references) return refuse("a buffer holds plain data");
  if (element->words > max_element_words) return refuse("an element of a buffer has at most 16384 numbers");
  if (kind == BufferKind::atomics && element != ir::i32_type() && element != ir::u32_type() &&
      element != ir::f32_type()) {
    return refuse("atomics are i32, u32 or f32");
  }
  return module_.types.buffer(kind, element);
}

TypeRef Checker::array_type(const ast::Name& name) {
  const Span span = at(name.span);
  if (name.templates.size() == 3 && scope_.module->file->translated) return strided_array_type(name);
  if (name.templates.empty() || name.templates.size() > 2)
    return error(span, "bad-type", "this type is written array<T, N>").type;
  const TypeRef element = type(*name.templates[0]);
  if (name.templates.size() == 1) return array_of(element, 0, span);
  const ast::Expr& length = *name.templates[1];
  const Override<const Entity*> own_override(last_override_, nullptr);
  const std::optional<uint32_t> count = override_count(length, override_value(length));
  if (!count) return Value().type;
  const TypeRef plain = array_of(element, *count, span);
  if (last_override_ == nullptr || plain->is(TypeKind::error)) return plain;
  // WGSL makes two such types one only if each length is just the name of the same override.
  const uint32_t source = length.kind == ast::ExprKind::name
                              ? last_override_->decl->name.span.start + last_override_->module->base
                              : span.start;
  return module_.types.overridden_array(element, *count, source);
}

/// `array<T, N, stride>`, for GLSL's blocks. With a length of zero it is unsized.
TypeRef Checker::strided_array_type(const ast::Name& name) {
  const std::optional<int64_t> stride = constant_size(*name.templates[2], 1, UINT32_MAX);
  const std::optional<int64_t> count = constant_size(*name.templates[1], 0, ir::Types::max_bytes / stride.value_or(1));
  if (!stride || !count) return Value().type;
  const TypeRef plain = array_of(type(*name.templates[0]), *count, at(name.span));
  return plain->is(TypeKind::error) ? plain : module_.types.array(plain->element, *count, *stride);
}

TypeRef Checker::pointer_type(const ast::Name& name) {
  const ast::List<const ast::Expr*> given = name.templates;
  const Span span = at(name.span);
  if (given.size() < 2 || given.size() > 3 || !word_of(*given[0]) || (given.size() == 3 && !word_of(*given[2]))) {
    return error(span, "bad-type", "this type is written as in ptr<function, T>").type;
  }
  const std::optional<Memory> where =
      memory(word_of(*given[0]), given.size() == 3 ? word_of(*given[2]) : ast::Identifier());
  const TypeRef target = type(*given[1]);
  if (!where || !fits_memory(target, *where, span)) return Value().type;
  return module_.types.pointer(target, where->space, where->access);
}

TypeRef Checker::image_type(ir::Image image, const ast::Name& name) {
  const ast::List<const ast::Expr*> given = name.templates;
  const auto written = [&](std::string_view form) {
    return error(at(name.span), "bad-type", "this type is written {}{}", text(name.symbol), form).type;
  };
  if (image.kind == ir::ImageClass::sampled) {
    const TypeRef texels = given.size() == 1 ? type(*given[0]) : ir::none_type();
    const bool fits = texels == ir::f32_type() || texels == ir::i32_type() || texels == ir::u32_type();
    return fits                          ? module_.types.image(image, texels->scalar)
           : texels->is(TypeKind::error) ? texels
                                         : written("<f32>, or with i32 or u32");
  }
  if (image.kind != ir::ImageClass::storage) {
    return given.empty() ? module_.types.image(image, ScalarKind::f32) : written(", with no type arguments");
  }
  const std::optional<BindingAccess> access =
      given.size() == 2 ? find_access(text(word_of(*given[1]).symbol)) : std::nullopt;
  if (!access) return written("<FORMAT, write>, or with read or read_write");
  const std::span<const ir::TexelFormat> formats = ir::texel_formats();
  const auto format = std::ranges::find(formats, text(word_of(*given[0]).symbol), &ir::TexelFormat::name);
  if (format == formats.end())
    return error(at(given[0]->span), "bad-type", "a storage texture cannot have this format").type;
  image.format = static_cast<uint8_t>(format - formats.begin());
  return module_.types.image(image, format->texels, *access);
}

/// Nothing unless the expression is one plain word.
ast::Identifier Checker::word_of(const ast::Expr& expr) {
  const auto* name = expr.as_if<ast::Name>();
  const bool plain = name != nullptr && name->qualifiers.empty() && name->templates.empty();
  return plain ? ast::Identifier{name->symbol, name->span} : ast::Identifier();
}

std::optional<Checker::Memory> Checker::memory(ast::Identifier space, ast::Identifier access) {
  const auto found =
      std::ranges::find(all_spaces, text(space.symbol), [](AddressSpace each) { return to_string(each); });
  if (found == all_spaces.end()) {
    error(at(space.span), "bad-type",
          "the address spaces are function, private, workgroup, uniform, storage and immediate");
    return std::nullopt;
  }
  if (!access) return Memory{*found, is_laid_out(*found) ? BindingAccess::read : BindingAccess::read_write};
  const std::optional<BindingAccess> mode = find_access(text(access.symbol));
  if (*found == AddressSpace::storage && mode && mode != BindingAccess::write) return Memory{*found, *mode};
  error(at(access.span), "bad-type", "only storage takes an access mode, which is read or read_write");
  return std::nullopt;
}

bool Checker::fits_memory(TypeRef type, Memory memory, Span span) {
  const AddressSpace space = memory.space;
  const bool takes_more = space == AddressSpace::workgroup || space == AddressSpace::storage;
  const char* why = nullptr;
  if (!takes_more || !type->is_composite()) {
    if (!(takes_more && type->is(TypeKind::atomic)) && storable(type, span)->is(TypeKind::error)) return false;
  } else if (space == AddressSpace::workgroup ? type->unsized : type->overridden) {
    why = why_not_constructible(type);
  }
  if (space != AddressSpace::function && type->holds_references) why = "it lives on the CPU";
  if (is_laid_out(space) && type->holds(ScalarKind::boolean)) why = "a buffer cannot hold a bool or an enum; use a u32";
  if (type->holds_atomics && memory.access == BindingAccess::read) why = "atomics need var<storage, read_write>";
  if (space == AddressSpace::immediate && holds_arrays(type)) why = "it has an array";
  if (why != nullptr) error(span, "bad-type", "{} cannot be in {} memory: {}", to_string(type), to_string(space), why);
  return why == nullptr;
}

TypeRef Checker::host_enum(std::string_view name) {
  TypeRef& known = host_enums_[name];
  if (known == nullptr) {
    known = module_.types.enumeration(name, std::ranges::find(host_enums(), name, &HostEnum::name)->values);
  }
  return known;
}

/// `type` itself, if a member or an element may have it.
TypeRef Checker::nestable(TypeRef type, Span span) {
  if (!type->is_constructible() && (!type->holds_atomics || type->unsized || type->overridden)) {
    return error(span, "bad-type", "{}", why_not_constructible(type)).type;
  }
  if (type->depth < ir::Types::max_depth) return type;
  return error(span, "too-deep", "this type is nested more than {} levels deep", ir::Types::max_depth).type;
}

/// `type` itself, if a value may have it.
TypeRef Checker::storable(TypeRef type, Span span) {
  if (!type->is_constructible()) return error(span, "bad-type", "{}", why_not_constructible(type)).type;
  if (type->words <= ir::Types::max_words) return nestable(type, span);
  return error(span, "too-large", "a value may take at most {} bytes; a list can hold more", ir::Types::max_words * 4)
      .type;
}

/// With a `count` of zero it is unsized.
TypeRef Checker::array_of(TypeRef element, int64_t count, Span span) {
  element = nestable(element, span);
  if (element->is(TypeKind::error)) return element;
  const uint64_t each = std::max<uint64_t>(align_up(element->size, element->alignment), element->words);
  if (count * each <= ir::Types::max_bytes) return module_.types.array(element, count);
  return error(span, "too-large", "a type must be under 4 GiB").type;
}

std::optional<int64_t> Checker::constant_size(const ast::Expr& expr, int64_t low, int64_t high) {
  const Value size = constant_value(expr);
  if (size.failed()) return std::nullopt;
  const bool whole = size.type->is(TypeKind::scalar) && ir::is_integer(size.type->scalar);
  if (whole && size.scalars->integer >= low && size.scalars->integer <= high) return size.scalars->integer;
  error(size.span, "bad-type", "this size must be a whole number from {} to {}", low, high);
  return std::nullopt;
}

}  // namespace limn::front
