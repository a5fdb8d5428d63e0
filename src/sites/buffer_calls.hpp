#pragma once

#include "blueprint/program.hpp"
#include "sites/snapshots.hpp"
#include "vm/machine.hpp"

namespace limn::sites {

/// Serves the primitives by which host code makes, reads and writes buffers.
class BufferCalls {
 public:
  /// Gets the snapshot that a part is owed.
  using Fetch = std::function<Result<>(BufferPart& part)>;

  BufferCalls(Buffers& buffers, vm::Heap& heap, Recorder& recorder, Snapshots& snapshots, Fetch fetch)
      : buffers_(buffers), heap_(heap), recorder_(recorder), snapshots_(snapshots), fetch_(std::move(fetch)) {}

  /// `lineages` are those of the machine's program.
  Result<> call(const vm::Machine& machine, Lineages& lineages, Primitive primitive, const Word* arguments,
                Word* result);

 private:
  Result<Ref> make(const vm::Machine& machine, Lineages& lineages, Primitive primitive, const Word* arguments);
  /// Makes the part as fresh as a read may expect.
  Result<> refresh(BufferPart& part);
  /// So that its elements are no older than its count.
  Result<> refresh_items(Buffer& buffer);
  Result<> check_index(Buffer& buffer, Word index);
  /// `value` has those words of the element's host value.
  void write(Buffer& buffer, uint32_t index, uint32_t word, std::span<const Word> value);
  void push(Buffer& list, const Word* value);

  Buffers& buffers_;
  vm::Heap& heap_;
  Recorder& recorder_;
  Snapshots& snapshots_;
  Fetch fetch_;
};

}  // namespace limn::sites
