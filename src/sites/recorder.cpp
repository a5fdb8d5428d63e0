#include "sites/recorder.hpp"

#include <algorithm>
#include <cstddef>

#include "graph/passes.hpp"

namespace limn::sites {

engine::MeshLayout mesh_layout_of(const Blueprint& blueprint) {
  if (blueprint.draw->attributes.empty()) return {};
  return {sizeof(VertexRecord),
          {offsetof(VertexRecord, position), offsetof(VertexRecord, normal), offsetof(VertexRecord, tangent),
           offsetof(VertexRecord, uv), offsetof(VertexRecord, color)}};
}

Recorder::Recorder(graph::Graph& graph, Store& store, SampleFiller fill_samples)
    : uniforms_(graph.engine().device().uniforms()),
      graph_(graph),
      store_(store),
      fill_samples_(std::move(fill_samples)) {}

void Recorder::clear(Texture& texture, const Color& color) {
  close_pass_using(texture);
  store_.touch(texture).staged = {.clear = color};
  texture.mirror.clear(color);
}

void Recorder::write(Texture& texture, uint32_t x, uint32_t y, const Color& color) {
  close_pass_using(texture);
  store_.touch(texture).staged.samples_current = false;
  texture.mirror.write(x, y, color);
}

graph::Texture Recorder::contents(Texture& texture) {
  if (texture.lent) return graph_.latest(texture.lent);
  if (texture.staged.clear) {
    const graph::Texture target = graph_.import(store_.writable(store_.touch(texture)));
    graph_.add_scene_pass({"clear"}).color(target, std::exchange(texture.staged.clear, std::nullopt));
  }
  if (texture.mirror.has_writes()) {
    const graph::Texture target = graph_.import(store_.writable(texture));
    add_upload(graph_, {"texel writes"}, target, texture.mirror.take_writes(graph_.arena()));
  }
  return graph_.import(store_.readable(texture));
}

Result<> Recorder::begin_run(Site& site, const Word* arguments) {
  const Blueprint& blueprint = *site.blueprint;
  LIMN_LET(const Request request, check_site(store_, graph_.engine().device(), blueprint, arguments));
  if (request.count == 0 || request.instances == 0) return {};

  const DrawState& draw = *blueprint.draw;
  const bool joins = joins_open_pass(blueprint, request);
  if (!joins) LIMN_TRY(ready_targets(draw, request, arguments));
  LIMN_LET(const rhi::Slice slice, allocate_block(blueprint.uniforms));
  const size_t first_input = inputs_.size();
  gather_inputs(blueprint, arguments);
  if (blueprint.kind == SiteKind::feedback) step_generation(draw, request);
  if (!joins) open_pass(draw.samples, request);
  if (draw.depth != DepthConvention::none) attach_depth(draw, *request.all_targets[0]);
  declare_reads(blueprint, arguments, first_input, request.mesh);

  Batch& batch = batches_.emplace_back(
      Batch{&blueprint, site.shader, request.blend, slice.buffer, {}, {}, first_input, draws_.size()});
  if (request.mesh) {
    batch.vertices = request.mesh->declared_vertices;
    batch.indices = request.mesh->declared_indices;
  }
  pack(blueprint.uniforms, arguments, slice.data);
  draws_.push_back({slice.offset, request.count, request.instances});

  site.onto_canvas = request.onto_canvas;
  for (Site::Key& key : site.keys) key.value = arguments[key.position];
  run_ = {blueprint.kind == SiteKind::feedback ? nullptr : &site, slice.buffer, request.mesh ? request.count : 0};
  return graph_.status();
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
    if (draw.samples == 1 || target.staged.clear || target.staged.samples_current) continue;
    LIMN_TRY(fill_samples_(arguments[SiteArguments::first_target + i], graph_.import(store_.samples_of(target))));
    close_pass();
  }
  return {};
}

void Recorder::gather_inputs(const Blueprint& blueprint, const Word* arguments) {
  for (const Binding& binding : blueprint.bindings) {
    const Word* words = arguments + binding.argument;
    if (binding.kind == BindingKind::sampler) {
      inputs_.push_back({{}, static_cast<Filter>(words[0]), static_cast<Wrap>(words[1])});
    } else {
      inputs_.push_back({contents(*store_.texture(words[0]))});
    }
  }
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
  pass_.first_batch = batches_.size();
  for (Texture* target : request.targets()) {
    const graph::Texture own = target->lent ? graph_.latest(target->lent) : graph_.import(store_.writable(*target));
    const graph::Load<Color> load = std::exchange(target->staged.clear, std::nullopt);
    pass_.attachments.push_back(samples == 1
                                    ? Attachment{target, own, load}
                                    : Attachment{target, graph_.import(store_.samples_of(*target)), load, own});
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

void Recorder::declare_reads(const Blueprint& blueprint, const Word* arguments, size_t first_input, Mesh* mesh) {
  for (size_t i = 0; i < blueprint.bindings.size(); ++i) {
    const graph::Version input = inputs_[first_input + i].resource;
    if (!input) continue;
    Texture& texture = *store_.texture(arguments[blueprint.bindings[i].argument]);
    const bool declared = std::exchange(texture.last_pass, pass_.number) == pass_.number;
    if (!declared || blueprint.kind == SiteKind::feedback) pass_.reads.emplace_back(input, rhi::Usage::sampled);
  }
  if (!mesh || std::exchange(mesh->last_pass, pass_.number) == pass_.number) return;
  const auto declare = [&](engine::BufferId id, rhi::Usage usage) {
    return graph::Buffer{pass_.reads.emplace_back(graph_.import(id), usage).first};
  };
  mesh->declared_vertices = declare(mesh->vertices, rhi::Usage::vertex);
  mesh->declared_indices = mesh->index_count != 0 ? declare(mesh->indices, rhi::Usage::index) : graph::Buffer();
}

void Recorder::close_pass_using(const Texture& texture) {
  if (texture.last_pass == pass_.number) close_pass();
}

void Recorder::close_pass() {
  if (pass_.attachments.empty()) return;
  const size_t first = pass_.first_batch;
  const size_t end = batches_.size();
  const Blueprint& first_site = *batches_[first].blueprint;
  graph::ScenePass pass = graph_.add_scene_pass({first_site.label, &first_site.place});
  for (const auto& [resource, usage] : pass_.reads) pass.read(resource, usage);
  for (Attachment& attachment : pass_.attachments) {
    attachment.resolved ? pass.color(attachment.color, attachment.load, attachment.resolved)
                        : pass.color(attachment.color, attachment.load);
  }
  if (pass_.depth) pass.depth(pass_.depth, pass_.depth_load);
  pass.run([this, first, end](graph::Preparer& preparer) { return prepare(preparer, {first, end}); },
           [this](graph::RasterCommands& commands, const BatchRange& range) { execute(commands, range); });
  forget_pass();
}

void Recorder::forget_pass() {
  end_run();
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
}

void Recorder::reset() {
  forget_pass();
  draws_.clear();
  batches_.clear();
  inputs_.clear();
}

std::span<const graph::Input> Recorder::inputs_of(const Batch& batch) const {
  return std::span(inputs_).subspan(batch.first_input, batch.blueprint->bindings.size());
}

Result<Recorder::BatchRange> Recorder::prepare(graph::Preparer& preparer, BatchRange range) {
  const Batch* previous = nullptr;
  for (Batch& batch : std::span(batches_).subspan(range.first, range.end - range.first)) {
    if (previous && previous->shader == batch.shader && previous->blend == batch.blend &&
        previous->arena == batch.arena && std::ranges::equal(inputs_of(*previous), inputs_of(batch))) {
      batch.program = previous->program;
    } else {
      Result<graph::BoundProgram> program = preparer.program(
          {batch.shader, inputs_of(batch), batch.arena, batch.blend, mesh_layout_of(*batch.blueprint)});
      if (!program) {
        program.error().place = batch.blueprint->place;
        return Failure(std::move(program.error()));
      }
      batch.program = *program;
    }
    LIMN_LET(batch.geometry, preparer.geometry(batch.vertices, batch.indices));
    previous = &batch;
  }
  return range;
}

void Recorder::execute(graph::RasterCommands& commands, BatchRange range) const {
  for (size_t i = range.first; i < range.end; ++i) {
    const Batch& batch = batches_[i];
    const size_t end_of_draws = i + 1 < batches_.size() ? batches_[i + 1].first_draw : draws_.size();
    commands.use(batch.program);
    commands.use(batch.geometry);
    commands.draw(std::span(draws_).subspan(batch.first_draw, end_of_draws - batch.first_draw));
  }
}

}  // namespace limn::sites
