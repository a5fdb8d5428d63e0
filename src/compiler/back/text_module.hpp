#pragma once

#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "compiler/back/text_names.hpp"
#include "compiler/back/text_schedule.hpp"

namespace limn::back {

/// All of a WGSL or GLSL text that lies outside its functions. Each thing is named and declared when it is first asked
/// for, so the text depends only on the shader, and not on the rest of the program.
class TextModule {
 public:
  /// The one member of the struct around each element of an array that `wraps_elements`.
  static constexpr std::string_view wrapped_member = "value";

  const ir::Module& module() const { return module_; }
  const ir::Shader& shader() const { return shader_; }
  std::span<const Effect> effects() const { return effects_; }

  const std::string& type(ir::TypeRef type) { return describe(type).name; }
  const std::string& member(ir::TypeRef structure, uint32_t index) { return describe(structure).members[index]; }
  /// Whether the language has such an array only as one of structs.
  virtual bool wraps_elements(ir::TypeRef array) const = 0;
  const std::string& wrapper(ir::TypeRef array) { return describe(array).wrapper; }

  const std::string& variable(uint32_t index);
  const std::string& function(ir::FunctionId id);
  /// A boolean that the runtime sets for each pipeline.
  const std::string& flag(uint32_t id);

  /// An array or a struct gets a declaration of its own. Only a scalar can start with an operator.
  void write_constant(std::string& out, ir::Constant value);
  virtual void write_zero(std::string& out, ir::TypeRef type) = 0;

  /// A statement and its block count one each, and so does an `else if`.
  struct Nesting {
    size_t depth = 0;
    Span span;
  };
  Nesting deepest() const { return deepest_; }
  void note(Nesting nesting) { deepest_ = nesting.depth > deepest_.depth ? nesting : deepest_; }

  /// Whether it is a vector with one value in every component.
  static bool is_splat(ir::Constant value);

 protected:
  struct TypeText {
    std::string name;
    std::vector<std::string> members;
    std::string wrapper;
  };
  /// A function, less its name.
  struct Definition {
    std::string before;
    std::string after;
  };

  TextModule(const ir::Module& module, const ir::Shader& shader, std::span<const Effect> effects,
             const Vocabulary& vocabulary);
  ~TextModule() = default;

  /// Of any type but a struct, whose `wrapper` has been declared if it needs one.
  virtual std::string spell(ir::TypeRef type, const std::string& wrapper) = 0;
  virtual std::string declare_member(ir::TypeRef structure, uint32_t index, const std::string& name) = 0;
  virtual std::string declare_wrapped(ir::TypeRef array) = 0;
  virtual std::string declare_struct(const std::string& name, std::span<const std::string> members) = 0;
  virtual std::string declare_table(ir::TypeRef type, const std::string& name, const std::string& value) = 0;
  virtual std::string declare_variable(const ir::GpuVariable& variable, const std::string& name) = 0;
  virtual std::string declare_flag(uint32_t id, const std::string& name) = 0;
  virtual Definition define(ir::FunctionId id) = 0;
  /// `in_vector` says that a constructor around it gives its type.
  virtual void write_scalar(std::string& out, ScalarKind kind, ir::Scalar value, bool in_vector) = 0;

  /// Whether the author gave it a name of its own. A plain result has that of its function.
  static bool is_named(const ir::Varying& varying, const ir::Entry& entry) {
    return !varying.name.empty() && varying.name != entry.name;
  }
  /// Spells all of it out.
  void write_literal(std::string& out, ir::Constant value);
  /// With no suffix. A float reads back exactly, and has a point or an exponent.
  static void write_digits(std::string& out, ScalarKind kind, ir::Scalar value);
  std::string assemble(std::string_view header) const;

  Namer names_;
  std::string types_;
  std::string globals_;
  std::string functions_;

 private:
  const TypeText& describe(ir::TypeRef type);
  TypeText describe_struct(ir::TypeRef structure);
  const std::string& table(ir::Constant value);

  const ir::Module& module_;
  const ir::Shader& shader_;
  std::span<const Effect> effects_;
  const Vocabulary& vocabulary_;
  std::unordered_map<ir::TypeRef, TypeText> described_;
  Nesting deepest_;
  std::vector<std::string> variable_names_;
  std::vector<const std::string*> function_names_;
  std::map<uint32_t, std::string> flags_;
  std::map<std::pair<ir::TypeRef, const ir::Scalar*>, const std::string*> tables_;
  /// The names of tables and functions, so that two which read the same are one.
  std::unordered_map<std::string, std::string> by_text_;
};

}  // namespace limn::back
