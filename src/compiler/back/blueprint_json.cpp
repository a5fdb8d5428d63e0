#include "compiler/back/blueprint_json.hpp"

#include <nlohmann/json.hpp>

namespace limn::back {
namespace {

using Json = nlohmann::ordered_json;

// In the order of each enum. Where WebGPU has the same thing, these are its spellings.
constexpr std::array site_kinds{"shade", "feedback", "draw", "compute", "program"};
constexpr std::array origins{"declared", "captured", "environment", "domain"};
constexpr std::array binding_kinds{"texture", "sampler", "storage-texture", "storage-buffer"};
constexpr std::array slot_kinds{"uniform-buffer",  "storage-buffer", "texture",
                                "storage-texture", "sampler",        "comparison-sampler"};
constexpr std::array accesses{"read", "write", "read-write", "atomic"};
constexpr std::array domains{"range", "unsigned-range", "texture", "groups"};
constexpr std::array message_kinds{"print", "assertion", "endless-loop"};
constexpr std::array piece_kinds{"text", "value", "string"};
constexpr std::array attributes{"position", "normal", "tangent", "uv", "color"};
constexpr std::array topologies{"triangle-list", "triangle-strip", "line-list", "line-strip", "point-list"};
constexpr std::array culls{"none", "front", "back"};
constexpr std::array depths{"none", "standard", "reversed"};
constexpr std::array compares{"never",   "less",      "equal",         "less-equal",
                              "greater", "not-equal", "greater-equal", "always"};
constexpr std::array blends{"replace", "alpha", "premultiplied", "add", "multiply"};
constexpr std::array dimensions{"1d", "2d", "2d-array", "cube", "cube-array", "3d"};
constexpr std::array sample_types{"float", "unfilterable-float", "uint", "sint", "depth"};
constexpr std::array filters{"linear", "nearest"};
constexpr std::array wraps{"clamp-to-edge", "repeat", "mirror-repeat"};
constexpr std::array vertex_formats{"float32",  "float32x2", "float32x3", "float32x4", "uint32",
                                    "uint32x2", "uint32x3",  "uint32x4",  "sint32",    "sint32x2",
                                    "sint32x3", "sint32x4",  "unorm8x4"};

template <size_t Count, class Enum>
Json spell(const std::array<const char*, Count>& names, Enum value) {
  return names.at(static_cast<size_t>(value));
}

template <class Range, class Describe>
Json list_of(const Range& range, Describe describe) {
  Json list = Json::array();
  for (const auto& each : range) list.push_back(describe(each));
  return list;
}

Json describe_stages(StageMask stages) {
  Json list = Json::array();
  for (const ShaderStage stage : {ShaderStage::vertex, ShaderStage::fragment, ShaderStage::compute}) {
    if ((stages & stage_bit(stage)) != 0) list.push_back(name_of(stage));
  }
  return list;
}

Json describe_features(ShaderFeatures features) {
  Json list = Json::array();
  for (uint8_t i = 0; i < shader_feature_count; ++i) {
    if (features.has(ShaderFeature{i})) list.push_back(name_of(ShaderFeature{i}));
  }
  return list;
}

Json describe_block(const UniformBlock& block) {
  const auto field = [](const UniformField& each) -> Json {
    return {{"name", each.name},     {"type", each.type}, {"origin", spell(origins, each.origin)},
            {"offset", each.offset}, {"size", each.size}, {"from", each.from},
            {"words", each.words}};
  };
  const auto step = [](const PackStep& each) -> Json {
    return {{"from", each.from}, {"to", each.to}, {"words", each.words}};
  };
  return {{"size", block.size}, {"fields", list_of(block.fields, field)}, {"plan", list_of(block.plan, step)}};
}

Json describe_draw(const DrawState& draw) {
  const auto attribute = [](MeshAttribute each) -> Json {
    const auto location = static_cast<uint32_t>(each);
    return {{"name", spell(attributes, each)},
            {"location", location},
            {"format", spell(vertex_formats, mesh_attribute_formats[location])}};
  };
  Json json{{"uses_mesh", draw.uses_mesh},     {"attributes", list_of(draw.attributes, attribute)},
            {"targets", draw.targets},         {"writes_depth", draw.writes_depth},
            {"discards", draw.discards},       {"topology", spell(topologies, draw.topology)},
            {"cull", spell(culls, draw.cull)}, {"depth", spell(depths, draw.depth)},
            {"samples", draw.samples}};
  if (draw.gpu_counts) json["gpu_counts"] = true;
  if (draw.compare) json["compare"] = spell(compares, *draw.compare);
  if (draw.blend) json["blend"] = spell(blends, *draw.blend);
  return json;
}

Json describe_compute(const ComputeState& compute) {
  const auto choice = [](const WorkgroupChoice& each) -> Json {
    return {{"shape", each.shape}, {"least_items", each.least_items}, {"least_texel_bytes", each.least_texel_bytes}};
  };
  Json json{{"domain", spell(domains, compute.domain)},
            {"workgroups", list_of(compute.workgroups, choice)},
            {"items_per_invocation", compute.items_per_invocation},
            {"workgroup_bytes", compute.workgroup_bytes},
            {"gpu_counts", compute.gpu_counts}};
  if (compute.blend) json["blend"] = spell(blends, *compute.blend);
  return json;
}

Json describe_writes(const Binding& binding) {
  Json read_after = Json::array();
  for (uint64_t rest = binding.read_after; rest != 0; rest &= rest - 1) read_after.push_back(std::countr_zero(rest));
  return {{"flips", binding.flips},
          {"own_only", binding.own_only},
          {"fills", binding.fills},
          {"pushes", binding.pushes},
          {"read_after", read_after}};
}

Json describe_reporting(const Reporting& reporting) {
  const auto piece = [](const MessagePiece& each) -> Json {
    return {{"kind", spell(piece_kinds, each.kind)}, {"text", each.text}, {"words", each.words}};
  };
  const auto message = [&](const Message& each) -> Json {
    return {{"kind", spell(message_kinds, each.kind)},
            {"file", each.place.file},
            {"line", each.place.line},
            {"column", each.place.column},
            {"pieces", list_of(each.pieces, piece)}};
  };
  return {{"binding", reporting.binding}, {"messages", list_of(reporting.messages, message)}};
}

Json describe_site(const Blueprint& site) {
  const auto binding = [&](const Binding& each) {
    Json json{{"name", each.name},
              {"group", resource_group},
              {"binding", &each - site.bindings.data()},
              {"kind", spell(binding_kinds, each.kind)},
              {"access", spell(accesses, each.access)},
              {"stages", describe_stages(each.stages)},
              {"argument", each.argument}};
    if (each.kind == BindingKind::sampler) json["texture"] = each.texture;
    if (each.dimension != TextureDimension::d2) json["dimension"] = spell(dimensions, each.dimension);
    if (each.is_written()) json["writes"] = describe_writes(each);
    if (each.one_level) json["one_level"] = true;
    if (each.raw) json["least_bytes"] = each.least_bytes;
    if (each.format) json["format"] = format_info(*each.format).name;
    return json;
  };
  Json json{
      {"uniforms", describe_block(site.uniforms)},
      {"bindings", list_of(site.bindings, binding)},
      {site.draw ? "draw" : "compute", site.draw ? describe_draw(*site.draw) : describe_compute(site.compute.value())}};
  if (site.reporting) json["reporting"] = describe_reporting(*site.reporting);
  return json;
}

Json describe_slot(const Slot& slot) {
  Json json{{"name", slot.name},
            {"group", slot.group},
            {"binding", slot.binding},
            {"kind", spell(slot_kinds, slot.kind)},
            {"access", spell(accesses, slot.access)},
            {"stages", describe_stages(slot.stages)}};
  if (slot.kind == SlotKind::uniform_buffer || slot.kind == SlotKind::storage_buffer) {
    json["block"] = describe_block(slot.block);
    json["defaults"] = slot.defaults;
  } else if (slot.kind == SlotKind::texture) {
    json["dimension"] = spell(dimensions, slot.dimension);
    json["sample_type"] = spell(sample_types, slot.sample_type);
    json["multisampled"] = slot.multisampled;
  } else if (slot.kind == SlotKind::storage_texture) {
    json["dimension"] = spell(dimensions, slot.dimension);
    json["format"] = slot.texel_format;
  } else if (slot.settings) {
    json["filter"] = spell(filters, slot.settings->filter);
    json["wrap"] = spell(wraps, slot.settings->wrap);
  }
  return json;
}

Json describe_program(const ProgramInterface& program) {
  const auto input = [](const VertexInput& each) -> Json {
    const Json formats = list_of(each.formats, [](VertexFormat format) { return spell(vertex_formats, format); });
    return {{"name", each.name}, {"type", each.type}, {"location", each.location}, {"formats", formats}};
  };
  const auto output = [](const ColorOutput& each) -> Json {
    return {{"location", each.location},
            {"sample_type", spell(sample_types, each.sample_type)},
            {"components", each.components}};
  };
  return {{"slots", list_of(program.slots, describe_slot)},
          {"inputs", list_of(program.inputs, input)},
          {"outputs", list_of(program.outputs, output)},
          {"writes_depth", program.writes_depth},
          {"workgroup", program.workgroup},
          {"workgroup_bytes", program.workgroup_bytes},
          {"immediate_bytes", program.immediate_bytes}};
}

}  // namespace

Json describe_blueprint(std::string_view name, const Blueprint& blueprint) {
  const auto entry = [](const EntryPoint& each) -> Json {
    return {{"stage", name_of(each.stage)}, {"name", each.name}};
  };
  Json json{{"name", name},
            {"kind", spell(site_kinds, blueprint.kind)},
            {"label", blueprint.label},
            {"features", describe_features(blueprint.features)},
            {"entry_points", list_of(blueprint.code.entry_points, entry)}};
  json[blueprint.program ? "program" : "site"] =
      blueprint.program ? describe_program(*blueprint.program) : describe_site(blueprint);
  json["wgsl"] = blueprint.code.wgsl;
  if (blueprint.as_compute) json["as_compute"] = describe_blueprint(name, *blueprint.as_compute);
  return json;
}

}  // namespace limn::back
