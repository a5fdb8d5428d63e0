#pragma once

#include "compiler/back/spirv_module.hpp"

namespace limn::back {

/// The variables through which stages get their inputs and give their outputs, and the entry points that list them.
class SpirvEntries {
 public:
  SpirvEntries(SpirvModule& out, const ir::Shader& shader);

  /// Emits a pointer to a port. `vertex` is for one that is `per_vertex`.
  SpirvId pointer(ShaderStage stage, spv::StorageClass storage, ir::Port port, SpirvId vertex);
  /// Call it once the functions are written.
  Section entry_points();

 private:
  struct PortVariable {
    ShaderStage stage;
    spv::StorageClass storage;
    const ir::Varying* varying;
    SpirvId id;
  };

  void declare(const ir::Entry& entry, spv::StorageClass storage, const ir::Varying& varying);
  void decorate_location(SpirvId id, ShaderStage stage, bool is_input, const ir::Varying& varying);
  void write_modes(Section& section, const ir::Entry& entry);

  SpirvModule& out_;
  const ir::Shader& shader_;
  std::vector<PortVariable> ports_;
};

}  // namespace limn::back
