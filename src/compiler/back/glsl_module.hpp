#pragma once

#include <set>

#include "compiler/back/text_module.hpp"

namespace limn::back {

const Vocabulary& glsl_vocabulary();

/// The text of one stage.
class GlslModule final : public TextModule {
 public:
  GlslModule(const ir::Module& module, const ir::Shader& shader, std::span<const Effect> effects,
             const ir::Entry& entry);

  std::string finish();

  bool wraps_elements(ir::TypeRef array) const override { return array->element->is(ir::TypeKind::array); }
  void write_zero(std::string& out, ir::TypeRef type) override;

  /// Binds as tightly as a name.
  const std::string& input(ir::Port port) const { return inputs_.at(port); }
  const std::string& output(ir::Port port) const { return outputs_.at(port); }
  /// `sampler` may be null.
  std::string combined_sampler(const ir::GpuVariable& texture, const ir::GpuVariable* sampler);
  /// The statement that stands for `discard`.
  std::string_view discard();
  /// Adds a function to the text, unless it is there.
  void define_once(std::string definition);

 private:
  std::string spell(ir::TypeRef type, const std::string& wrapper) override;
  std::string declare_member(ir::TypeRef structure, uint32_t index, const std::string& name) override;
  std::string declare_wrapped(ir::TypeRef array) override;
  std::string declare_struct(const std::string& name, std::span<const std::string> members) override;
  std::string declare_table(ir::TypeRef held, const std::string& name, const std::string& value) override;
  std::string declare_variable(const ir::GpuVariable& variable, const std::string& name) override;
  std::string declare_flag(uint32_t id, const std::string& name) override;
  Definition define(ir::FunctionId id) override;
  void write_scalar(std::string& out, ScalarKind kind, ir::Scalar value, bool in_vector) override;

  std::string declare_port(const ir::Varying& varying, bool is_input);
  std::string declare_varying(const ir::Varying& varying, bool is_input);
  const std::string& zero_maker(ir::TypeRef type);
  /// Whether it had not been asked before.
  bool is_new(std::string what) { return seen_.insert(std::move(what)).second; }

  const ir::Entry& entry_;
  std::map<ir::Port, std::string> inputs_;
  std::map<ir::Port, std::string> outputs_;
  std::unordered_map<ir::TypeRef, std::string> zero_makers_;
  std::set<std::string> seen_;
  bool takes_derivatives_;
  // What `main` does around its call of the entry point.
  std::string before_;
  std::string after_;
};

}  // namespace limn::back
