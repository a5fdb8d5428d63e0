#pragma once

#include <map>
#include <string>
#include <vector>

#include "compiler/glsl/lifter.hpp"

namespace limn::glsl {

/// The lines of a function's body. SPIR-V declares every variable at the top, and this moves each down to its first
/// assignment where it can, so that the passes see which loops count and which tables never change.
class Statements {
 public:
  explicit Statements(Lifter& lifter) : lifter_(lifter) {}

  /// Lifts an instruction that does not branch.
  void lift(const Instruction& instruction);
  /// Gives all of a variable, or a phi, a value.
  void assign(Id variable, std::string_view value);

  void add(std::string text) { lines_.push_back({lifter_.output.text.origin, std::move(text)}); }
  void open(std::string text);
  /// Ends the scope of what the innermost block has declared.
  void close();
  size_t depth() const { return open_.size(); }

  void write(Text& text);

  static std::string local_name(const Spirv& spirv, Id id);

 private:
  struct Line {
    Origin origin;
    std::string text;
  };
  struct Local {
    size_t line = 0;   ///< Of its first assignment.
    size_t block = 0;  ///< That the line is in.
    bool at_top = false;
    bool holds_constant = false;
  };

  /// Notes a use of what a pointer starts from, or of a phi.
  void mention(Id id);
  void bind(const Instruction& instruction, std::string_view value);
  void load(const Instruction& instruction);
  void access(const Instruction& instruction);
  void call(const Instruction& instruction);
  void insert(const Instruction& instruction);
  void compute(const Instruction& instruction);

  Lifter& lifter_;
  std::vector<Line> lines_;
  std::map<Id, Local> locals_;
  std::vector<bool> closed_{false};  ///< By block.
  std::vector<size_t> open_{0};
};

}  // namespace limn::glsl
