#pragma once

#include <span>
#include <vector>

#include "engine/engine.hpp"
#include "graph/frame.hpp"

namespace limn::graph {

/// What one binding of a blueprint gets: a resource or, for a sampler, its settings.
struct Input {
  Version resource;
  Filter filter = Filter::linear;
  Wrap wrap = Wrap::clamp;
  bool mips = false;  ///< The binding sees all of the texture's levels, and not only the first.

  bool operator==(const Input&) const = default;
};

struct ProgramDesc {
  engine::ShaderId shader;
  std::span<const Input> inputs;  ///< One for each binding.
  rhi::Buffer arena;              ///< Where its uniform blocks lie, if it has any.
  Blend blend = Blend::replace;
  engine::MeshLayout mesh;
  WorkgroupShape workgroup{};  ///< For a kernel.
};

/// How a pass must declare what it gives to a binding that is no sampler.
rhi::Usage usage_of(const rhi::Device& device, const Binding& binding);

/// What one binding of a named program's group gets: a declared resource, a block of the uniform arena, or a sampler.
struct GroupInput {
  Version resource;
  rhi::Usage usage = rhi::Usage::undefined;
  rhi::Buffer arena;
  uint32_t bytes = 0;  ///< Of a buffer's range. Zero means all of it.
  rhi::Sampler sampler;
};

/// Only a `Preparer` can fill one in, and only the pass that it was prepared for can use it.
class Ticket {
 protected:
  friend class Preparer;
  friend class Execution;
  uint64_t pass_ = 0;
};

/// A pipeline with its bind groups.
class BoundProgram : public Ticket {
  friend class Preparer;
  friend class Execution;
  rhi::Pipeline pipeline_;
  rhi::BindGroup uniforms_;
  rhi::BindGroup resources_;
};

class BoundGroup : public Ticket {
  friend class Preparer;
  friend class RasterCommands;
  friend class Execution;
  rhi::BindGroup handle_;
};

class Geometry : public Ticket {
  friend class Preparer;
  friend class RasterCommands;
  rhi::Buffer vertices_;
  rhi::Buffer indices_;
};

/// A resource that the pass declared with the usage `Use`.
template <rhi::Usage Use>
class Declared : public Ticket {
  friend class Preparer;
  friend class Execution;
  engine::Allocation allocation_;
};
using Vertices = Declared<rhi::Usage::vertex>;
using Indices = Declared<rhi::Usage::index>;
using Indirect = Declared<rhi::Usage::indirect>;
using CopySource = Declared<rhi::Usage::copy_source>;
using CopyTarget = Declared<rhi::Usage::copy_target>;

/// Looks up or builds what a pass will use, and refuses what it did not declare. It has no way to issue a command.
class Preparer {
 public:
  Preparer(const Preparer&) = delete;
  Preparer& operator=(const Preparer&) = delete;

  /// The pipeline is for this pass's attachments.
  Result<BoundProgram> program(const ProgramDesc& desc);
  /// For a pipeline that is not a site's. There is one input for each entry of the layout.
  Result<BoundGroup> group(std::string_view label, rhi::BindLayout layout, std::span<const GroupInput> inputs);
  /// Either may be null.
  Result<Geometry> geometry(Buffer vertices, Buffer indices);

  /// `Kind` is `Vertices`, `Indices`, `Indirect`, `CopySource` or `CopyTarget`.
  template <class Kind>
  Result<Kind> use(Version resource) {
    return fill(Kind(), resource);
  }

 private:
  friend class Graph;

  struct Use {
    uint32_t pass = none;
    rhi::Usage usage = rhi::Usage::undefined;
  };

  Preparer(engine::Engine& engine, const Frame& frame) : engine_(engine), frame_(frame) {}

  void begin_frame();
  void begin_pass(uint32_t pass);

  template <rhi::Usage Usage>
  Result<Declared<Usage>> fill(Declared<Usage> declared, Version resource) const {
    LIMN_LET(declared.allocation_, allocation(resource, Usage));
    declared.pass_ = frame_.ticket(pass_);
    return declared;
  }
  Result<engine::Allocation> allocation(Version resource, rhi::Usage usage) const;
  Result<> bind_inputs(const Blueprint& blueprint, std::span<const Input> inputs, engine::PipelineState& state);

  engine::Engine& engine_;
  const Frame& frame_;
  std::vector<engine::Allocation> allocations_;  ///< By resource.
  std::vector<Use> uses_;                        ///< By resource.
  std::vector<engine::Bound> bound_;
  uint32_t pass_ = none;
  engine::TargetLayout targets_;
};

}  // namespace limn::graph
