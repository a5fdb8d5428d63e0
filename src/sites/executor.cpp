#include "sites/executor.hpp"

#include "base/parts.hpp"
#include "engine/code.hpp"
#include "graph/passes.hpp"
#include "sites/buffer_calls.hpp"
#include "sites/fullscreen.hpp"
#include "sites/gpu_kernels.hpp"
#include "sites/presenter.hpp"
#include "sites/reports.hpp"
#include "sites/texture_calls.hpp"
#include "sites/vm_kernels.hpp"

namespace limn::sites {
namespace {

/// Up to this size, it costs less to bring a resource along with requested results than to go back for it.
constexpr uint64_t small_resource_bytes = 256 << 10;

}  // namespace

Result<std::unique_ptr<Executor>> Executor::create(engine::Engine& engine, const ExecutorOptions& options) {
  std::unique_ptr<Executor> executor(new Executor(engine, options));
  LIMN_TRY(executor->store_->check_size("the canvas", options.size.width, options.size.height));
  return executor;
}

Executor::Executor(engine::Engine& engine, const ExecutorOptions& options)
    : engine_(engine),
      least_pixels_as_compute_(options.least_pixels_as_compute),
      offline_(options.offline),
      notice_of_vm_(options.kernels_on_vm ? nullptr : options.on_notice),
      own_graph_(options.graph ? nullptr : std::make_unique<graph::Graph>(engine)),
      graph_(options.graph ? options.graph : own_graph_.get()),
      store_(std::make_unique<Store>(engine, rhi::Extent{options.size.width, options.size.height},
                                     options.kernels_on_vm || !engine::has_storage(engine.device()))),
      recorder_(std::make_unique<Recorder>(
          *graph_, *store_, targets(),
          [this](Ref source, graph::Texture target) { return presenter_->fill_samples(source, target); })),
      snapshots_(std::make_unique<Snapshots>(*graph_, *store_, options.offline)),
      reports_(std::make_unique<Reports>(*graph_, *store_, *recorder_, options.on_notice)),
      buffer_calls_(std::make_unique<BufferCalls>(store_->buffers(), store_->heap(), *recorder_, *snapshots_,
                                                  [this](BufferPart& part) { return fetch(part); })),
      texture_calls_(std::make_unique<TextureCalls>(*store_, *recorder_, *snapshots_,
                                                    [this](Texture& texture) { return fetch(texture); })),
      gpu_kernels_(std::make_unique<GpuKernels>(*graph_, *store_, *recorder_, options.workgroup)),
      vm_kernels_(std::make_unique<VmKernels>(*graph_, *store_, *recorder_, *reports_,
                                              std::bind_front(&Executor::read_back, this), options.jobs)),
      presenter_(std::make_unique<Presenter>(*this, *store_, *graph_)) {}

Executor::~Executor() = default;

CodeTargets Executor::targets() const {
  const rhi::Adapter& adapter = engine_.device().adapter();
  CodeTargets targets = engine::only(engine::code_for(adapter));
  targets.float_atomics = adapter.capabilities.has(rhi::Capability::float_atomics);
  return targets;
}

vm::Heap& Executor::heap() { return store_->heap(); }

rhi::Extent Executor::canvas_size() const { return store_->canvas().shape.size(); }

Ref Executor::picture() const { return picture_ != 0 ? picture_ : store_->canvas_ref(); }

Store& Executor::changing_store() {
  recorder_->forget_setups();
  return *store_;
}

Result<Ref> Executor::make_texture(std::string label, rhi::Extent size, TextureFormat format,
                                   engine::SharedBytes pixels) {
  return changing_store().make_image(std::move(label), size, format, std::move(pixels));
}

Result<Ref> Executor::clone_texture(Ref original) { return changing_store().clone_image(original); }

Result<Ref> Executor::make_mesh(std::span<const VertexRecord> vertices, std::span<const uint32_t> indices) {
  return changing_store().make_mesh(vertices, indices);
}

Result<> Executor::refill_mesh(Ref mesh, std::span<const VertexRecord> vertices, std::span<const uint32_t> indices) {
  if (mesh == 0) return no_resource("the mesh");
  return changing_store().refill(*store_->mesh(mesh), vertices, indices);
}

Result<> Executor::begin_frame(rhi::Extent size) {
  LIMN_TRY(engine_.device().begin_frame());
  if (awaited_ <= received_) snapshots_->next_frame();  // A program that waits has not lost interest.
  store_->buffers().next_frame();
  size.layers = 1;
  const bool resizes = size.width != 0 && size.height != 0 && size != canvas_size();
  // Work that was recorded outside a frame must not be caught halfway by a snapshot or a resize.
  if (!store_->touched().empty() || !store_->buffers().touched().empty()) LIMN_TRY(submit_transaction());
  received_ = offline_ ? engine_.device().submitted() : engine_.device().completed();
  LIMN_TRY(snapshots_->receive(offline_ || resizes));
  LIMN_TRY(reports_->receive(false));
  return resizes ? resize(size) : Result<>();
}

/// A transaction of its own, so that a frame which fails does not undo it.
Result<> Executor::resize(rhi::Extent size) {
  LIMN_TRY(store_->check_size("the canvas", size.width, size.height));
  struct Resized {
    Texture* texture;
    rhi::Extent size;
    engine::TextureId id;
  };
  std::vector<Resized> all;
  for (Texture& texture : store_->textures()) {
    if (texture.scale == 0) continue;
    const rhi::Extent scaled = store_->scaled(size, texture.scale);
    if (scaled == texture.shape.size()) continue;
    Resized& resized = all.emplace_back(Resized{&texture, scaled});
    if (texture.staged.clear == texture.blank) continue;
    resized.id = store_->create_like(texture, scaled);
    const graph::Texture old = recorder_->contents(texture);
    const graph::Texture target = graph_->import(resized.id);
    add_copy(*graph_, {"resize"}, old, graph_->add_scene_pass({"clear"}).color(target, texture.blank));
  }
  Result<> submitted = submit_transaction();
  for (const Resized& resized : all) {
    submitted ? store_->finish_resize(*resized.texture, resized.id, resized.size)
              : engine_.resources().destroy(resized.id);
  }
  return submitted;
}

void Executor::drop() {
  requested_ = false;
  store_->settle_canvas(false);
  graph_->discard();
  end_transaction(false);
}

Result<Ref> Executor::present(const rhi::SurfaceTexture& surface) {
  recorder_->close_pass();
  return presenter_->present(graph_->import("surface", surface.texture, surface.view, false), false);
}

Result<> Executor::submit() {
  store_->heap().tidy();
  recorder_->flush();
  if (requested_ && !offline_) snapshots_->watch_small(small_resource_bytes);
  snapshots_->request_watched(requested_);
  Result<> submitted = submit_transaction();
  if (std::exchange(requested_, false)) awaited_ = engine_.device().submitted();
  store_->settle_canvas(submitted.has_value());
  return submitted && offline_ ? reports_->receive(true) : submitted;
}

Result<> Executor::join_frame() {
  snapshots_->next_frame();
  store_->buffers().next_frame();
  LIMN_TRY(snapshots_->receive(false));
  LIMN_TRY(reports_->receive(false));
  return reports_->take_fault();
}

void Executor::leave_frame() {
  store_->heap().tidy();
  recorder_->flush();
  snapshots_->request_watched(false);
  reports_->request();
  store_->settle_canvas(true);
}

Result<> Executor::submit_transaction() {
  if (frame_held_) return fail("cannot-await", "this would wait for the GPU, and a view is recorded in one go");
  recorder_->flush();
  reports_->request();
  Result<rhi::Serial> serial = graph_->submit();
  if (serial) counts_ = {recorder_->draws(), graph_->passes_run()};
  end_transaction(serial.has_value());
  return serial.map([](rhi::Serial) {});
}

void Executor::end_transaction(bool committed) {
  recorder_->reset();
  snapshots_->end_transaction(committed);
  reports_->end_transaction(committed);
  store_->end_transaction(committed, [&](Texture& texture) { snapshots_->forget(&texture); });
  store_->buffers().end_transaction(committed, [&](BufferPart& part) { snapshots_->forget(&part); });
  retired_programs_.clear();
}

graph::Graph& Executor::graph() {
  recorder_->flush();
  return *graph_;
}

bool Executor::arrived() {
  if (requested_ || awaited_ > received_) return false;
  snapshots_->note_sync();
  return true;
}

Result<> Executor::sync() {
  if (in_browser) return fail("unsupported", "a browser cannot block for `gpu.sync()`; use `await gpu.finished()`");
  defers_reads_ = false;
  recorder_->flush();
  snapshots_->request_watched(true);
  LIMN_TRY(submit_transaction());
  snapshots_->note_sync();
  LIMN_TRY(engine_.device().wait(engine_.device().submitted()));
  LIMN_TRY(snapshots_->receive(true));
  LIMN_TRY(reports_->receive(true));
  return reports_->take_fault();
}

/// A sync brings back only what was being read. The rest is fetched now, at the price of one more transaction.
template <class Source>
Result<> Executor::fetch(Source& source) {
  if ((defers_reads_ || !engine_.device().adapter().blocks) && !frame_held_) return vm::not_yet();
  recorder_->flush();
  snapshots_->request_committed(&source);
  LIMN_TRY(submit_transaction());
  return snapshots_->receive(true);
}

Result<> Executor::read_back(graph::Version source, std::span<std::byte> bytes) {
  const engine::ReadbackId readback = add_readback(*graph_, {"read back"}, source);
  LIMN_TRY(submit_transaction());
  return engine_.readbacks().take(readback, bytes);
}

Result<> Executor::run_kernel(Site& site, const Word* frame, const KernelOrigin* origin) {
  const Blueprint& blueprint = *site.blueprint;
  LIMN_LET(KernelRequest request, check_kernel(*store_, engine_.device(), blueprint, site.gather(frame)));
  if (request.is_empty()) return {};
  request.origin = origin;
  if (!store_->buffers().on_vm()) return gpu_kernels_->record(site, frame, request);
  if (blueprint.compute->domain == ComputeDomain::groups) {
    LIMN_TRY(gpu_kernels_->record(site, frame, request));
    return vm_kernels_->fetch_outputs(request);
  }
  if (notice_of_vm_ && !blueprint.compute->generated) {
    std::exchange(notice_of_vm_,
                  nullptr)({.id = "runs-on-cpu",
                            .message = "this device has no compute, so each `parallel for` runs on the CPU",
                            .place = blueprint.place,
                            .severity = Severity::warning});
  }
  return vm_kernels_->begin(request);
}

Result<> Executor::run_fullscreen(Site& site, const Word* frame) {
  const Texture* target = store_->texture(frame[site.call->registers[SiteArguments::first_target]]);
  site.suits_kernel = target && uint64_t{target->shape.width} * target->shape.height >= least_pixels_as_compute_ &&
                      !store_->buffers().on_vm();
  if (!site.suits_kernel) return recorder_->record(site, frame);
  const Word* arguments = site.gather(frame);
  LIMN_LET(const Request request, check_site(*store_, engine_.device(), *site.blueprint, arguments));
  site.onto_canvas = request.onto_canvas;
  site.suits_kernel = targets_suit_kernel(engine_.device(), request);
  if (site.suits_kernel && site.as_compute) {
    if (const auto kernel = request_as_kernel(*store_, *site.as_compute->blueprint, arguments, request))
      return gpu_kernels_->record(*site.as_compute, frame, *kernel);
  }
  return recorder_->record(site, frame);
}

Result<std::vector<uint8_t>> Executor::read_encoded_canvas() {
  const engine::Shape shape = engine::texture_shape(canvas_size(), TextureFormat::rgba8unorm);
  const graph::Texture picture = graph().create_texture("picture", shape);
  if (Result<Ref> presented = presenter_->present(picture, true); !presented) {
    drop();
    return Failure(std::move(presented.error()));
  }
  std::vector<uint8_t> pixels(shape.content_bytes());
  LIMN_TRY(read_back(graph().latest(picture), std::as_writable_bytes(std::span(pixels))));
  return pixels;
}

Result<std::vector<float>> Executor::read_linear_canvas() {
  const engine::Shape shape = store_->canvas().shape;
  std::vector<std::byte> texels(shape.content_bytes());
  recorder_->flush();
  LIMN_TRY(read_back(recorder_->contents(*store_->texture(picture())), texels));
  std::vector<float> pixels;
  pixels.reserve(size_t{shape.width} * shape.height * 4);
  for (size_t at = 0; at < texels.size(); at += format_info(shape.format).bytes) {
    const Color color = decode_texel(shape.format, &texels[at]);
    pixels.insert(pixels.end(), color.begin(), color.end());
  }
  return pixels;
}

}  // namespace limn::sites
