#pragma once

#include "sites/vm_kernels.hpp"

namespace limn::sites {

/// One thread's share of a kernel: a copy of the machine, and the primitives as they are on a GPU. Out of range, reads
/// give zero and writes are dropped.
class VmKernels::Worker final : vm::Host {
 public:
  explicit Worker(VmKernels& kernels) : kernels_(kernels), machine_(kernels.store_.heap(), *this) {}

  /// Takes items until there are none left, or one fails.
  void run(const vm::Machine& original, bool alone);

  struct Printed {
    std::string text;
    std::vector<std::pair<uint64_t, size_t>> lines;  ///< The item of each, and where it ends in `text`.
    uint64_t dropped = 0;
  };

  Printed printed;
  Result<> outcome;
  uint64_t item = 0;  ///< The one at hand, counting from the first.

 private:
  /// What this invocation has made of its own element, where reads see an older generation.
  template <class Value>
  struct Own {
    uint64_t item = UINT64_MAX;
    Value value;
  };

  Result<> call(Primitive primitive, const Word* arguments, Word* result) override;
  Result<> site(uint32_t call, const Word* frame) override;

  Result<> next(Word* result);
  void print(Ref line);
  size_t buffer_index(Ref ref) const;
  size_t texture_index(Ref ref) const;
  bool is_own(const BoundBuffer& bound, Word index) const;
  void read(const Word* arguments, Word* result);
  void write(const Word* arguments);
  Word apply(const Word* arguments);
  void push(const Word* arguments);
  bool is_own(const Texture& texture, Position at) const;
  /// As it was before the kernel, which is how a sampler sees it.
  Color read_level(Ref ref, Position at, uint32_t level) const;
  Color read_texel(const Word* arguments, bool layered) const;
  void write_texel(const Word* arguments, bool layered);

  VmKernels& kernels_;
  vm::Machine machine_;
  uint64_t end_of_batch_ = 0;
  std::array<Word, 3> position_{};
  bool over_range_ = false;
  std::vector<Own<std::vector<Word>>> own_elements_;  ///< By buffer.
  std::vector<Own<Color>> own_texels_;                ///< By texture.
};

}  // namespace limn::sites
