#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "compiler/glsl/spirv.hpp"

namespace limn::glsl {

/// What a unit's code does with its variables and functions, and what its marks say.
class Usage {
 public:
  struct Function {
    Id id = 0;
    std::span<const Instruction> code;  ///< From its first parameter on.
    std::string_view modes;             ///< As in its mark.
    uint32_t line = 0;

    bool writes_back(size_t parameter) const { return parameter < modes.size() && modes[parameter] != 'i'; }
  };
  /// Of a variable, or of a parameter that points to one.
  struct Variable {
    bool used = false;
    bool indexed = false;
    uint32_t writes = 0;
    Id first_value = 0;  ///< A constant that a global has before any code can look. That is not one of its `writes`.
  };

  explicit Usage(const Spirv& spirv);

  std::span<const Function> functions() const { return functions_; }
  const Function& function(Id id) const { return functions_[facts_[id].function]; }
  const Variable& variable(Id id) const { return facts_[id].variable; }
  /// Whether it only belongs to a mark, or gives a global its first value.
  bool is_dropped(const Instruction& instruction) const { return dropped_[index_of(instruction)]; }
  /// Whether this load stands where a variable is declared with no value.
  bool is_declaration(const Instruction& load) const { return facts_[load.id].declares; }
  /// The variable or the parameter that a pointer starts from.
  Id root_of(Id pointer) const;

 private:
  struct Facts {
    Variable variable;
    uint32_t function = 0;
    bool declares = false;
  };

  size_t index_of(const Instruction& instruction) const { return &instruction - spirv_.instructions().data(); }
  void read_marks();
  void count(const Instruction& instruction, bool may_set_first_value);
  void note(Id pointer, bool writes);

  const Spirv& spirv_;
  std::vector<Function> functions_;
  std::vector<Facts> facts_;
  std::vector<bool> dropped_;
};

/// Whether Limn has a constant for it, which it has not for an infinity or a NaN.
bool is_plain_constant(const Spirv& spirv, Id id);

}  // namespace limn::glsl
