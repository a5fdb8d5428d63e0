#include "sites/recorder.hpp"

#include <algorithm>

#include "graph/passes.hpp"
#include "graph/profiler.hpp"
#include "sites/buffer_transfers.hpp"

namespace limn::sites {

Recorder::Recorder(graph::Graph& graph, Store& store, CodeTargets targets, SampleFiller fill_samples)
    : draws_(graph.engine().device().uniforms()),
      graph_(graph),
      store_(store),
      copier_(graph, targets),
      fill_samples_(std::move(fill_samples)) {}

void Recorder::clear(Texture& texture, const Color& color) {
  close_pass_using(texture);
  store_.touch(texture).staged = {.clear = color};
  texture.mirror.clear(color);
}

void Recorder::write(Texture& texture, Position at, const Color& color) {
  close_pass_using(texture);
  store_.touch(texture).staged.note_write();
  texture.mirror.write(at[0], row_of(texture.shape, at), color);
}

void Recorder::make_mips(Texture& texture) {
  if (texture.has_mips() || texture.shape.with_mips().mips == 1) return;
  close_pass_using(texture);
  if (!texture.shares_image()) {
    close_pass();
    graph::Texture whole = contents(texture);
    if (graph_.shape(whole).mips == 1)
      whole = add_copy(graph_, {"keep first level"}, whole, graph_.import(store_.make_room_for_mips(texture)));
    copier_.fill_mips(whole);
  }
  store_.touch(texture).staged.mips = true;
  texture.forget_cpu_mips();
}

void Recorder::copy_faces(Texture& cube, const std::array<Texture*, 6>& faces) {
  const graph::Texture whole = target(cube, true);
  std::array<graph::Strip, 6> strips;
  for (uint32_t i = 0; i < strips.size(); ++i) strips[i] = {.source = contents(*faces[i]), .first_layer = i};
  add_copy(graph_, {"copy faces"}, strips, whole);
}

/// An image's mips are made once, when a texture that shows them is first used.
graph::Texture Recorder::shared_contents(const Texture& texture) {
  if (!texture.has_mips()) return graph_.import(texture.image->plain);
  const engine::TextureId id = texture.image->with_mips;
  const graph::Texture image = graph_.import(id);
  const engine::Resources& resources = graph_.engine().resources();
  const bool made = image.writer != graph::none || (resources.revision(id) != 0 && !resources.lost(id));
  return made ? image : copier_.fill_mips(image);
}

/// A renderer's texture may hold nothing, and a program's always holds something.
void Recorder::blank_if_unwritten(Texture& lent) {
  if (lent.loan >= Loan::drawable && !lent.staged.clear && !graph_.holds(lent.lent)) lent.staged.clear = Color{};
}

graph::Texture Recorder::lent_contents(Texture& texture) {
  blank_if_unwritten(texture);
  if (texture.staged.clear && texture.loan != Loan::surface)
    add_clear(graph_, {"clear"}, graph_.latest(texture.lent), *std::exchange(texture.staged.clear, std::nullopt));
  return graph_.latest(texture.lent);
}

graph::Texture Recorder::contents(Texture& texture) {
  if (texture.lent) return lent_contents(texture);
  texture.vm_upload = {};
  if (texture.shares_image()) return shared_contents(texture);
  if (texture.staged.clear) {
    const graph::Texture target = graph_.import(store_.writable(store_.touch(texture)));
    add_clear(graph_, {"clear"}, target, *texture.staged.clear);
    texture.staged.clear.reset();
  }
  if (texture.mirror.has_writes()) {
    const graph::Texture target = graph_.import(store_.writable(texture));
    add_upload(graph_, {"texel writes"}, target, texture.mirror.take_writes(graph_.arena()));
  }
  return graph_.import(store_.writable(texture));
}

graph::Texture Recorder::target(Texture& texture, bool replaces) {
  close_pass();
  if (!texture.lent) store_.writable(store_.touch(texture));
  if (replaces) texture.staged.clear.reset();
  const graph::Texture old = replaces && texture.lent ? graph_.latest(texture.lent) : contents(texture);
  texture.staged.note_write();
  texture.mirror.note_draw();
  return old;
}

graph::Version Recorder::contents(Buffer& buffer) { return sites::contents(graph_, store_.buffers(), buffer); }

Result<> Recorder::begin_run(Site& site, const Word* frame) {
  size_t& recent = recent_setup(site, frame);
  if (matches(recent, site, frame)) {
    use_setup(recent, site, frame);
    if (add_draw(site, frame)) return succeed();
  }

  LIMN_LET(const Request request, check_site(store_, graph_.engine().device(), *site.blueprint, site.gather(frame)));
  if (request.count == 0 || request.instances == 0) return {};
  LIMN_TRY(add_setup(site, frame, request));
  recent = setups_.size() - 1;
  use_setup(recent, site, frame);
  draws_.add(site, frame, request.count, request.instances);
  if (site.blueprint->kind == SiteKind::feedback || site.blueprint->draw->gpu_counts) forget_setups();
  return graph_.status();
}

size_t& Recorder::recent_setup(const Site& site, const Word* frame) {
  uint64_t hash = site.shader.index;
  for (const Site::Key& key : site.keys) hash = hash * 1000003 + frame[key.position];
  return recent_setups_[hash_mix(0, hash) % recent_setups_.size()];
}

bool Recorder::matches(size_t setup, const Site& site, const Word* frame) const {
  if (setup < first_known_setup_ || setup >= setups_.size()) return false;
  if (setups_[setup].site != &site || setups_[setup].arena != draws_.arena()) return false;
  const Word* value = keys_.data() + setups_[setup].first_key;
  for (const Site::Key& key : site.keys) {
    if (frame[key.position] != *value++) return false;
  }
  return true;
}

void Recorder::use_setup(size_t setup, Site& site, const Word* frame) {
  for (Site::Key& key : site.keys) key.value = frame[key.position];
  run_site_ = &site;
  run_mesh_count_ = setups_[setup].mesh_count;
  runs_.push_back({setup, draws_.size()});
}

Result<> Recorder::add_setup(Site& site, const Word* frame, const Request& request) {
  const Word* arguments = site.arguments.data();
  const Blueprint& blueprint = *site.blueprint;
  const DrawState& draw = *blueprint.draw;
  const bool joins = joins_open_pass(blueprint, request);
  if (!joins) LIMN_TRY(ready_targets(draw, request, arguments));
  LIMN_TRY(draws_.make_room(site));
  const size_t first_input = inputs_.size();
  for (const Binding& binding : blueprint.bindings) inputs_.push_back(input(binding, arguments));
  if (blueprint.kind == SiteKind::feedback) step_generation(draw, request);
  if (!joins) open_pass(draw.samples, request);
  if (draw.depth != DepthConvention::none) attach_depth(draw, *request.all_targets[0]);

  Setup& setup = setups_.emplace_back(
      Setup{&site, &blueprint, site.shader, request.blend, draws_.arena(), keys_.size(), first_input});
  for (const Site::Key& key : site.keys) keys_.push_back(frame[key.position]);
  declare_inputs(setup, arguments);
  if (request.gpu_counts)
    setup.counts = {pass_.reads.emplace_back(contents(*request.gpu_counts), rhi::Usage::indirect).first};
  if (request.mesh) {
    declare_mesh(*request.mesh);
    setup.mesh_count = request.count;
    setup.vertices = request.mesh->declared_vertices;
    setup.indices = request.mesh->declared_indices;
  }
  site.onto_canvas = request.onto_canvas;
  return {};
}

bool Recorder::joins_open_pass(const Blueprint& blueprint, const Request& request) const {
  return blueprint.kind != SiteKind::feedback && blueprint.draw->samples == pass_.samples &&
         std::ranges::equal(pass_.attachments, request.targets(), {}, &Attachment::texture);
}

/// Closes the open pass, and declares what a new one onto these targets needs done first.
Result<> Recorder::ready_targets(const DrawState& draw, const Request& request, const Word* arguments) {
  close_pass();
  for (uint32_t i = 0; i < request.target_count; ++i) {
    Texture& target = store_.touch(*request.all_targets[i]);
    if (target.mirror.has_writes()) contents(target);
    blank_if_unwritten(target);
    if (draw.samples == 1 || target.staged.clear || target.staged.samples_current) continue;
    LIMN_TRY(fill_samples_(arguments[SiteArguments::first_target + i], graph_.import(store_.samples_of(target))));
    close_pass();
  }
  return {};
}

graph::Input Recorder::input(const Binding& binding, const Word* arguments) {
  const Word* given = arguments + binding.argument;
  if (binding.kind == BindingKind::sampler) return {{}, static_cast<Filter>(given[0]), static_cast<Wrap>(given[1])};
  if (binding.kind == BindingKind::storage_buffer) return {contents(*store_.buffers().find(*given))};
  Texture& texture = *store_.texture(*given);
  return {.resource = contents(texture), .mips = texture.has_mips()};
}

/// Makes the back of a `feedback`'s target its front, once the site's inputs have taken the old one.
void Recorder::step_generation(const DrawState& draw, const Request& request) {
  Texture& target = *request.all_targets[0];
  const engine::TextureId id = store_.writable(target);
  if (draw.discards || request.blend != Blend::replace) {
    const graph::Texture old = contents(target);
    add_copy(graph_, {"keep old generation"}, old, graph_.import(id, engine::Side::back));
  } else {
    target.staged.clear = Color{};  // Every pixel is about to be replaced, so there is nothing to load.
  }
  graph_.engine().resources().flip(id);
}

void Recorder::open_pass(uint32_t samples, const Request& request) {
  pass_.samples = samples;
  pass_.first_setup = setups_.size();
  pass_.first_run = runs_.size();
  for (Texture* target : request.targets()) {
    const graph::Texture own = target->lent ? graph_.latest(target->lent) : graph_.import(store_.writable(*target));
    const graph::Load<Color> load = std::exchange(target->staged.clear, std::nullopt);
    pass_.attachments.push_back(samples == 1
                                    ? Attachment{target, own, load}
                                    : Attachment{target, graph_.import(store_.samples_of(*target)), load, own});
    target->staged.note_write();
    target->staged.samples_current = samples > 1;
    target->last_pass = pass_.number;
    target->mirror.note_draw();
  }
}

void Recorder::attach_depth(const DrawState& draw, Texture& target) {
  if (pass_.depth) return;
  pass_.depth = graph_.import(store_.depth_of(target, draw.samples));
  pass_.depth_load = graph::keep;
  if (target.staged.depth != DepthConvention::none) return;
  pass_.depth_load = draw.depth == DepthConvention::reversed ? 0.0F : 1.0F;
  target.staged.depth = draw.depth;
  target.staged.depth_samples = draw.samples;
}

void Recorder::declare_inputs(const Setup& setup, const Word* arguments) {
  const Blueprint& blueprint = *setup.blueprint;
  for (size_t i = 0; i < blueprint.bindings.size(); ++i) {
    const graph::Version input = inputs_[setup.first_input + i].resource;
    if (!input) continue;
    const Binding& binding = blueprint.bindings[i];
    const Ref ref = arguments[binding.argument];
    uint64_t& last_pass =
        binding.kind == BindingKind::texture ? store_.texture(ref)->last_pass : store_.buffers().find(ref)->last_pass;
    const bool declared = std::exchange(last_pass, pass_.number) == pass_.number;
    if (!declared || blueprint.kind == SiteKind::feedback)
      pass_.reads.emplace_back(input, graph::usage_of(graph_.engine().device(), binding));
  }
}

void Recorder::declare_mesh(Mesh& mesh) {
  if (std::exchange(mesh.last_pass, pass_.number) == pass_.number) return;
  const auto declare = [&](engine::BufferId id, rhi::Usage usage) {
    return graph::Buffer{pass_.reads.emplace_back(graph_.import(id), usage).first};
  };
  mesh.declared_vertices = declare(mesh.vertices, rhi::Usage::vertex);
  mesh.declared_indices = mesh.index_count != 0 ? declare(mesh.indices, rhi::Usage::index) : graph::Buffer();
}

void Recorder::close_pass_using(const Texture& texture) {
  if (texture.last_pass == pass_.number) close_pass();
}

void Recorder::close_pass() {
  if (pass_.attachments.empty()) return;
  const Blueprint& first_site = *setups_[pass_.first_setup].blueprint;
  graph::ScenePass pass = graph_.add_scene_pass({first_site.label, &first_site.place});
  for (const Setup& setup : std::span(setups_).subspan(pass_.first_setup + 1)) {
    graph_.profiler().note_site(setup.blueprint->label, setup.blueprint->place);
  }
  for (const auto& [resource, usage] : pass_.reads) pass.read(resource, usage);
  for (Attachment& attachment : pass_.attachments) {
    attachment.resolved ? pass.color(attachment.color, attachment.load, attachment.resolved)
                        : pass.color(attachment.color, attachment.load);
  }
  if (pass_.depth) pass.depth(pass_.depth, pass_.depth_load);
  const Range setups{pass_.first_setup, setups_.size()};
  const Range runs{pass_.first_run, runs_.size()};
  pass.run(
      [this, setups, runs](graph::Preparer& preparer) { return prepare(preparer, setups).map([&] { return runs; }); },
      [this](graph::RasterCommands& commands, Range prepared) { execute(commands, prepared); });
  forget_pass();
}

void Recorder::forget_pass() {
  forget_setups();
  ++pass_.number;
  pass_.attachments.clear();
  pass_.reads.clear();
  pass_.depth = {};
}

void Recorder::flush() {
  close_pass();
  for (Texture* texture : store_.touched()) {
    if (texture->mirror.has_writes()) contents(*texture);
  }
  for (Buffer* buffer : store_.buffers().touched()) {
    if (buffer->header.mirror.has_writes() || buffer->items.mirror.has_writes())
      send_writes(graph_, store_.buffers(), *buffer);
  }
}

void Recorder::reset() {
  draws_.clear();
  setups_.clear();
  runs_.clear();
  keys_.clear();
  inputs_.clear();
  forget_pass();
}

std::span<const graph::Input> Recorder::inputs_of(const Setup& setup) const {
  return std::span(inputs_).subspan(setup.first_input, setup.blueprint->bindings.size());
}

Result<> Recorder::prepare(graph::Preparer& preparer, Range setups) {
  const Setup* previous = nullptr;
  for (Setup& setup : std::span(setups_).subspan(setups.first, setups.end - setups.first)) {
    if (previous && previous->blueprint == setup.blueprint && previous->arena == setup.arena &&
        std::ranges::equal(inputs_of(*previous), inputs_of(setup))) {
      setup.program = previous->program;
    } else {
      Result<graph::BoundProgram> program = preparer.program(
          {setup.shader, inputs_of(setup), setup.arena, setup.blend, mesh_layout_of(*setup.blueprint)});
      if (!program) {
        program.error().place = setup.blueprint->place;
        return Failure(std::move(program.error()));
      }
      setup.program = *program;
    }
    LIMN_LET(setup.geometry, preparer.geometry(setup.vertices, setup.indices));
    if (setup.counts) {
      LIMN_LET(setup.indirect, preparer.use<graph::Indirect>(setup.counts));
    }
    previous = &setup;
  }
  return {};
}

void Recorder::execute(graph::RasterCommands& commands, Range runs) const {
  for (size_t i = runs.first; i < runs.end; ++i) {
    const size_t end_of_draws = i + 1 < runs_.size() ? runs_[i + 1].first_draw : draws_.size();
    if (end_of_draws == runs_[i].first_draw) continue;
    const Setup& setup = setups_[runs_[i].setup];
    commands.use(setup.program);
    commands.use(setup.geometry);
    const std::span<const rhi::RunDraw> draws = draws_.range(runs_[i].first_draw, end_of_draws);
    setup.counts ? commands.draw(draws[0].offset, setup.indirect) : commands.draw(draws);
  }
}

}  // namespace limn::sites
