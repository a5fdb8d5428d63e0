#include "sites/buffer_calls.hpp"

#include <algorithm>

#include "blueprint/primitive_table.hpp"
#include "sites/atomic_ops.hpp"

namespace limn::sites {
namespace {

/// The elements of a longer list come along with its count only once the program has read one.
constexpr size_t small_list_words = 16384;

const ElementLayout& layout_at(const Program& program, const Word* id) {
  return *std::ranges::find(program.layouts, uint64_t{id[1]} << 32U | id[0], &ElementLayout::id);
}

}  // namespace

Result<Ref> BufferCalls::make(const vm::Machine& machine, Lineages& lineages, Primitive primitive,
                              const Word* arguments) {
  const Program& program = machine.program();
  recorder_.forget_setups();
  const auto last = std::bit_cast<int32_t>(arguments[3]);
  if (primitive != Primitive::buffer_result) {
    return buffers_.make(
        static_cast<BufferKind>(arguments[0]), layout_at(program, arguments + 1), last,
        primitive == Primitive::buffer_create ? Buffers::Contents::zeros : Buffers::Contents::anything);
  }
  LIMN_LET(const Ref ref,
           buffers_.make_result(layout_at(program, arguments), arguments[2], last, lineages, machine.call_path()));
  if (Buffer& made = *buffers_.find(ref); made.lineage->is_read) snapshots_.watch(made.items);
  return ref;
}

Result<> BufferCalls::refresh(BufferPart& part) {
  snapshots_.watch(part);
  if (Lineage* lineage = part.whole->lineage.get()) lineage->is_read = true;
  return part.mirror.owes_snapshot() ? fetch_(part) : succeed();
}

Result<> BufferCalls::refresh_items(Buffer& buffer) {
  if (buffer.items.snapshot_frame < buffer.header.snapshot_frame) buffer.items.mirror.note_sync();
  return refresh(buffer.items);
}

Result<> BufferCalls::check_index(Buffer& buffer, Word index) {
  const bool is_list = buffer.kind == BufferKind::append_list;
  if (is_list) LIMN_TRY(refresh(buffer.header));
  const uint32_t length = is_list ? buffer.header.mirror[ListHeader::count] : buffer.length;
  if (index < length) return succeed();
  return fail("out-of-range", "index {} is out of range for a {} of {}", std::bit_cast<int32_t>(index),
              is_list ? "count" : "length", length);
}

void BufferCalls::write(Buffer& buffer, uint32_t index, uint32_t word, std::span<const Word> value) {
  const WordRange range = buffer.range_of(index, word, static_cast<uint32_t>(value.size()));
  Word* const first = recorder_.touch(buffer).items.mirror.write(range);
  const uint32_t* const places = &buffer.layout.places[word];
  for (size_t i = 0; i < value.size(); ++i) first[places[i] - places[0]] = value[i];
}

void BufferCalls::push(Buffer& list, const Word* value) {
  const Word count = list.header.mirror[ListHeader::count];
  if (count < list.length) write(list, count, 0, {value, list.layout.places.size()});
  const size_t counter = count < list.length ? ListHeader::count : ListHeader::overflow;
  ++*recorder_.touch(list).header.mirror.write({counter, counter + 1});
}

Result<> BufferCalls::call(const vm::Machine& machine, Lineages& lineages, Primitive primitive, const Word* arguments,
                           Word* result) {
  if (primitive <= Primitive::buffer_result)
    return make(machine, lineages, primitive, arguments).map([&](Ref ref) { *result = ref; });
  if (arguments[0] == 0) return no_resource("the buffer");
  Buffer& buffer = *buffers_.find(arguments[0]);
  switch (primitive) {
    case Primitive::buffer_give_back: buffers_.give_back(arguments[0]); break;
    case Primitive::buffer_in_place: *result = arguments[0]; break;
    case Primitive::buffer_serial: *result = buffer.slot; break;
    case Primitive::buffer_length: *result = buffer.length; break;
    case Primitive::buffer_is_known: {
      BufferPart& part = buffer.kind == BufferKind::append_list ? buffer.header : buffer.items;
      if (part.mirror.owes_snapshot()) LIMN_TRY(refresh(part));
      *result = part.mirror.is_known();
      break;
    }
    case Primitive::buffer_fill: {
      const std::span<const Word> values = heap_.list(arguments[1]);
      const size_t words = buffer.layout.places.size();
      for (uint32_t i = 0; i < buffer.length; ++i) write(buffer, i, 0, values.subspan(i * words, words));
      break;
    }
    case Primitive::buffer_clear: buffers_.clear(recorder_.touch(buffer)); break;
    case Primitive::buffer_read: {
      LIMN_TRY(check_index(buffer, arguments[1]));
      LIMN_TRY(refresh_items(buffer));
      const size_t start = size_t{arguments[1]} * buffer.layout.stride;
      for (const uint32_t place : std::span(buffer.layout.places).subspan(arguments[2], arguments[3]))
        *result++ = buffer.items.mirror[start + place];
      break;
    }
    case Primitive::buffer_write:
      LIMN_TRY(check_index(buffer, arguments[1]));
      write(buffer, arguments[1], arguments[2], {arguments + 4, arguments[3]});
      break;
    case Primitive::atomics_apply: {
      LIMN_TRY(check_index(buffer, arguments[2]));
      const Word old = buffer.items.mirror[arguments[2]];
      const Word now = apply_atomic(static_cast<AtomicOp>(arguments[1]), buffer.layout.fields[0].scalar, old,
                                    arguments[3], arguments[4]);
      write(buffer, arguments[2], 0, {&now, 1});
      *result = old;
      break;
    }
    case Primitive::append_push: push(buffer, arguments + 1); break;
    case Primitive::append_header:
      // Whoever reads the count may go on to read that many elements, which must then be as new.
      LIMN_TRY(refresh(buffer.header));
      if (buffer.items.snapshot_frame != 0 || buffer.words() <= small_list_words) snapshots_.watch(buffer.items);
      *result = buffer.header.mirror[arguments[1]];
      break;
    default: LIMN_UNREACHABLE();
  }
  return succeed();
}

}  // namespace limn::sites
