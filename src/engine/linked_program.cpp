#include "engine/linked_program.hpp"

#include <algorithm>

#include "base/fail.hpp"
#include "base/hash.hpp"

namespace limn::engine {
namespace {

VertexLayout derive_layout(std::span<const VertexInput> inputs) {
  VertexLayout layout;
  for (const VertexInput& input : inputs) {
    uint32_t location = input.location;
    for (const VertexFormat format : input.formats) {
      layout.attributes.push_back({location++, format, layout.stride, input.type, input.name});
      layout.stride += byte_size(format);
    }
  }
  return layout;
}

}  // namespace

VertexSignature::VertexSignature(const VertexLayout& layout) : hash_(layout.stride) {
  for (const auto& [location, format, offset, type, name] : layout.attributes) {
    hash_ = hash_text(type, hash_mix(hash_mix(hash_, location), uint64_t{offset} << 8U | static_cast<uint8_t>(format)));
    names_.push_back(hash_text(name));
  }
}

bool VertexSignature::serves(const VertexSignature& wanted) const {
  const auto stayed = [&](uint64_t had, uint64_t name) { return had == name || std::ranges::count(names_, name) == 0; };
  return hash_ == wanted.hash_ && std::ranges::equal(names_, wanted.names_, stayed);
}

Result<std::shared_ptr<const LinkedProgram>> LinkedProgram::create(Blueprint blueprint) {
  auto program = std::make_shared<LinkedProgram>();
  program->blueprint = std::move(blueprint);
  const ProgramInterface& interface = program->interface();
  if (!interface.slots.empty() && interface.slots.back().group >= Group::count) {
    return fail("too-many-bindings", "`{}` is in group {}; the last is {}", interface.slots.back().name,
                interface.slots.back().group, Group::count - 1);
  }
  program->vertex_layout = derive_layout(interface.inputs);
  program->vertex_signature = VertexSignature(program->vertex_layout);
  for (uint32_t index = Group::count; index-- > 0;) {
    const auto& group = program->groups[index] = std::make_shared<GroupLayout>(index, interface.slots);
    program->variables.insert(program->variables.end(), group->variables.begin(), group->variables.end());
  }
  mark_ambiguous(program->variables);
  return program;
}

bool LinkedProgram::has(ShaderStage stage) const {
  return std::ranges::count(blueprint.code.entry_points, stage, &EntryPoint::stage) != 0;
}

}  // namespace limn::engine
