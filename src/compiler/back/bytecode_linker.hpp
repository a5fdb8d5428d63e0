#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "compiler/diagnostics.hpp"
#include "compiler/ir/module.hpp"

namespace limn::back {

/// Gives static data its addresses and functions their indices, as code first asks for them.
class Linker {
 public:
  Linker(const ir::Module& module, Bytecode& bytecode, Diagnostics& diagnostics);

  uint32_t global(uint32_t index) const { return globals_[index]; }
  uint32_t table(ir::Constant constant, Span use);
  uint32_t table(std::span<const Word> words, Span use);
  uint32_t string(uint32_t index, Span use);

  FunctionIndex function(ir::FunctionId id);
  /// The first function that was asked for and is not yet in the bytecode.
  std::optional<ir::FunctionId> next_function() const;
  /// Turns the function index in each `call` into the function's entry.
  void resolve_calls();

 private:
  static constexpr uint32_t unknown = UINT32_MAX;

  bool has_room(uint32_t words, Span use);

  const ir::Module& module_;
  Bytecode& bytecode_;
  Diagnostics& diagnostics_;
  std::vector<uint32_t> globals_;
  std::vector<uint32_t> strings_;
  std::vector<FunctionIndex> functions_;
  std::vector<ir::FunctionId> wanted_;
  std::map<std::pair<const ir::Scalar*, ir::TypeRef>, uint32_t> constants_;
  std::map<std::vector<Word>, uint32_t> tables_;
  bool full_ = false;
};

}  // namespace limn::back
