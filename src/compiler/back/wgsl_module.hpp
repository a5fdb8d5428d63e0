#pragma once

#include "compiler/back/text_module.hpp"

namespace limn::back {

const Vocabulary& wgsl_vocabulary();

/// What the body of an entry point calls its ports.
struct WgslPorts {
  std::map<ir::Port, std::string> inputs;
  std::map<ir::Port, std::string> outputs;  ///< Members of `result`.
  std::string result;                       ///< A struct's name. Empty if there are no outputs.
};

class WgslModule final : public TextModule {
 public:
  WgslModule(const ir::Module& module, const ir::Shader& shader, std::span<const Effect> effects)
      : TextModule(module, shader, effects, wgsl_vocabulary()) {}

  std::string finish(ShaderFeatures features);

  bool wraps_elements(ir::TypeRef array) const override;
  void write_zero(std::string& out, ir::TypeRef zeroed) override;

 private:
  std::string spell(ir::TypeRef spelled, const std::string& wrapper) override;
  std::string declare_member(ir::TypeRef structure, uint32_t index, const std::string& name) override;
  std::string declare_wrapped(ir::TypeRef array) override;
  std::string declare_struct(const std::string& name, std::span<const std::string> members) override;
  std::string declare_table(ir::TypeRef held, const std::string& name, const std::string& value) override;
  std::string declare_variable(const ir::GpuVariable& variable, const std::string& name) override;
  std::string declare_flag(uint32_t id, const std::string& name) override;
  Definition define(ir::FunctionId id) override;
  void write_scalar(std::string& out, ScalarKind kind, ir::Scalar value, bool in_vector) override;

  void define_entry(const ir::Entry& entry);
  static std::string wanted_name(const ir::Varying& varying, const ir::Entry& entry);
  std::string declare_inputs(const ir::Entry& entry, WgslPorts& ports);
  void declare_outputs(const ir::Entry& entry, WgslPorts& ports);
  uint32_t natural_alignment(ir::TypeRef type);

  std::unordered_map<ir::TypeRef, uint32_t> alignments_;
  /// Claimed in the module's scope so that they hide nothing, but shared by the entry points. By the wanted name.
  std::map<std::string, std::string> input_names_;
};

}  // namespace limn::back
