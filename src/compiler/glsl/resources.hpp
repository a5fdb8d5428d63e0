#pragma once

#include <map>
#include <set>
#include <string>

#include "compiler/glsl/lifter.hpp"

namespace limn::glsl {

/// The uniforms, blocks and samplers of a program's stages. Each is declared once, in one of the named groups, and the
/// application gives it by the name that it has in GLSL.
class Resources {
 public:
  Value find(Lifter& lifter, const Instruction& variable);

 private:
  /// A variable, or a part of one that holds samplers.
  struct Part {
    std::string name;
    Id type;
  };
  struct Declared {
    Value value;
    std::string type;
  };

  Value find_part(Lifter& lifter, const Instruction& variable, const Part& part);
  Value declare(Lifter& lifter, const Instruction& variable, Part part);

  std::map<std::string, Declared> declared_;
  std::set<std::string> names_;
};

}  // namespace limn::glsl
