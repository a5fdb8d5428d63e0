#include "engine/readbacks.hpp"

#include <cstring>

#include "base/fail.hpp"

namespace limn::engine {
namespace {

/// How a resource lies in a readback buffer. A buffer is one row.
struct Rows {
  explicit Rows(const Shape& shape)
      : count(shape.is_buffer() ? 1 : uint64_t{shape.height} * shape.layers),
        bytes(shape.content_bytes() / count),
        stride(shape.is_buffer() ? bytes : rhi::padded_row_bytes(shape.format, shape.width)) {}

  uint64_t count;
  uint64_t bytes;
  uint64_t stride;
};

}  // namespace

Readbacks::~Readbacks() {
  readbacks_.for_each([&](ReadbackId id, const Readback&) { cancel(id); });
}

Result<ReadbackId> Readbacks::open(const Shape& shape, uint64_t offset) {
  if (shape.content_bytes() == 0) return fail("bad-shape", "there is nothing to read back from {}", to_string(shape));
  const Rows rows(shape);
  LIMN_LET(const auto loan,
           transients_.borrow("readback", buffer_shape(rows.count * rows.stride), rhi::Usage::readback));
  return unsubmitted_.emplace_back(readbacks_.add({shape, offset, loan}));
}

void Readbacks::encode(rhi::Encoder& encoder, ReadbackId id, const Allocation& source) const {
  const Readback* readback = readbacks_.find(id);
  if (!readback) return;
  const Shape& shape = readback->source;
  const rhi::Buffer target = readback->loan.allocation.buffer;
  if (shape.is_buffer()) return encoder.copy(source.buffer, readback->offset, target, 0, shape.bytes);
  encoder.copy(rhi::TexturePoint{source.texture}, rhi::BufferRows{target, 0, static_cast<uint32_t>(Rows(shape).stride)},
               shape.size());
}

bool Readbacks::finished(ReadbackId id) {
  const Readback* readback = readbacks_.find(id);
  return !readback || (readback->serial != 0 && readback->serial <= device_.completed());
}

bool Readbacks::under_way() {
  const rhi::Serial completed = device_.completed();
  bool any = false;
  readbacks_.for_each([&](ReadbackId, const Readback& readback) { any |= readback.serial > completed; });
  return any;
}

Result<> Readbacks::take(ReadbackId id, std::span<std::byte> contents) {
  const Readback* readback = readbacks_.find(id);
  if (!readback || readback->serial == 0) {
    return fail("no-readback", "the readback was not submitted, or has been taken already");
  }
  LIMN_CHECK(contents.size() == readback->source.content_bytes());
  if (readback->mapping && !device_.lost() && !can_take(id, true))
    return fail("unsupported", "WebGPU cannot wait for a readback; take it in a later frame, once it is ready");
  const auto copy_rows = [&]() -> Result<> {
    LIMN_TRY(readback->mapping);
    LIMN_TRY(device_.wait(readback->serial));
    LIMN_LET(const auto mapped, device_.mapped(readback->loan.allocation.buffer));
    const Rows rows(readback->source);
    for (uint64_t row = 0; row < rows.count; ++row) {
      std::memcpy(&contents[row * rows.bytes], &mapped[row * rows.stride], rows.bytes);
    }
    return {};
  };
  Result<> copied = copy_rows();
  cancel(id);
  return copied;
}

void Readbacks::cancel(ReadbackId id) {
  if (!readbacks_.find(id)) return;
  const Readback readback = readbacks_.remove(id);
  if (readback.serial != 0 && readback.mapping) device_.unmap(readback.loan.allocation.buffer);
  if (readback.loan.allocation) transients_.give_back(readback.loan, readback.serial);
}

void Readbacks::commit(rhi::Serial serial) {
  for (const ReadbackId id : unsubmitted_) {
    if (Readback* readback = readbacks_.find(id)) {
      readback->serial = serial;
      readback->mapping = device_.map(readback->loan.allocation.buffer);
    }
  }
  unsubmitted_.clear();
}

void Readbacks::roll_back() {
  for (const ReadbackId id : unsubmitted_) cancel(id);
  unsubmitted_.clear();
}

void Readbacks::lose_all() {
  roll_back();
  readbacks_.for_each([&](ReadbackId, Readback& readback) {
    deallocate(device_, std::exchange(readback.loan, {}).allocation);
    readback.mapping = fail_system("device-lost", "the device was lost before the readback was taken");
  });
}

}  // namespace limn::engine
