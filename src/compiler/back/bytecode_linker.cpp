#include "compiler/back/bytecode_linker.hpp"

#include <utility>

#include "blueprint/opcodes.hpp"

namespace limn::back {

Linker::Linker(const ir::Module& module, Bytecode& bytecode, Diagnostics& diagnostics)
    : module_(module),
      bytecode_(bytecode),
      diagnostics_(diagnostics),
      globals_(module.globals.size()),
      strings_(module.strings.size(), unknown),
      functions_(module.functions.size(), unknown) {
  wanted_.reserve(functions_.size());
  bytecode_.tables_address = words_of<Environment>;
  for (const uint32_t index : module.initialization_order) {
    const ir::Global& global = module.globals[index];
    if (!has_room(global.type->words, global.span)) break;
    globals_[index] = bytecode_.tables_address;
    bytecode_.tables_address += global.type->words;
  }
}

bool Linker::has_room(uint32_t words, Span use) {
  if (bytecode_.static_words() + words <= Bytecode::max_static_words) return true;
  if (!std::exchange(full_, true)) {
    diagnostics_.error(use, "too-large", "module variables and constants take more than {} MiB; keep data in lists",
                       Bytecode::max_static_words * sizeof(Word) >> 20U);
  }
  return false;
}

uint32_t Linker::table(ir::Constant constant, Span use) {
  const auto [entry, is_new] = constants_.try_emplace({constant.scalars, constant.type});
  if (!is_new) return entry->second;
  // An abstract constant is converted afresh for each use, so equal tables are found by their contents too.
  std::vector<Word> words(constant.type->words);
  constant.write(words.data());
  const auto [known, is_first] = tables_.try_emplace(std::move(words));
  if (is_first) known->second = table(known->first, use);
  return entry->second = known->second;
}

uint32_t Linker::table(std::span<const Word> words, Span use) {
  const uint32_t address = bytecode_.static_words();
  if (has_room(words.size(), use)) bytecode_.tables.insert(bytecode_.tables.end(), words.begin(), words.end());
  return address;
}

uint32_t Linker::string(uint32_t index, Span use) {
  if (strings_[index] == unknown) {
    const Ref gap = 0;
    strings_[index] = table(std::span(&gap, 1), use);
    bytecode_.strings.push_back({strings_[index], std::string(module_.strings[index])});
  }
  return strings_[index];
}

FunctionIndex Linker::function(ir::FunctionId id) {
  if (functions_[id] == unknown) {
    functions_[id] = static_cast<FunctionIndex>(wanted_.size());
    wanted_.push_back(id);
  }
  return functions_[id];
}

std::optional<ir::FunctionId> Linker::next_function() const {
  if (bytecode_.functions.size() == wanted_.size()) return std::nullopt;
  return wanted_[bytecode_.functions.size()];
}

void Linker::resolve_calls() {
  for (Instruction& instruction : bytecode_.code) {
    if (instruction.op == Opcode::call) instruction.b = bytecode_.functions[instruction.b].entry;
  }
}

}  // namespace limn::back
