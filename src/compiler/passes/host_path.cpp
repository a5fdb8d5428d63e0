#include "compiler/passes/host_path.hpp"

#include <algorithm>

#include "base/check.hpp"
#include "base/hash.hpp"

namespace limn::passes {
namespace {

using namespace ir;

/// Indices and arguments nested deeper than this are left out of a name, which could otherwise double at each level.
constexpr uint32_t max_name_nesting = 2;

int64_t constant_value(const HostPath& path) {
  return path.type == i32_type() ? int64_t{static_cast<int32_t>(path.immediate)} : int64_t{path.immediate};
}

std::string_view unqualified(std::string_view name) { return name.substr(name.rfind(':') + 1); }

bool is_pointer(const Builder& build, ValueId value) { return build.type_of(value)->is(TypeKind::pointer); }

ValueId loaded(Builder& build, ValueId value) { return is_pointer(build, value) ? build.load(value) : value; }

ValueId as_unsigned(Builder& build, ValueId value) {
  return build.type_of(value) == u32_type() ? value : build.emit(Op::bitcast, u32_type(), {value});
}

/// GPU code reads zero out of range. It may also test the index first, and the host cannot see that test.
ValueId element_or_zero(Builder& build, ValueId list, ValueId index) {
  const TypeRef pointer = build.pointer_to(build.type_of(list)->element);
  const ValueId element = build.emit(Op::variable, pointer);
  const ValueId length = as_unsigned(build, build.emit(Op::list_length, i32_type(), {list}));
  build.statement(Op::if_block, {build.scalar(ScalarOp::less, {as_unsigned(build, index), length})});
  build.statement(Op::store, {element, build.load(build.emit(Op::list_pointer, pointer, {list, index}))});
  build.statement(Op::end);
  return element;
}

}  // namespace

ValueId emit_constant(Builder& build, const HostPath& path) {
  return build.number(path.type, static_cast<double>(constant_value(path)));
}

size_t HostPaths::Hash::operator()(const HostPath& path) const {
  return hash_mix(uint64_t{path.base} << 32U | path.other, uint64_t{path.immediate} << 8U | uint64_t(path.op));
}

HostPaths::HostPaths(const Module& module, const Site* site) : module_(&module), site_(site), ids_(64) {
  entries_.reserve(32);
  // A query that starts from no variable, such as whether a key is down, asks about the environment.
  entries_.push_back({.origin = UniformOrigin::environment});
}

PathId HostPaths::intern(const HostPath& path, Span span) {
  const auto [found, fresh] = ids_.try_emplace(path, static_cast<PathId>(entries_.size()));
  if (fresh) entries_.push_back({path, span, origin_of(path)});
  return found->second;
}

Capture HostPaths::capture(uint32_t operand) const {
  if (operand >= site_->first_capture()) return site_->captures[operand - site_->first_capture()];
  static constexpr std::array sides{"width", "height", "depth"};
  const ComputeState& compute = site_->compute;
  const char* bound = compute.gpu_counts ? "counts" : operand == 0 ? "first" : "end";
  return {compute.domain == ComputeDomain::texture ? sides[operand] : bound, UniformOrigin::domain};
}

UniformOrigin HostPaths::origin_of(const HostPath& path) const {
  if (path.op == Op::capture) return capture(path.immediate).origin;
  if (path.op == Op::global && module_->globals[path.immediate].kind == GlobalKind::state) {
    return UniformOrigin::declared;
  }
  return origin(path.base != 0 ? path.base : path.other);
}

std::string HostPaths::name(PathId id) const {
  std::string text;
  append_name(text, id, 0);
  return text;
}

void HostPaths::append_name(std::string& text, PathId id, uint32_t nesting) const {
  if (id == 0) return;
  if (nesting > max_name_nesting) {
    text += "...";
    return;
  }
  const HostPath& path = (*this)[id];
  const auto enclose = [&](std::string_view open, PathId inner, std::string_view close) {
    text += open;
    append_name(text, inner, nesting + 1);
    text += close;
  };
  if (path.op != Op::call) append_name(text, path.base, nesting);
  switch (path.op) {
    case Op::capture: text += capture(path.immediate).name; break;
    case Op::global: text += unqualified(module_->globals[path.immediate].name); break;
    case Op::string: text.append("\"").append(module_->strings[path.immediate]).append("\""); break;
    case Op::zero: text.append(to_string(path.type)).append("()"); break;
    case Op::constant: text += std::to_string(constant_value(path)); break;
    case Op::part:
      if (const TypeRef whole = (*this)[path.base].type; whole->is(TypeKind::structure)) {
        text.append(".").append(whole->members[path.immediate].name);
      } else {
        text.append("[").append(std::to_string(path.immediate)).append("]");
      }
      break;
    case Op::element:
    case Op::list_pointer: enclose("[", path.other, "]"); break;
    case Op::list_length: text += ".len"; break;
    case Op::scalar: enclose(ScalarOp(path.immediate) == ScalarOp::equal ? " == " : " != ", path.other, ""); break;
    case Op::parameter: enclose(path.base != 0 ? ", " : "", path.other, ""); break;
    case Op::call:
      text += module_->functions[path.immediate].name;
      enclose("(", path.base, ")");
      break;
    default: break;
  }
}

/// Gives a pointer where it can, so that the host copies only the parts that a site uses.
ValueId HostPaths::follow(Builder& build, const HostPath& path, Builder::Operands site,
                          std::span<const ValueId> values) const {
  const ValueId base = values[path.base];
  const ValueId other = values[path.other];
  switch (path.op) {
    case Op::capture: return site[path.immediate];
    case Op::global: return build.emit(Op::global, build.pointer_to(path.type), {}, path.immediate);
    case Op::string:
    case Op::zero: return build.emit(path.op, path.type, {}, path.immediate);
    case Op::constant: return emit_constant(build, path);
    case Op::part:
      return is_pointer(build, base) ? build.part_pointer(base, path.immediate) : build.part(base, path.immediate);
    case Op::element: {
      const ValueId index = loaded(build, other);
      if (is_pointer(build, base)) return build.element_pointer(base, index);
      return build.emit(Op::element, path.type, {base, index});
    }
    case Op::box_pointer: return build.emit(Op::box_pointer, build.pointer_to(path.type), {loaded(build, base)});
    case Op::list_pointer: {
      const ValueId list = loaded(build, base);
      return element_or_zero(build, list, loaded(build, other));
    }
    case Op::list_length: return build.emit(Op::list_length, path.type, {loaded(build, base)});
    case Op::scalar:
      return build.emit(Op::scalar, path.type, {loaded(build, base), loaded(build, other)}, path.immediate);
    case Op::parameter: return loaded(build, other);
    case Op::call: {
      std::vector<ValueId> arguments;
      for (PathId list = path.base; list != 0; list = (*this)[list].base) arguments.push_back(values[list]);
      std::ranges::reverse(arguments);
      return build.emit(Op::call, path.type, arguments, path.immediate);
    }
    default: LIMN_UNREACHABLE();
  }
}

std::vector<ValueId> HostPaths::evaluate(Builder& build, Builder::Operands site, std::span<const PathId> wanted) const {
  std::vector<uint8_t> needed(entries_.size());
  for (const PathId id : wanted) needed[id] = 1;
  for (size_t id = entries_.size() - 1; id > 0; --id) {
    if (needed[id] != 0) needed[entries_[id].path.base] = needed[entries_[id].path.other] = 1;
  }

  const Span site_span = build.span;
  std::vector<ValueId> values(entries_.size());
  for (PathId id = 1; id < entries_.size(); ++id) {
    if (needed[id] == 0) continue;
    build.span = entries_[id].span.start != 0 ? entries_[id].span : site_span;
    values[id] = follow(build, entries_[id].path, site, values);
  }
  build.span = site_span;

  std::vector<ValueId> results;
  results.reserve(wanted.size());
  for (const PathId id : wanted) results.push_back(loaded(build, values[id]));
  return results;
}

}  // namespace limn::passes
