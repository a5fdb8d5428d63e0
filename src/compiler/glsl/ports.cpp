#include "compiler/glsl/ports.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "compiler/glsl/operations.hpp"

namespace limn::glsl {
namespace {

constexpr size_t max_ports = 256;

struct BuiltIn {
  std::string_view name;
  std::string_view type;  ///< Empty where it is GLSL's.
};

BuiltIn find_built_in(uint32_t which) {
  switch (which) {
    case spv::BuiltInPosition:
    case spv::BuiltInFragCoord: return {"position"};
    case spv::BuiltInClipDistance: return {"clip_distances"};
    case spv::BuiltInFrontFacing: return {"front_facing"};
    case spv::BuiltInFragDepth: return {"frag_depth"};
    case spv::BuiltInVertexId:
    case spv::BuiltInVertexIndex: return {"vertex_index", "u32"};
    case spv::BuiltInInstanceId:
    case spv::BuiltInInstanceIndex: return {"instance_index", "u32"};
    case spv::BuiltInPrimitiveId: return {"primitive_index", "u32"};
    case spv::BuiltInSampleId: return {"sample_index", "u32"};
    default: return {};
  }
}

}  // namespace

Ports::Ports(Lifter& lifter, ShaderStage stage, std::span<const Id> variables)
    : lifter_(lifter), spirv_(lifter.spirv), stage_(stage) {
  uint32_t free = 0;
  for (const bool numbered : {true, false}) {
    for (const Id each : variables) {
      if (spirv_.decoration(each, spv::DecorationLocation).has_value() != numbered) continue;
      location_ = free;
      add_variable(each);
      free = std::max(free, location_);
    }
  }
}

void Ports::add_variable(Id variable) {
  is_input_ = spirv_[variable].operands[0] == spv::StorageClassInput;
  const std::string_view name = spirv_.name(variable);
  // A vertex has all its attributes whether or not they are read, and a fragment may declare what no stage gives.
  const bool counts_unused = stage_ == ShaderStage::vertex && !name.starts_with("gl_");
  if (!lifter_.usage.variable(variable).used && !counts_unused) return;
  lifter_.move_to(spirv_.origin_of(variable));
  const Id type = spirv_.held_by(variable).id;
  // Stages know a block by its type's name.
  Part whole{lifter_.value(variable), type, std::string(spirv_.is_block(type) ? spirv_.name(type) : name)};
  if (const std::optional<uint32_t> built_in = decorate(whole, variable, Spirv::whole))
    return add_built_in(whole, *built_in);
  add_members(variable, whole);
}

/// Of `gl_PerVertex` and `gl_FragData`, only the parts that the code reaches count.
void Ports::add_members(Id variable, const Part& whole) {
  const Instruction& type = spirv_[whole.type];
  const bool is_struct = type.op == spv::OpTypeStruct;
  if (!is_struct && type.op != spv::OpTypeArray && type.op != spv::OpTypeMatrix) return add(whole);
  const uint32_t count = is_struct ? type.operands.size() : lifter_.types().length(whole.type);
  for (uint32_t i = 0; i < count && !lifter_.failed(); ++i) {
    if (whole.name.starts_with("gl_") && variable != 0 && !is_reached(variable, i)) {
      location_ += is_struct ? 0 : 1;
      continue;
    }
    Part part = whole;
    step_into(lifter_, part.place, part.type, i, {});
    part.name += '_' + (is_struct ? std::string(spirv_.name(whole.type, i)) : std::to_string(i));
    const std::optional<uint32_t> built_in = is_struct ? decorate(part, whole.type, i) : std::nullopt;
    if (built_in) part.name = spirv_.name(whole.type, i);
    built_in ? add_built_in(part, *built_in) : add_members(0, part);
  }
}

bool Ports::is_reached(Id variable, uint32_t index) const {
  return std::ranges::any_of(spirv_.instructions(), [&](const Instruction& each) {
    return each.op == spv::OpAccessChain && each.operands[0] == variable &&
           spirv_[each.operands[1]].op == spv::OpConstant && spirv_.number(each.operands[1]) == index;
  });
}

std::optional<uint32_t> Ports::decorate(Part& part, Id id, uint32_t member) {
  const auto find = [&](spv::Decoration which) { return spirv_.decoration(id, which, member); };
  if (const std::optional<uint32_t> location = find(spv::DecorationLocation)) {
    location_ = *location;
    part.is_numbered = true;
  }
  if (find(spv::DecorationComponent) || find(spv::DecorationIndex).value_or(0) != 0)
    lifter_.refuse("'component' or 'index' in a layout");
  const std::string_view sampling = find(spv::DecorationCentroid) ? "centroid"
                                    : find(spv::DecorationSample) ? "sample"
                                                                  : "center";
  if (find(spv::DecorationFlat)) {
    part.interpolation = "flat, either";
  } else if (find(spv::DecorationNoPerspective) || sampling != "center") {
    part.interpolation = fmt::format("{}, {}", find(spv::DecorationNoPerspective) ? "linear" : "perspective", sampling);
  }
  if (find(spv::DecorationInvariant) && find(spv::DecorationBuiltIn) == spv::BuiltInPosition)
    part.interpolation = "invariant";
  return find(spv::DecorationBuiltIn);
}

void Ports::add(const Part& part) {
  if (ports_.size() == max_ports) return lifter_.refuse("so many inputs or outputs");
  const std::string& type = lifter_.types()[part.type];
  const Id scalar = spirv_[part.type].op == spv::OpTypeVector ? spirv_.part(part.type, 0) : part.type;
  std::string attributes = fmt::format("@location({})", location_);
  location_ += lifter_.types()[scalar] == "f64" && lifter_.types().width(part.type) > 2 ? 2 : 1;
  if (is_input_ == (stage_ == ShaderStage::fragment)) {
    const std::string_view interpolation =
        spirv_[scalar].op == spv::OpTypeInt ? "flat, either" : part.interpolation.c_str();
    if (!interpolation.empty()) attributes += fmt::format(" @interpolate({})", interpolation);
    if (is_input_ && !part.is_numbered) attributes += " @by_name";
  }
  const std::string name = Output::member_name(part.name);
  ports_.push_back({fmt::format("{} {}: {}", attributes, name, type), name, type, part.place.text, type,
                    lifter_.output.text.origin});
}

void Ports::add_built_in(const Part& part, uint32_t which) {
  const BuiltIn found = find_built_in(which);
  if (found.name.empty()) return lifter_.refuse(part.name);
  const std::string& own = lifter_.types()[part.type];
  const std::string type(found.type.empty() ? own : found.type);
  ports_.push_back({fmt::format("@builtin({}){} {}: {}", found.name,
                                part.interpolation == "invariant" ? " @invariant" : "", part.name, type),
                    part.name, type, part.place.text, own, lifter_.output.text.origin});
}

}  // namespace limn::glsl
