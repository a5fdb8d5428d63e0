#include "sites/script.hpp"

#include <algorithm>

#include "blueprint/primitive_table.hpp"
#include "graph/profiler.hpp"
#include "sites/buffer_calls.hpp"
#include "sites/expect_pipelines.hpp"
#include "sites/gpu_kernels.hpp"
#include "sites/reports.hpp"
#include "sites/texture_calls.hpp"
#include "sites/vm_kernels.hpp"

namespace limn::sites {
namespace {

Result<> give(Result<Ref> made, Word* result) {
  return std::move(made).map([&](Ref ref) { *result = ref; });
}

}  // namespace

Script::Script(Executor& executor, std::shared_ptr<const Program> program, Services* services)
    : executor_(executor),
      recorder_(*executor.recorder_),
      store_(*executor.store_),
      services_(services),
      program_(std::move(program)),
      machine_(program_, executor.heap(), *this) {
  for (const SiteCall& call : program_->bytecode.site_calls)
    sites_.emplace_back(program_->blueprints[call.blueprint], call, executor.engine());
}

Script::~Script() {
  recorder_.forget_setups();
  for (const Site& site : sites_) {
    executor_.engine().pipelines().release(site.shader);
    if (site.as_compute) executor_.engine().pipelines().release(site.as_compute->shader);
  }
  executor_.retired_programs_.push_back(program_);
}

void Script::prepare(const Script& running) {
  expect_pipelines(executor_.engine().pipelines(), sites_, running.sites_);
}

bool Script::ready() const {
  engine::Pipelines& pipelines = executor_.engine().pipelines();
  return std::ranges::all_of(sites_, [&](const Site& site) {
    return pipelines.settled(site.shader) && (!site.as_compute || pipelines.settled(site.as_compute->shader));
  });
}

Result<> Script::site(uint32_t call, const Word* frame) {
  Site& site = sites_[call];
  if (recorder_.observer && services_) [[unlikely]] {
    LIMN_TRY(recorder_.observer(*site.blueprint, site.gather(frame)));
  }
  if (site.blueprint->reporting) [[unlikely]] {
    executor_.reports().note_site(program_, *site.blueprint);
  }
  if (site.is_draw) return recorder_.record(site, frame);
  return site.blueprint->compute ? executor_.run_kernel(site, frame, origin_of(call))
                                 : executor_.run_fullscreen(site, frame);
}

const KernelOrigin* Script::origin_of(uint32_t call) {
  const Blueprint& blueprint = *sites_[call].blueprint;
  if (!blueprint.compute->generated || !executor_.graph_->profiler().is_enabled()) return nullptr;
  const Span caller = machine_.caller();
  const KernelOrigin*& origin = origins_[uint64_t{call} << 32U | caller.start];
  if (origin == nullptr)
    origin = &executor_.gpu_kernels_->origin_of(blueprint, program_->bytecode.sources.place(caller));
  return origin;
}

Result<> Script::fork(const vm::Machine& original) { return executor_.vm_kernels_->run(original, *this); }

Result<> Script::call(Primitive primitive, const Word* arguments, Word* result) {
  if (executor_.tracer && services_) [[unlikely]]
    executor_.tracer(primitive, arguments);
  switch (primitive) {
    case Primitive::fresh_canvas:
      recorder_.close_pass();
      store_.replace_canvas();
      *result = store_.canvas_ref();
      return {};
      LIMN_TEXTURE_PRIMITIVES(LIMN_PRIMITIVE_CASE)
      return executor_.texture_calls_->call(primitive, arguments, result);
    case Primitive::gpu_sync: return executor_.sync();
    case Primitive::reports:
    case Primitive::report_string: return executor_.reports().call(primitive, arguments, result);
    case Primitive::mesh_create: return give(mesh_from_lists(arguments[0], arguments[1]), result);
    case Primitive::mesh_counts: {
      const Mesh* mesh = store_.mesh(arguments[0]);
      if (!mesh) return no_resource("the mesh");
      result[0] = mesh->vertex_count;
      result[1] = mesh->index_count;
      return {};
    }
    case Primitive::kernels_on_cpu: *result = store_.buffers().on_vm(); return succeed();
    case Primitive::kernel_fork: *result = executor_.vm_kernels_->has_begun(); return succeed();
    case Primitive::kernel_next:
      LIMN_UNREACHABLE();
      LIMN_BUFFER_PRIMITIVES(LIMN_PRIMITIVE_CASE)
      return executor_.buffer_calls_->call(machine_, lineages_, primitive, arguments, result);
    default:
      if (services_) return services_->call(primitive, arguments, result);
      return fail("not-available", "`{}` needs a sketch, and this program runs outside one",
                  primitive_info(primitive).name);
  }
}

Result<Ref> Script::mesh_from_lists(Ref vertices, Ref indices) {
  if (vertices == 0 || indices == 0) return no_resource(vertices == 0 ? "the list of vertices" : "the list of indices");
  const std::vector<Word>& words = store_.heap().list(vertices);
  std::vector<VertexRecord> records(words.size() / words_of<VertexRecord>);
  std::ranges::copy(std::as_bytes(std::span(words)), std::as_writable_bytes(std::span(records)).begin());
  return executor_.make_mesh(records, store_.heap().list(indices));
}

}  // namespace limn::sites
