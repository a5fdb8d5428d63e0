#include "compiler/back/capabilities.hpp"

#include <algorithm>

#include "compiler/ir/images.hpp"
#include "compiler/passes/stage_rules.hpp"

namespace limn::back {
namespace {

using namespace ir;
using ir::Instruction;

/// WebGL's limit.
constexpr uint32_t max_struct_nesting = 4;

/// Counts the struct that GLSL needs around an array in an array.
bool nests_deeper(TypeRef type, uint32_t allowed) {
  if (type->depth <= allowed) return false;
  if (type->is(TypeKind::structure)) {
    return allowed == 0 ||
           std::ranges::any_of(type->members, [&](const Member& each) { return nests_deeper(each.type, allowed - 1); });
  }
  const bool wraps = type->is(TypeKind::array) && type->element->is(TypeKind::array);
  return (wraps && allowed == 0) || nests_deeper(type->element, allowed - (wraps ? 1 : 0));
}

class Survey {
 public:
  Survey(const Shader& shader, TextTarget target, Diagnostics& diagnostics)
      : shader_(shader), webgl_(target == TextTarget::webgl2), diagnostics_(diagnostics) {}

  bool run() {
    // Callers come after their callees, so going backwards finds each function's first call before its body.
    std::vector<Span> called_at(shader_.functions.size());
    for (const Entry& entry : shader_.entries) {
      called_at[entry.function] = entry.span;
      check_entry(entry);
    }
    for (size_t id = shader_.functions.size(); id-- > 0;) {
      const Function& function = shader_.functions[id];
      caller_ = called_at[id];
      for (const Instruction& instruction : function.code) {
        span_ = instruction.span;
        if (instruction.op == Op::call && called_at[instruction.immediate].start == 0) {
          called_at[instruction.immediate] = place();
        }
        check_instruction(function, instruction);
      }
    }
    return reported_.empty();
  }

 private:
  Span place() const { return diagnostics_.sources().in_user_code(span_) ? span_ : caller_; }

  [[gnu::cold]] void lacks(std::string_view capability, std::string_view what) {
    if (std::ranges::count(reported_, capability) != 0) return;
    reported_.push_back(capability);
    diagnostics_.error(place(), "target-lacks", "{} lacks '{}', which {}", webgl_ ? "webgl2" : "webgpu", capability,
                       what);
  }
  void lacks(ShaderFeature feature, std::string_view what) { lacks(name_of(feature), what); }

  void check_entry(const Entry& entry) {
    caller_ = span_ = entry.span;
    if (entry.stage == ShaderStage::geometry) lacks(ShaderFeature::geometry, "this stage needs");
    if (entry.stage == ShaderStage::tess_control || entry.stage == ShaderStage::tess_eval) {
      lacks(ShaderFeature::tessellation, "this stage needs");
    }
    if (shader_.entries.back().stage == ShaderStage::vertex &&
        std::ranges::count(entry.outputs, Port::position, &Varying::port) == 0) {
      lacks(ShaderFeature::tessellation, "a vertex stage needs if it leaves the position to a later one");
    }
    if (!webgl_) return;
    if (entry.stage == ShaderStage::compute) lacks(ShaderFeature::compute, "this stage needs");
    for (const Varying& each : entry.inputs) check_port(each, entry.stage == ShaderStage::fragment);
    for (const Varying& each : entry.outputs) check_port(each, false);
  }

  void check_port(const Varying& varying, bool interpolated) {
    span_ = varying.span;
    if (const std::optional<ShaderFeature> feature = passes::feature_of(varying))
      lacks(*feature, "this input or output needs");
    if (interpolated && varying.port >= Port::location && varying.interpolation == Interpolation::flat &&
        varying.sampling != Sampling::either) {
      lacks("first-vertex-flat", "this needs; if any vertex will do, write '@interpolate(flat, either)'");
    }
  }

  void check_instruction(const Function& function, const Instruction& instruction) {
    const TypeRef type = instruction.type->is(TypeKind::pointer) ? instruction.type->element : instruction.type;
    if (type->holds(ScalarKind::f64)) lacks(ShaderFeature::f64, "this value needs; 'pair' works everywhere");
    if (!webgl_) return;
    if (type->holds(ScalarKind::f16)) lacks(ShaderFeature::f16, "this value needs");
    if (nests_deeper(type, max_struct_nesting)) lacks("deep-structs", "a value needs to nest structs more than 4 deep");
    if (instruction.op == Op::global) check_variable(shader_.variables[instruction.immediate]);
    if (instruction.op == Op::native) check_native(function, instruction);
  }

  void check_variable(const GpuVariable& variable) {
    const Image image = variable.type->image;
    const auto needs = [&] { return fmt::format("'{}' needs", variable.name); };
    if (variable.is_storage()) lacks(ShaderFeature::compute, needs() + " for its storage");
    if (variable.space == AddressSpace::immediate) lacks(ShaderFeature::immediates, needs());
    if (image.dimension == TextureDimension::d1) lacks("1d-textures", needs());
    if (image.dimension == TextureDimension::cube_array) lacks("cube-array-textures", needs());
    if (image.multisampled) lacks("multisampled-textures", needs());
  }

  void check_native(const Function& function, const Instruction& instruction) {
    const auto native = static_cast<Native>(instruction.immediate);
    const auto needs = [&] { return fmt::format("'{}' needs", spelling(native)); };
    if (is_subgroup(native)) lacks(ShaderFeature::subgroups, needs());
    if (is_between(native, Native::dpdx_fine, Native::fwidth_fine)) lacks("fine-derivatives", needs());
    if (native == Native::texture_num_levels) lacks("level-queries", needs());
    if (is_between(native, Native::texture_gather, Native::texture_gather_compare)) lacks("texture-gather", needs());
    if (native != Native::texture_sample_compare) return;
    const ImageSignature signature = signature_of(native, function.code[function.operands_of(instruction)[0]].type);
    if (signature.find(Role::layer, instruction.operand_count) &&
        signature.find(Role::offset, instruction.operand_count)) {
      lacks("depth-array-offsets", "this call needs; 'textureSampleCompareLevel' takes an offset everywhere");
    }
  }

  const Shader& shader_;
  bool webgl_;
  Diagnostics& diagnostics_;
  std::vector<std::string_view> reported_;
  Span span_;
  Span caller_;  ///< Where the user's code leads to the function at hand.
};

}  // namespace

bool check_capabilities(const Shader& shader, TextTarget target, Diagnostics& diagnostics) {
  return Survey(shader, target, diagnostics).run();
}

}  // namespace limn::back
