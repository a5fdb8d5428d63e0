#include "compiler/passes/draw_as_compute.hpp"

#include <algorithm>

#include "compiler/ir/builder.hpp"
#include "compiler/ir/images.hpp"
#include "compiler/passes/shader_inputs.hpp"
#include "compiler/passes/stage_rules.hpp"

namespace limn::passes {
namespace {

using namespace ir;
using ir::Instruction;

constexpr WorkgroupShape tile{16, 8, 1};
constexpr StageMask in_compute = stage_bit(ShaderStage::compute);

bool chooses_level(const Instruction& each) {
  return each.op == Op::native && needs_derivatives(static_cast<Native>(each.immediate));
}

bool needs_rasteriser(const Instruction& each) {
  if (each.op == Op::input) return static_cast<Port>(each.immediate) != Port::position;
  return each.op == Op::discard || (each.op == Op::native && is_subgroup(static_cast<Native>(each.immediate)));
}

/// The functions up to `last`, in their places. Those that it does not reach are left empty.
std::vector<Function> reached_from(const Shader& shader, FunctionId last) {
  std::vector<Function> functions(last + 1);
  std::vector<bool> reached(last + 1);
  reached[last] = true;
  for (FunctionId id = last + 1; id-- > 0;) {
    if (!reached[id]) continue;
    functions[id] = shader.functions[id];
    for (const Instruction& each : functions[id].code) {
      if (each.op == Op::call) reached[each.immediate] = true;
    }
  }
  return functions;
}

ValueId blended(Builder& build, Blend blend, ValueId color, ValueId old) {
  using enum ScalarOp;
  if (blend == Blend::add || blend == Blend::multiply)
    return build.scalar(blend == Blend::add ? add : multiply, {color, old});
  const ValueId alpha = build.part(color, 3);
  const ValueId one = build.number(f32_type(), 1);
  if (blend == Blend::alpha)
    color =
        build.scalar(multiply, {color, build.emit(Op::construct, build.type_of(color), {alpha, alpha, alpha, one})});
  return build.scalar(add,
                      {color, build.scalar(multiply, {old, build.splat(build.scalar(subtract, {one, alpha}), 4)})});
}

class KernelMaker {
 public:
  KernelMaker(Module& module, const ExtractedSite& drawn, Blend blend, std::vector<Function> functions)
      : module_(module),
        blend_(blend),
        shader_{std::move(functions), {}, drawn.shader.variables},
        blueprint_{.kind = SiteKind::compute,
                   .label = drawn.blueprint.label,
                   .place = drawn.blueprint.place,
                   .uniforms = drawn.blueprint.uniforms,
                   .bindings = drawn.blueprint.bindings,
                   .compute = ComputeState{.domain = ComputeDomain::texture, .workgroups = {{tile}}, .blend = blend}} {
    for (GpuVariable& variable : shader_.variables) variable.stages = in_compute;
    for (Binding& binding : blueprint_.bindings) binding.stages = in_compute;
    const bool flips = blend != Blend::replace || drawn.blueprint.kind == SiteKind::feedback;
    for (uint32_t i = 0; i < drawn.blueprint.draw->targets; ++i) add_target(SiteArguments::first_target + i, flips);
    for (Function& function : shader_.functions) sample_first_level(function);
    make_stage(drawn.shader.entries.back().span);
    blueprint_.features = features_of(shader_);
  }

  ExtractedSite take() && { return {std::move(shader_), std::move(blueprint_)}; }

 private:
  /// Variables.
  struct Target {
    uint32_t next = 0;
    uint32_t old = 0;
  };

  uint32_t bind(Binding binding, TypeRef type) {
    shader_.variables.push_back({.name = binding.is_written() ? "target" : "old_target",
                                 .type = type,
                                 .space = AddressSpace::handle,
                                 .access = binding.access,
                                 .group = resource_group,
                                 .binding = static_cast<uint32_t>(blueprint_.bindings.size()),
                                 .stages = in_compute});
    blueprint_.bindings.push_back(std::move(binding));
    return static_cast<uint32_t>(shader_.variables.size() - 1);
  }

  void add_target(uint32_t argument, bool flips) {
    const Image storage{ImageClass::storage, TextureDimension::d2, false, any_texel_format};
    Target& target = targets_.emplace_back();
    target.next = bind({.name = "target",
                        .kind = BindingKind::storage_texture,
                        .access = BindingAccess::write,
                        .stages = in_compute,
                        .argument = argument,
                        .flips = flips,
                        .own_only = true,
                        .fills = true},
                       module_.types.image(storage, ScalarKind::f32, BindingAccess::write));
    if (blend_ == Blend::replace) return;
    target.old = bind({"target", BindingKind::texture, BindingAccess::read, in_compute, argument},
                      module_.types.image({}, ScalarKind::f32));
  }

  void sample_first_level(Function& function) {
    if (std::ranges::none_of(function.code, chooses_level)) return;
    rewrite(module_, function,
            [&](Builder& build, const Instruction& each, Builder::Operands given) -> std::optional<ValueId> {
              if (!chooses_level(each)) return std::nullopt;
              if (is_derivative(static_cast<Native>(each.immediate))) return build.emit(Op::zero, each.type);
              const GpuVariable& texture = shader_.variables[build.function().code[given[0]].immediate];
              blueprint_.bindings[texture.binding].one_level = true;
              std::vector<ValueId> operands(given.begin(), given.end());
              operands.push_back(build.number(f32_type(), 0));
              return build.native(Native::texture_sample_level, each.type, operands);
            });
  }

  ValueId global(Builder& build, uint32_t variable) { return build.global(shader_.variables[variable], variable); }

  void write(Builder& build, const Target& target, ValueId pixel, ValueId color) {
    if (blend_ != Blend::replace) {
      const ValueId old = build.native(Native::texture_load, build.type_of(color),
                                       {global(build, target.old), pixel, build.number(i32_type(), 0)});
      color = blended(build, blend_, color, old);
    }
    build.native(Native::texture_store, none_type(), {global(build, target.next), pixel, color});
  }

  void make_stage(Span span) {
    const TypeRef id_type = vector_type(ScalarKind::u32, 3);
    const TypeRef size_type = vector_type(ScalarKind::u32, 2);
    Function stage{.name = "compute_main"};
    Builder build(module_, stage);
    build.span = span;
    const ValueId id = build.emit(Op::swizzle, size_type, {build.input(Port::global_invocation_id, id_type)}, 0b0100);
    const ValueId size = build.native(Native::texture_dimensions, size_type, {global(build, targets_[0].next)});
    build.when(build.native(Native::all, bool_type(), {build.scalar(ScalarOp::less, {id, size})}), [&] {
      const ValueId pixel = build.bitcast(id, ScalarKind::i32);
      const ValueId corner = build.convert(id, ScalarKind::f32);
      const ValueId centre = build.scalar(ScalarOp::add, {corner, build.number(build.type_of(corner), 0.5)});
      const ValueId position = build.emit(
          Op::construct, vector_type(ScalarKind::f32, 4),
          {build.part(centre, 0), build.part(centre, 1), build.number(f32_type(), 0), build.number(f32_type(), 1)});
      transcribe(build, shader_.functions.back(),
                 [&](Builder&, const Instruction& each, Builder::Operands given) -> std::optional<ValueId> {
                   if (each.op == Op::input) return position;
                   if (each.op != Op::output) return std::nullopt;
                   write(build, targets_[location_of(static_cast<Port>(each.immediate))], pixel, given[0]);
                   return 0;
                 });
    });
    shader_.entries.push_back({.stage = ShaderStage::compute,
                               .function = static_cast<FunctionId>(shader_.functions.size() - 1),
                               .name = "compute_main",
                               .span = span,
                               .inputs = {{Port::global_invocation_id, id_type}},
                               .workgroup = tile});
    shader_.functions.back() = std::move(stage);
  }

  Module& module_;
  Blend blend_;
  Shader shader_;
  Blueprint blueprint_;
  std::vector<Target> targets_;
};

}  // namespace

std::optional<ExtractedSite> draw_as_compute(Module& module, const ExtractedSite& drawn, Blend blend) {
  const uint32_t targets = drawn.blueprint.draw->targets;
  const size_t sampled = std::ranges::count(drawn.blueprint.bindings, BindingKind::texture, &Binding::kind) +
                         (blend == Blend::replace ? 0 : targets);
  if (drawn.shader.differentiates || targets > ShaderInputs::max_storage_textures ||
      sampled > ShaderInputs::max_bindings_of_a_kind)
    return std::nullopt;
  std::vector<Function> functions = reached_from(drawn.shader, drawn.shader.entries.back().function);
  for (const Function& function : functions) {
    if (std::ranges::any_of(function.code, needs_rasteriser)) return std::nullopt;
  }
  return KernelMaker(module, drawn, blend, std::move(functions)).take();
}

}  // namespace limn::passes
