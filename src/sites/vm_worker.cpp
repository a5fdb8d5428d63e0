#include "sites/vm_worker.hpp"

#include <algorithm>
#include <cstring>

#include "blueprint/primitive_table.hpp"
#include "sites/atomic_ops.hpp"
#include "sites/texture_calls.hpp"

namespace limn::sites {
namespace {

// Invocations may race, as they may on a GPU.
template <class T>
T load(const T& memory) {
  return std::atomic_ref(const_cast<T&>(memory)).load(std::memory_order_relaxed);
}
template <class T>
void store(T& memory, T value) {
  std::atomic_ref(memory).store(value, std::memory_order_relaxed);
}

/// Where the element starts, if there is one.
std::optional<size_t> find_element(const Buffer& buffer, const Word* words, Word index) {
  if (index >= (buffer.kind == BufferKind::append_list ? words[ListHeader::count] : buffer.length)) return std::nullopt;
  return buffer.items.first_word + size_t{index} * buffer.layout.stride;
}

void give(const Color& color, Word* result) { std::memcpy(result, color.data(), sizeof color); }

}  // namespace

void VmKernels::Worker::run(const vm::Machine& original, bool alone) {
  own_elements_.resize(std::max(own_elements_.size(), kernels_.buffers_.size()));
  for (auto& own : own_elements_) own.item = UINT64_MAX;
  own_texels_.assign(kernels_.textures_.size(), {});
  over_range_ = kernels_.request_->blueprint->compute->domain != ComputeDomain::texture;
  printed.text.clear();
  printed.lines.clear();
  printed.dropped = item = end_of_batch_ = 0;
  outcome = machine_.run_as_copy(original, alone);
  if (!outcome) kernels_.next_item_ = kernels_.items_;
}

Result<> VmKernels::Worker::next(Word* result) {
  if (++item >= end_of_batch_) {
    item = kernels_.next_item_.fetch_add(kernels_.batch_);
    if (item >= kernels_.items_) return vm::not_yet();
    end_of_batch_ = std::min(item + kernels_.batch_, kernels_.items_);
  }
  const KernelRequest& request = *kernels_.request_;
  if (over_range_) {
    position_[0] = request.first + static_cast<Word>(item);
  } else {
    const uint64_t row = item / request.extent[0];
    position_ = {static_cast<Word>(item % request.extent[0]), static_cast<Word>(row % request.extent[1]),
                 static_cast<Word>(row / request.extent[1])};
  }
  std::ranges::copy(position_, result);
  return succeed();
}

void VmKernels::Worker::print(Ref line) {
  if (printed.lines.size() == ReportBuffer::max_lines) {
    ++printed.dropped;
  } else {
    printed.lines.emplace_back(item, printed.text.append(machine_.string(line)).size());
  }
}

size_t VmKernels::Worker::buffer_index(Ref ref) const {
  return std::ranges::find(kernels_.buffers_, ref, &BoundBuffer::ref) - kernels_.buffers_.begin();
}

size_t VmKernels::Worker::texture_index(Ref ref) const {
  return std::ranges::find(kernels_.textures_, ref, &BoundTexture::ref) - kernels_.textures_.begin();
}

bool VmKernels::Worker::is_own(const BoundBuffer& bound, Word index) const {
  return bound.source != bound.target && over_range_ && index == position_[0];
}

void VmKernels::Worker::read(const Word* arguments, Word* result) {
  const size_t which = buffer_index(arguments[0]);
  const BoundBuffer& bound = kernels_.buffers_[which];
  const auto places = std::span(bound.buffer->layout.places).subspan(arguments[2], arguments[3]);
  const std::optional<size_t> start = find_element(*bound.buffer, bound.source, arguments[1]);
  const auto& own = own_elements_[which];
  const Word* element = !start                                            ? nullptr
                        : own.item == item && is_own(bound, arguments[1]) ? own.value.data()
                                                                          : bound.source + *start;
  for (const uint32_t place : places) *result++ = element != nullptr ? load(element[place]) : 0;
}

void VmKernels::Worker::write(const Word* arguments) {
  const size_t which = buffer_index(arguments[0]);
  const BoundBuffer& bound = kernels_.buffers_[which];
  const std::optional<size_t> start = find_element(*bound.buffer, bound.source, arguments[1]);
  if (!start) return;
  const auto put = [&](Word* element) {
    for (uint32_t i = 0; i < arguments[3]; ++i)
      store(element[bound.buffer->layout.places[arguments[2] + i]], arguments[4 + i]);
  };
  put(bound.target + *start);
  if (!is_own(bound, arguments[1])) return;
  auto& own = own_elements_[which];
  if (std::exchange(own.item, item) != item)
    own.value.assign(bound.source + *start, bound.source + *start + bound.buffer->layout.stride);
  put(own.value.data());
}

Word VmKernels::Worker::apply(const Word* arguments) {
  const BoundBuffer& bound = kernels_.buffers_[buffer_index(arguments[0])];
  if (arguments[2] >= bound.buffer->length) return 0;
  const std::atomic_ref memory(bound.target[arguments[2]]);
  const ScalarKind kind = bound.buffer->layout.fields[0].scalar;
  for (Word old = memory.load();;) {
    if (memory.compare_exchange_weak(
            old, apply_atomic(static_cast<AtomicOp>(arguments[1]), kind, old, arguments[3], arguments[4])))
      return old;
  }
}

void VmKernels::Worker::push(const Word* arguments) {
  const BoundBuffer& bound = kernels_.buffers_[buffer_index(arguments[0])];
  const Buffer& list = *bound.buffer;
  const std::atomic_ref count(bound.target[ListHeader::count]);
  Word slot = count.load();
  while (slot < list.length && !count.compare_exchange_weak(slot, slot + 1)) {
  }
  if (slot == list.length) {
    ++std::atomic_ref(bound.target[ListHeader::overflow]);
    return;
  }
  Word* const element = bound.target + list.items.first_word + size_t{slot} * list.layout.stride;
  for (const uint32_t place : list.layout.places) element[place] = *++arguments;
}

bool VmKernels::Worker::is_own(const Texture& texture, Position at) const {
  return !over_range_ && at == position_ &&
         texture.shape.is_layered() == kernels_.request_->blueprint->compute->layered;
}

Color VmKernels::Worker::read_level(Ref ref, Position at, uint32_t level) const {
  const BoundTexture& bound = kernels_.textures_[texture_index(ref)];
  const engine::Shape& shape = bound.texture->shape;
  if (level != 0) return bound.texture->vm_mips.read(level, at);
  return is_inside(shape, at) ? decode_texel(shape.format, bound.source + byte_offset(shape, at)) : Color{};
}

Color VmKernels::Worker::read_texel(const Word* arguments, bool layered) const {
  const size_t which = texture_index(arguments[0]);
  const Position at = position_in(arguments, layered);
  if (own_texels_[which].item == item && at == position_) return own_texels_[which].value;
  return read_level(arguments[0], at, 0);
}

void VmKernels::Worker::write_texel(const Word* arguments, bool layered) {
  const size_t which = texture_index(arguments[0]);
  Texture& texture = *kernels_.textures_[which].texture;
  const Position at = position_in(arguments, layered);
  if (!is_inside(texture.shape, at)) return;
  Color color;
  std::memcpy(color.data(), arguments + (layered ? 4 : 3), sizeof color);
  if (is_own(texture, at)) own_texels_[which] = {item, color};
  std::array<std::byte, max_texel_bytes> bytes;
  encode_texel(texture.shape.format, color, bytes.data());
  std::byte* const texel = &texture.vm_texels[byte_offset(texture.shape, at)];
  for (size_t i = 0; i < format_info(texture.shape.format).bytes; ++i) store(texel[i], bytes[i]);
}

Result<> VmKernels::Worker::call(Primitive primitive, const Word* arguments, Word* result) {
  switch (primitive) {
    case Primitive::kernel_next: return next(result);
    case Primitive::print: print(arguments[0]); break;
    case Primitive::buffer_read: read(arguments, result); break;
    case Primitive::buffer_write: write(arguments); break;
    case Primitive::buffer_is_known: *result = 1; break;
    case Primitive::atomics_apply: *result = apply(arguments); break;
    case Primitive::append_push: push(arguments); break;
    case Primitive::append_header: *result = kernels_.buffers_[buffer_index(arguments[0])].source[arguments[1]]; break;
    case Primitive::texture_read: give(read_texel(arguments, false), result); break;
    case Primitive::layered_read: give(read_texel(arguments, true), result); break;
    case Primitive::mips_read:
      give(read_level(arguments[0], position_in(arguments, true), arguments[4]), result);
      break;
    case Primitive::texture_write: write_texel(arguments, false); break;
    case Primitive::layered_write: write_texel(arguments, true); break;
    // These only look at the store, which nothing changes meanwhile.
    case Primitive::buffer_length:
    case Primitive::layered_size:
    case Primitive::mips_valid:
    case Primitive::texture_size: return kernels_.host_->call(primitive, arguments, result);
    default: {
      const std::scoped_lock lock(kernels_.host_mutex_);
      return kernels_.host_->call(primitive, arguments, result);
    }
  }
  return succeed();
}

Result<> VmKernels::Worker::site(uint32_t /*call*/, const Word* /*frame*/) { LIMN_UNREACHABLE(); }

}  // namespace limn::sites
