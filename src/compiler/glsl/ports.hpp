#pragma once

#include <string>
#include <vector>

#include "compiler/glsl/lifter.hpp"

namespace limn::glsl {

/// A stage's inputs or its outputs. GLSL's code has them as private variables, which its entry point fills or reads.
class Ports {
 public:
  struct Port {
    std::string declaration;  ///< As a member of a struct, or a parameter.
    std::string name;
    std::string type;
    std::string place;  ///< In the private variable.
    std::string place_type;
    Origin origin;
  };

  /// `variables` are in the order of their declarations, which numbers those that have no location.
  Ports(Lifter& lifter, ShaderStage stage, std::span<const Id> variables);

  std::span<const Port> all() const { return ports_; }

 private:
  /// A variable, or a part of one.
  struct Part {
    Value place;
    Id type;
    std::string name;
    std::string interpolation;
    bool is_numbered = false;  ///< The author has given it a location.
  };

  void add_variable(Id variable);
  void add_members(Id variable, const Part& whole);
  void add(const Part& part);
  void add_built_in(const Part& part, uint32_t which);
  /// Reads the decorations of a variable, or of a member of a struct.
  std::optional<uint32_t> decorate(Part& part, Id id, uint32_t member);
  bool is_reached(Id variable, uint32_t index) const;

  Lifter& lifter_;
  const Spirv& spirv_;
  ShaderStage stage_;
  bool is_input_ = false;
  uint32_t location_ = 0;
  std::vector<Port> ports_;
};

}  // namespace limn::glsl
