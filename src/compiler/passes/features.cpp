#include "compiler/passes/features.hpp"

#include <algorithm>
#include <set>

#include "blueprint/primitive_table.hpp"
#include "compiler/ir/natives.hpp"
#include "compiler/passes/call_order.hpp"

namespace limn::passes {
namespace {

using ir::Op;

struct Refusal {
  std::string_view id;
  std::string message;
};

Refusal only_in(std::string_view what, std::string_view kind) {
  return {"wrong-view", fmt::format("only a @{} can use '{}'", kind, what)};
}

std::optional<Refusal> from_hook(const Callable& function, std::string_view what, uint32_t first) {
  if (function.kind != CallKind::feature) return only_in(what, "feature");
  if (function.hook >= first) return std::nullopt;
  return Refusal{"wrong-hook", fmt::format("'{}' works from {} on, and this feature runs at {}", what,
                                           hook_names[first], hook_names[function.hook])};
}

std::optional<Refusal> refusal_of(const Callable& function, Primitive primitive) {
  const auto in_pipeline = [&](std::string_view what) {
    return function.kind == CallKind::pipeline ? std::nullopt : std::optional(only_in(what, "pipeline"));
  };
  switch (primitive) {
    case Primitive::suspend:
    case Primitive::gpu_request:
    case Primitive::gpu_arrived:
    case Primitive::gpu_sync:
      return Refusal{"cannot-await", "a view is recorded in one go, so nothing in it can 'await' or 'gpu.sync()'"};
    case Primitive::view_plan: return Refusal{"wrong-view", "a view cannot 'render'; a pipeline can 'open' another"};
    case Primitive::view_color: return from_hook(function, "color", first_hook_with_color);
    case Primitive::view_depth: return from_hook(function, "depth", first_hook_with_color);
    case Primitive::view_encoding: return from_hook(function, "encoding", 0);
    case Primitive::view_draw: return from_hook(function, "draw", 0);
    case Primitive::view_replace_color: return from_hook(function, "replace_color", first_hook_after_scene);
    case Primitive::view_present: return in_pipeline("present");
    case Primitive::view_forward: return in_pipeline("forward");
    case Primitive::view_open: return in_pipeline("open");
    default: return std::nullopt;
  }
}

void note_site(Callable& function, const Blueprint& site) {
  for (uint32_t bit = 0; bit < shader_feature_count; ++bit) {
    const auto feature = static_cast<ShaderFeature>(bit);
    // A draw reads buffers on any device.
    if (feature == ShaderFeature::compute ? site.compute.has_value() : site.features.has(feature))
      function.features.add(feature);
  }
}

void examine(const ir::Module& module, const ir::Callable& root, std::span<const Blueprint> blueprints,
             Callable& function, Diagnostics& diagnostics) {
  std::set<ir::FunctionId> seen{root.function};
  // Each with the last place in the user's code on the way to it.
  for (std::vector<std::pair<ir::FunctionId, Span>> waiting{{root.function, root.span}}; !waiting.empty();) {
    const auto [id, called_at] = waiting.back();
    waiting.pop_back();
    for (const ir::Instruction& each : module.functions[id].code) {
      if (each.op == Op::site) note_site(function, blueprints[each.immediate]);
      if (each.op != Op::call) continue;
      const Span span = diagnostics.sources().in_user_code(each.span) ? each.span : called_at;
      const std::optional<Primitive> primitive = module.functions[each.immediate].primitive;
      if (!primitive) {
        if (seen.insert(each.immediate).second) waiting.emplace_back(each.immediate, span);
        continue;
      }
      function.samples_color |= primitive == Primitive::view_color;
      function.samples_depth |= primitive == Primitive::view_depth;
      if (std::optional<Refusal> refusal = refusal_of(function, *primitive)) {
        diagnostics.add(span, refusal->id, std::move(refusal->message));
        diagnostics.note(root.span, fmt::format("'{}' reaches this", root.name));
      }
    }
  }
}

/// Follows a pointer to a `Surface`, or into its position, through calls.
class PositionWrites {
 public:
  explicit PositionWrites(const ir::Module& module) : module_(module) {}

  bool through(ir::FunctionId id, uint32_t parameter) {
    if (!seen_.emplace(id, parameter).second) return false;
    const ir::Function& function = module_.functions[id];
    std::vector<bool> covers(function.code.size());
    for (ir::ValueId value = 0; value < covers.size(); ++value) {
      const ir::Instruction& each = function.code[value];
      const std::span<const ir::ValueId> operands = function.operands_of(each);
      covers[value] = each.op == Op::parameter && each.immediate == parameter;
      for (uint32_t i = 0; i < operands.size(); ++i) {
        if (!covers[operands[i]] || each.op == Op::load) continue;
        if (each.op == Op::part_pointer || each.op == Op::element_pointer) {
          const std::span<const ir::Member> members = function.code[operands[0]].type->element->members;
          covers[value] = members.empty() || members[each.immediate].name == "position";
        } else if (each.op != Op::call || through(each.immediate, i)) {
          return true;
        }
      }
    }
    return false;
  }

 private:
  const ir::Module& module_;
  std::set<std::pair<ir::FunctionId, uint32_t>> seen_;
};

}  // namespace

bool moves_vertices(const ir::Module& module, const ir::Callable& function) {
  return function.kind == CallKind::surface && PositionWrites(module).through(function.function, 0);
}

bool needs_fragments(const ir::Module& module, const ir::Callable& function) {
  const auto needs = [&](const ir::Instruction& each) {
    if (each.op != Op::call) return each.op == Op::discard;
    const std::optional<ir::Native> native = module.functions[each.immediate].native;
    const bool chooses_level = native == ir::Native::site_sample || native == ir::Native::site_stretch;
    return chooses_level || (native && (needs_derivatives(*native) || is_subgroup(*native)));
  };
  return std::ranges::any_of(callees_first(module, {&function.function, 1}),
                             [&](ir::FunctionId id) { return std::ranges::any_of(module.functions[id].code, needs); });
}

NamedValue describe_value(std::string_view name, ir::TypeRef type) {
  ir::TypeRef item = type;
  while (item->is_indexable()) item = item->element;
  return {.name = std::string(name),
          .type = to_string(type),
          .is_texture = type == ir::texture_type(TextureDimension::d2),
          .words = type->words,
          .is_plain = !type->holds_references,
          .enumerators = static_cast<uint32_t>(item->enumerators.size())};
}

std::vector<NamedValue> describe_parameters(const ir::Callable& function) {
  std::vector<NamedValue> all;
  for (const auto& [name, type, usual] : function.parameters) {
    NamedValue& value = all.emplace_back(describe_value(name, type));
    if (!usual) continue;
    value.usual.resize(type->words);
    usual->write(value.usual.data());
  }
  return all;
}

bool has_features(const ir::Module& module) {
  return !module.features.empty() || std::ranges::any_of(module.functions, [](const ir::Function& each) {
    return each.primitive == Primitive::view_plan;
  }) || std::ranges::any_of(module.chainables, [](const ir::Callable& each) { return !each.standard; });
}

std::vector<Callable> describe_callables(const ir::Module& module, std::span<const Blueprint> blueprints,
                                         Diagnostics& diagnostics) {
  std::vector<Callable> all;
  const auto add = [&](const ir::Callable& each) -> Callable& {
    return all.emplace_back(std::string(each.full_name), each.kind, each.hook, describe_parameters(each), each.shape,
                            diagnostics.sources().place(each.span));
  };
  for (const ir::Callable& each : module.chainables) add(each);
  for (const ir::Callable& each : module.features) examine(module, each, blueprints, add(each), diagnostics);
  return all;
}

}  // namespace limn::passes
