#include "sites/vm_kernels.hpp"

#include <algorithm>
#include <cstring>
#include <thread>

#include "graph/passes.hpp"
#include "sites/buffer_transfers.hpp"
#include "sites/reports.hpp"
#include "sites/vm_worker.hpp"

namespace limn::sites {
namespace {

/// Fewer are done before another thread has woken.
constexpr uint64_t items_for_a_thread = 64;
constexpr uint64_t largest_batch = 1024;

void ready_mips(Texture& texture) {
  if (!texture.has_mips()) return;
  texture.vm_mips.build(texture.shape, [&](Position at) {
    return decode_texel(texture.shape.format, &texture.vm_texels[byte_offset(texture.shape, at)]);
  });
}

bool is_for_reports(const Blueprint& blueprint, const Binding& binding) {
  return blueprint.reporting && &binding == &blueprint.bindings[blueprint.reporting->binding];
}

}  // namespace

VmKernels::VmKernels(graph::Graph& graph, Store& store, Recorder& recorder, Reports& reports, Reader read, Jobs* jobs)
    : graph_(graph), store_(store), recorder_(recorder), reports_(reports), read_(std::move(read)), jobs_(jobs) {}

VmKernels::~VmKernels() = default;

template <class T>
const T* VmKernels::keep(std::span<const T> contents) {
  return generations_.copy(contents).data();
}

Result<> VmKernels::fetch(Texture& texture) {
  if (texture.staged.vm_current) return {};
  const engine::Shape& shape = texture.shape;
  texture.vm_upload = {};
  texture.vm_texels.resize(shape.content_bytes());
  texture.committed.vm_current = false;
  if (texture.mirror.is_known()) {
    texture.mirror.copy_to(texture.vm_texels);
  } else {
    recorder_.flush();
    LIMN_TRY(read_(recorder_.contents(texture), texture.vm_texels));
  }
  store_.touch(texture).staged.vm_current = true;
  return {};
}

void VmKernels::bind_buffer(const Binding& binding, bool flips) {
  const Ref ref = request_->arguments[binding.argument];
  Buffer& buffer = *store_.buffers().find(ref);
  send_writes(graph_, store_.buffers(), buffer);
  auto bound = std::ranges::find(buffers_, ref, &BoundBuffer::ref);
  if (bound == buffers_.end()) bound = buffers_.insert(bound, {ref, &buffer, buffer.memory.words().data()});
  if (!binding.is_written()) return;
  if (flips) bound->source = keep(buffer.memory.words());
  const WordRange elements = request_->elements(binding, buffer.length);
  const size_t stride = buffer.layout.stride;
  const WordRange words = binding.own_only ? WordRange{buffer.items.first_word + elements.first * stride,
                                                       buffer.items.first_word + elements.end * stride}
                                           : WordRange{0, buffer.words()};
  bound->target = recorder_.touch(buffer).memory.change(words).data();
  note_writes(*request_, binding, buffer);
}

void VmKernels::bind_texture(const Binding& binding, bool flips) {
  const Ref ref = request_->arguments[binding.argument];
  Texture& texture = *store_.texture(ref);
  auto bound = std::ranges::find(textures_, ref, &BoundTexture::ref);
  if (bound == textures_.end()) bound = textures_.insert(bound, {ref, &texture, texture.vm_texels.data()});
  if (!binding.is_written()) return;
  if (flips) bound->source = keep<std::byte>(texture.vm_texels);
  bound->written = true;
  store_.touch(texture).committed.vm_current = false;
}

Result<> VmKernels::begin(const KernelRequest& request) {
  const std::span<const Binding> bindings = request.blueprint->bindings;
  // A fetch may end the transaction, so it comes before any change.
  for (const Binding& binding : bindings) {
    if (binding.kind == BindingKind::texture || binding.kind == BindingKind::storage_texture) {
      LIMN_TRY(fetch(*store_.texture(request.arguments[binding.argument])));
    }
  }
  request_ = request;
  buffers_.clear();
  textures_.clear();
  generations_.reset();
  for (size_t i = 0; i < bindings.size(); ++i) {
    if (is_for_reports(*request.blueprint, bindings[i])) continue;
    const bool flips = (request.flips >> i & 1U) != 0;
    if (bindings[i].kind == BindingKind::storage_buffer) {
      bind_buffer(bindings[i], flips);
    } else if (bindings[i].kind != BindingKind::sampler) {
      bind_texture(bindings[i], flips);
    } else {
      ready_mips(*store_.texture(request.arguments[bindings[bindings[i].texture].argument]));
    }
  }
  return {};
}

Result<> VmKernels::run(const vm::Machine& original, vm::Host& host) {
  items_ = request_->items();
  const bool alone = jobs_ == nullptr || request_->blueprint->compute->makes_objects;
  const size_t threads =
      alone ? 1 : std::clamp<size_t>(items_ / items_for_a_thread, 1, std::max(std::thread::hardware_concurrency(), 1U));
  while (workers_.size() < threads) workers_.push_back(std::make_unique<Worker>(*this));
  batch_ = std::clamp<uint64_t>(items_ / (threads * 16), 1, largest_batch);
  next_item_ = 0;
  host_ = &host;
  const auto work = [&](size_t index) { workers_[index]->run(original, threads == 1); };
  threads == 1 ? work(0) : jobs_->parallel_for(threads, work);

  // Batches are handed out in order and are finished, so this is the first item that fails, however they were shared.
  Worker& first = **std::ranges::min_element(std::span(workers_).first(threads), {}, [](const auto& worker) {
    return worker->outcome ? UINT64_MAX : worker->item;
  });
  print(threads, first.outcome ? UINT64_MAX : first.item);
  if (first.outcome) finish();
  request_.reset();
  return first.outcome ? graph_.status() : first.outcome;
}

void VmKernels::print(size_t threads, uint64_t last_item) {
  lines_.clear();
  uint64_t dropped = 0;
  for (const auto& worker : std::span(workers_).first(threads)) {
    const Worker::Printed& printed = worker->printed;
    for (size_t start = 0; const auto& [item, end] : printed.lines) {
      if (item <= last_item) lines_.push_back({item, std::string_view(printed.text).substr(start, end - start)});
      start = end;
    }
    dropped += printed.dropped;
  }
  std::ranges::sort(lines_, {}, [](const Line& line) { return std::pair(line.item, line.text.data()); });
  const size_t kept = std::min<size_t>(lines_.size(), ReportBuffer::max_lines);
  for (const Line& line : std::span(lines_).first(kept)) reports_.print(line.text);
  reports_.note_overflow(dropped + lines_.size() - kept, request_->blueprint->place);
}

void VmKernels::finish() {
  for (const BoundTexture& bound : textures_) {
    if (!bound.written) continue;
    Texture& texture = *bound.texture;
    if (texture.vm_upload.empty()) {
      recorder_.close_pass();
      store_.writable(texture);
      const graph::Texture target = recorder_.contents(texture);
      const rhi::Rect whole{0, 0, texture.shape.width, texture.shape.height * texture.shape.layers};
      texture.vm_upload = graph_.arena().copy(std::span<const std::byte>(texture.vm_texels));
      add_upload(graph_, {"texels from the VM"}, target,
                 {graph_.arena().make<graph::Patch>(whole, texture.vm_upload), 1});
    } else {
      std::memcpy(texture.vm_upload.data(), texture.vm_texels.data(), texture.vm_upload.size());
    }
    texture.staged.samples_current = texture.staged.mips = false;
    texture.mirror.note_draw();
  }
}

Result<> VmKernels::fetch_outputs(const KernelRequest& request) {
  for (const Binding& binding : request.blueprint->bindings) {
    if (binding.kind != BindingKind::storage_buffer || !binding.is_written()) continue;
    if (is_for_reports(*request.blueprint, binding)) continue;
    Buffer& buffer = *store_.buffers().find(request.arguments[binding.argument]);
    generations_.reset();
    const std::span<Word> words = generations_.make_array<Word>(buffer.words());
    LIMN_TRY(read_(recorder_.contents(buffer), std::as_writable_bytes(words)));
    buffer.memory.assign(words);
  }
  return {};
}

}  // namespace limn::sites
