#include "app/profile/explanation.hpp"

#include <algorithm>
#include <map>

#include "sites/store.hpp"
#include "vm/machine.hpp"

namespace limn::app {
namespace {

using Step = Explanation::Step;

/// A longer run of passes is not recognised as a loop.
constexpr size_t longest_period = 32;

/// The variable that a resource of the engine belongs to.
struct Owner {
  std::string name;
  const Variable* variable;
};
using Owners = std::map<uint64_t, Owner>;

void add_parts(Owners& owners, sites::Store& store, Ref ref, vm::ResourceKind kind, const Variable& variable) {
  const auto add = [&](engine::ResourceId id, std::string_view part = {}) {
    if (id) owners.try_emplace(id.bits(), Owner{variable.name + std::string(part), &variable});
  };
  if (kind == vm::ResourceKind::mesh) {
    add(store.mesh(ref)->vertices, ".vertices");
    add(store.mesh(ref)->indices, ".indices");
  } else if (kind == vm::ResourceKind::buffer) {
    add(store.buffers().find(ref)->id);
  } else {
    const sites::Texture& texture = *store.texture(ref);
    add(texture.id);
    if (texture.image) add(texture.has_mips() ? texture.image->with_mips : texture.image->plain);
    add(texture.samples, ".samples");
    for (const engine::TextureId depth : texture.depths) add(depth, ".depth");
  }
}

Owners owners_in(sketch::Sketch& sketch) {
  Owners owners;
  vm::Machine* machine = sketch.machine();
  if (!machine) return owners;
  sites::Store& store = sketch.executor().store();
  for (const Variable& variable : machine->program().variables) {
    if (!variable.holds_references) continue;
    store.heap().visit_resources(machine->variable(variable), [&](Ref ref, vm::ResourceKind kind) {
      add_parts(owners, store, ref, kind, variable);
    });
  }
  return owners;
}

Explanation::Resource describe(const graph::ProfiledResource& resource, const graph::ProfiledPass& user,
                               const Owners& owners) {
  const auto owner = owners.find(resource.id.bits());
  if (owner == owners.end()) return {std::string(resource.name), resource.shape, place_of(user), resource.transient};
  std::string name = owner->second.name;
  if (name.starts_with("std::")) return {name.substr(name.rfind("::") + 2), resource.shape};
  const Place& place = owner->second.variable->place;
  return {std::move(name), resource.shape, fmt::format("{}:{}", place.file, place.line)};
}

void number_namesakes(std::vector<Explanation::Resource>& resources) {
  std::map<std::string, size_t> counts;
  for (Explanation::Resource& resource : resources) {
    if (const size_t number = ++counts[resource.name]; number > 1) resource.name += fmt::format(" #{}", number);
  }
}

std::string_view verb_for(const graph::ProfiledUse& use, const graph::ProfiledPass& pass,
                          const graph::FrameProfile& frame) {
  const engine::ResourceId id = frame.resources[use.resource].id;
  const auto reads_other_side = [&](const graph::ProfiledUse& other) {
    return other.mode == graph::Mode::read && other.resource != use.resource &&
           frame.resources[other.resource].id == id;
  };
  if (use.mode == graph::Mode::read) return use.role == graph::Role::depth ? "tests against" : "reads";
  if (id && std::ranges::any_of(pass.uses, reads_other_side)) return "writes the next";
  if (use.role == graph::Role::resolve) return "resolves into";
  if (use.role == graph::Role::other) return use.mode == graph::Mode::modify ? "changes" : "writes";
  if (!use.clears()) return "draws over";
  return pass.work.draws == 0 ? "clears" : "clears and draws into";
}

bool alike(const Step& a, const Step& b) {
  return a.pass->name == b.pass->name && a.pass->scope == b.pass->scope && a.pass->choices == b.pass->choices &&
         a.pass->work == b.pass->work && a.uses == b.uses &&
         std::ranges::equal(a.pass->joined, b.pass->joined, {}, &graph::ProfiledSite::name, &graph::ProfiledSite::name);
}

size_t rounds_of(std::span<const Step> steps, size_t period) {
  const auto again = steps.subspan(period);
  return 1 + static_cast<size_t>(std::ranges::mismatch(again, steps, alike).in1 - again.begin()) / period;
}

/// Keeps the first round of each loop.
std::vector<Step> rolled_up(std::span<const Step> steps) {
  std::vector<Step> kept;
  while (!steps.empty()) {
    size_t period = 1;
    size_t rounds = 1;
    for (size_t tried = 1; tried <= std::min(longest_period, steps.size() / 2); ++tried) {
      const size_t found = rounds_of(steps, tried);
      if (found > 1 && found * tried > rounds * period) std::tie(period, rounds) = std::pair(tried, found);
    }
    for (const Step& step : steps.first(period)) kept.emplace_back(step).rounds = rounds;
    if (rounds > 1) kept.back().period = period;
    steps = steps.subspan(period * rounds);
  }
  return kept;
}

}  // namespace

std::string place_of(const graph::ProfiledPass& pass) {
  return pass.file.empty() ? "" : fmt::format("{}:{}", pass.file, pass.line);
}

Explanation::Explanation(const graph::FrameProfile& profile, sketch::Sketch& sketch) : frame(profile) {
  const Owners owners = owners_in(sketch);
  // What the engine holds is one resource, on both its sides and in all submissions.
  std::map<std::pair<uint64_t, uint32_t>, size_t> known;
  for (const graph::ProfiledPass& pass : frame.passes) {
    Step& step = steps.emplace_back(Step{&pass, steps.size() + 1});
    for (const graph::ProfiledUse& use : pass.uses) {
      const graph::ProfiledResource& resource = frame.resources[use.resource];
      const auto [found, is_new] =
          known.try_emplace({resource.id.bits(), resource.id ? 0 : use.resource}, known.size());
      if (is_new) resources.push_back(describe(resource, pass, owners));
      const Use named{found->second, verb_for(use, pass, frame), use.mode};
      if (std::ranges::count(step.uses, named) == 0) step.uses.push_back(named);
    }
    std::ranges::stable_sort(step.uses, {}, [](const Use& use) { return use.mode != graph::Mode::read; });
  }
  number_namesakes(resources);
  steps = rolled_up(steps);
}

}  // namespace limn::app
