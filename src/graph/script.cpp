#include "graph/script.hpp"

namespace limn::graph {
namespace {

template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};
template <class... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

}  // namespace

void Script::issue(auto& out, const SetGroup& set) const {
  out.use(set.index, groups[set.group].prepared, {set.offsets.data(), set.count});
}

void Script::give_to(auto& pass, auto execute) {
  const Mark to{groups.size(), commands.size()};
  const Mark from = std::exchange(given_, to);
  pass.run([this, from, to](Preparer& preparer) { return prepare(preparer, from, to).map([&] { return to; }); },
           [execute, from](auto& out, Mark end) { execute(out, from, end); });
}

void Script::give_to(ScenePass& pass) {
  give_to(pass, [this](RasterCommands& out, Mark from, Mark to) { execute(out, from, to); });
}

void Script::give_to(ComputePass& pass, WorkgroupShape workgroups) {
  give_to(pass, [this, workgroups](ComputeCommands& out, Mark from, Mark to) {
    out.use(std::get<rhi::Pipeline>(commands[from.commands]));
    for (size_t i = from.commands + 1; i < to.commands; ++i) issue(out, std::get<SetGroup>(commands[i]));
    out.dispatch(workgroups);
  });
}

void Script::make_room() {
  if (has_room()) return;
  const size_t count = run_draws();
  run_draws_.resize(2 * count + 256);
  next_draw_ = &run_draws_[count];
  end_of_room_ = std::to_address(run_draws_.end());
}

void Script::clear() {
  inputs.clear();
  groups.clear();
  commands.clear();
  next_draw_ = run_draws_.data();
  given_ = {};
}

Result<> Script::prepare(Preparer& preparer, Mark from, Mark to) {
  for (Group& group : std::span(groups).subspan(from.groups, to.groups - from.groups)) {
    LIMN_LET(group.prepared, preparer.group(group.label, group.layout, {&inputs[group.first_input], group.inputs}));
  }
  for (Command& command : std::span(commands).subspan(from.commands, to.commands - from.commands)) {
    if (auto* vertices = std::get_if<SetVertices>(&command)) {
      LIMN_LET(vertices->prepared, preparer.use<Vertices>(vertices->buffer));
    } else if (auto* indices = std::get_if<SetIndices>(&command)) {
      LIMN_LET(indices->prepared, preparer.use<Indices>(indices->buffer));
    }
  }
  return {};
}

void Script::execute(RasterCommands& out, Mark from, Mark to) const {
  const Overloaded cases{
      [&](rhi::Pipeline pipeline) { out.use(pipeline); },
      [&](const SetGroup& set) { issue(out, set); },
      [&](const SetVertices& set) { out.use(set.slot, set.prepared); },
      [&](const SetIndices& set) { out.use(set.prepared, set.format); },
      [&](const SetViewport& set) { out.viewport(set.rect); },
      [&](const SetScissor& set) { out.scissor(set.rect); },
      [&](const OneDraw& one) { out.draw(one.draw, one.indexed); },
      [&](const Run& run) {
        out.draw(run.index, groups[run.group].prepared, {&run_draws_[run.first], run.end - run.first}, run.indexed);
      },
  };
  for (size_t i = from.commands; i < to.commands; ++i) std::visit(cases, commands[i]);
}

}  // namespace limn::graph
