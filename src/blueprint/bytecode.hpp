#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "blueprint/blueprint.hpp"
#include "blueprint/source.hpp"

/// Typed register code over one memory of words: the environment, constant tables, variables, then the stack.
/// A register is a word of the current frame; a frame starts with the result, the parameters and the constants.
/// A pointer is two words: a list (or none, for the machine's memory) and an offset into it.
namespace limn {

using FunctionIndex = uint32_t;

/// The values are in `blueprint/opcodes.hpp`.
enum class Opcode : uint16_t;

struct Instruction {
  Opcode op;
  uint32_t a = 0;
  uint32_t b = 0;
  uint32_t c = 0;
  uint32_t d = 0;
};

struct FunctionCode {
  std::string name;
  uint32_t entry = 0;  ///< Into `Bytecode::code`.
  uint32_t result_words = 0;
  uint32_t parameter_words = 0;
  uint32_t frame_words = 0;
  std::vector<Word> constants;  ///< Copied into the frame on entry.
};

struct StringConstant {
  uint32_t address;  ///< Where the machine puts a reference to it.
  std::string text;
};

struct Bytecode {
  std::vector<Instruction> code;
  std::vector<Span> spans;  ///< One for each instruction.
  std::vector<FunctionCode> functions;
  std::vector<Word> tables;   ///< Large constants, which lie straight after the environment.
  uint32_t static_words = 0;  ///< The environment, the tables, the strings and the variables.
  std::vector<StringConstant> strings;
  SourceMap sources;
};

}  // namespace limn
