#include "render/drawer.hpp"

#include "render/services.hpp"

namespace limn::render {
namespace {

/// Whether one draw can follow the other with nothing set between them.
bool alike(const Batch& one, const Batch& other) {
  return one.look == other.look && one.place->page == other.place->page && one.variants == other.variants &&
         one.topology == other.topology && one.mirrored == other.mirrored &&
         (one.place == other.place || !one.place->morphs);
}

uint64_t blended_flag() {
  static const uint64_t flag = uint64_t{1}
                               << (std::ranges::find(material_flag_names(), "blended") - material_flag_names().begin());
  return flag;
}

RasterState state_of(const Passes& passes, const Batch& batch, const Look& look, const Style& style) {
  const bool blends = style.blends && look.queue == Queue::transparent && passes.layout().count != 0;
  RasterState state{.blend = blends ? Blend::premultiplied : Blend::replace,
                    .compare = Compare::greater_equal,
                    .write_depth = passes.writes_depth() && !blends,
                    .cull = style.cull.value_or(look.material->pbr.double_sided ? Cull::none : Cull::back),
                    .topology = batch.topology,
                    .streams = batch.place->page->extras ? VertexStreams::extended : VertexStreams::plain,
                    .raster = style.raster};
  state.raster.clockwise ^= batch.mirrored;
  if (batch.topology != Topology::triangle_list) state.raster = {.writes = style.raster.writes};
  return state;
}

}  // namespace

Drawer::Drawer(Services& services) : services_(services), own_(services.graph) {}

Result<> Drawer::set_up(Passes& passes, const Batch& batch, const Look& look, const Style& style, Scopes scopes) {
  graph::Graph& graph = services_.graph;
  const std::string_view surface = look.material->surface;
  const uint64_t flags = style.blends ? look.flags : look.flags & ~blended_flag();
  ProgramRequest program{look.program_for(style.role), style.variants | batch.variants | Variants{flags}};
  if (!surface.empty()) {
    program.chain = {&surface, 1};
    program.variants |= services_.programs.variant("surfaced");
  }
  LIMN_LET(const bool new_pipeline, passes.use(program, state_of(passes, batch, look, style)));

  own_.clear();
  LIMN_TRY(look.supply(services_, own_));
  const Geometry::Place& place = *batch.place;
  if (place.morphs) {
    own_.add("morphs", graph.import(place.morphs.id()));
    own_.add("morph_counts", glm::uvec3(place.targets, place.vertices, place.first_vertex));
  }
  const bool has_arguments = !look.material->arguments.empty();
  const bool keeps_frame = std::exchange(frame_is_bound_, !has_arguments) && !has_arguments && !new_pipeline;
  scopes_.assign(scopes.begin(), scopes.end());
  scopes_.insert(scopes_.begin() + (scopes.empty() ? 0 : 1), own_.values());
  LIMN_TRY(passes.bind(scopes_, keeps_frame ? 1 : 0));

  const graph::Buffer vertices = graph.import(place.page->vertices.id());
  passes.vertices(vertex_slot, vertices);
  passes.vertices(extras_slot, place.page->extras ? graph.import(place.page->extras.id()) : vertices);
  passes.indices(graph.import(place.page->indices.id()));
  return succeed();
}

Result<> Drawer::draw(Passes& passes, const Draws& draws, const Style& style, Scopes scopes) {
  if (draws.runs.empty() || !services_.graph.status()) return succeed();
  passes.vertices(object_slot, draws.buffer);
  frame_is_bound_ = false;
  const Batch* last = nullptr;
  for (const Run& run : draws.runs) {
    const Batch& batch = draws.batches->all[run.batch];
    const rhi::Draw draw{batch.place->indices, run.count, batch.place->first_index, run.first};
    if (last && alike(batch, *last)) {
      passes.draw_indexed(draw);
      continue;
    }
    last = &batch;
    const Look& look = style.look ? *style.look : draws.batches->looks[batch.look];
    Style own = style;
    if (style.blends && look.queue == Queue::transparent && look.material->pbr.double_sided && !style.cull) {
      // The far side first, which sorts a closed shape.
      own.cull = Cull::front;
      LIMN_TRY(set_up(passes, batch, look, own, scopes));
      passes.draw_indexed(draw);
      own.cull = Cull::back;
      last = nullptr;
      if (batch.topology != Topology::triangle_list) continue;
    }
    LIMN_TRY(set_up(passes, batch, look, own, scopes));
    passes.draw_indexed(draw);
  }
  return succeed();
}

}  // namespace limn::render
