#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "blueprint/blueprint.hpp"
#include "blueprint/source.hpp"

/// Typed register code over one memory of words: the environment, the variables, constant tables, then the stack.
/// A register is a word of the current frame; a frame starts with the result, the parameters and the constants.
/// A pointer is two words: a list (or none, for the machine's memory) and an offset into it.
namespace limn {

using FunctionIndex = uint32_t;

/// The values are in `blueprint/opcodes.hpp`.
enum class Opcode : uint16_t;

/// What an instruction's index is, so that an error can show it as the program had it.
enum class IndexKind : uint8_t { offset, i32, u32 };

struct Instruction {
  Opcode op;
  uint8_t words = 1;  ///< How many registers in a row an operand stands for.
  IndexKind index = IndexKind::offset;
  uint32_t a = 0;
  uint32_t b = 0;
  uint32_t c = 0;
  uint32_t d = 0;
  uint32_t stride = 1;  ///< The words to each step of an index.
};

struct FunctionCode {
  std::string name;
  uint32_t entry = 0;  ///< Its `enter` in `Bytecode::code`.
  uint32_t result_words = 0;
  uint32_t parameter_words = 0;
};

struct StringConstant {
  uint32_t address;  ///< Where the machine puts a reference to it.
  std::string text;
};

/// A place where code reaches a site. The arguments stay where they were computed, and the runtime gathers them.
struct SiteCall {
  uint32_t blueprint;
  std::vector<uint32_t> registers;  ///< Where each word of the arguments is in the frame.
};

struct Bytecode {
  static constexpr uint32_t max_static_words = 1U << 26U;

  std::vector<Instruction> code;
  std::vector<Span> spans;  ///< One for each instruction.
  std::vector<FunctionCode> functions;
  std::vector<SiteCall> site_calls;
  uint32_t tables_address = 0;  ///< Where the variables end.
  std::vector<Word> tables;     ///< Constants, with a gap for each string.
  std::vector<StringConstant> strings;
  SourceMap sources;

  uint32_t static_words() const { return tables_address + static_cast<uint32_t>(tables.size()); }
};

}  // namespace limn
