#pragma once

#include <optional>
#include <span>
#include <spirv/unified1/spirv.hpp>
#include <string_view>
#include <vector>

#include "compiler/glsl/marks.hpp"

namespace limn::glsl {

using Id = uint32_t;

/// Stands for an `OpExtInst` that is an extension's, and not one of GLSL's own functions.
inline constexpr spv::Op extension_call = spv::OpNop;

struct Instruction {
  spv::Op op = spv::OpNop;
  Id type = 0;
  Id id = 0;
  std::span<const uint32_t> operands;  ///< Those after the two above.
  uint32_t line = 0;
};

/// A unit as glslang wrote it, with the means to look things up. It is trusted to be valid.
class Spirv {
 public:
  static constexpr uint32_t whole = UINT32_MAX;  ///< In place of a member's index.

  Spirv(std::vector<uint32_t> words, Marked source, bool for_vulkan);
  Spirv(Spirv&&) = default;

  std::span<const Instruction> instructions() const { return instructions_; }
  const Instruction& operator[](Id id) const { return instructions_[facts_[id].instruction]; }
  const Instruction& type_of(Id value) const { return (*this)[(*this)[value].type]; }
  /// The type that a variable, or any other pointer, points to.
  const Instruction& held_by(Id pointer) const { return (*this)[type_of(pointer).operands[1]]; }
  /// The type of a composite's part.
  Id part(Id type, uint32_t index) const;
  uint32_t number(Id constant) const { return (*this)[constant].operands[0]; }
  /// The numbers that a constant array stands for, if it does.
  const Table* table(const Instruction& array) const;
  size_t bound() const { return facts_.size(); }
  Id main() const { return main_; }

  /// As in GLSL. It may be empty.
  std::string_view name(Id id, uint32_t member = whole) const;
  /// Its first operand, or zero if it has none.
  std::optional<uint32_t> decoration(Id id, spv::Decoration which, uint32_t member = whole) const;

  bool is_block(Id type) const {
    return decoration(type, spv::DecorationBlock) || decoration(type, spv::DecorationBufferBlock);
  }
  bool is_for_vulkan() const { return for_vulkan_; }

  /// Of a variable at module scope: its name, or its type's if it is a block with none.
  std::string_view declared_name(Id variable) const;
  /// Counts up with the declarations. What is built in comes last.
  size_t position_of(Id variable) const;
  const Origin& origin_of(Id variable) const;
  const Origin& origin(uint32_t line) const { return source_.lines[line < source_.lines.size() ? line : 0]; }

 private:
  struct Facts {
    uint32_t instruction = 0;
    std::vector<uint32_t> notes;  ///< The instructions that name or decorate it.
  };

  std::vector<uint32_t> words_;
  Marked source_;
  std::vector<Instruction> instructions_;
  std::vector<Facts> facts_;
  Id main_ = 0;
  bool for_vulkan_;
};

enum class Wanted : uint8_t { what_main_reaches, every_function };

/// Gives nothing after an error, which is then in `context`.
std::optional<Spirv> compile(const Unit& unit, Wanted wanted, Context& context);

}  // namespace limn::glsl
