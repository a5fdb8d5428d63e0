#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "engine/definitions.hpp"
#include "engine/readbacks.hpp"
#include "engine/resources.hpp"
#include "graph/graph.hpp"
#include "limn/frame.hpp"
#include "limn/resources.hpp"
#include "limn/values.hpp"
#include "rhi/ring.hpp"
#include "watch/watcher.hpp"

// What lies behind the public handles.
namespace limn::live {

struct Core;

/// The one friend of the public classes.
struct Access {
  template <class Public>
  static const auto& state(const Public& handle) {
    return handle.state_;
  }
  template <class Public, class State>
  static Public wrap(State state) {
    return Public(std::move(state));
  }

  static Core& core(const Frame& frame) { return *frame.core_; }
  static bool is_open(const Frame& frame) { return frame.open(); }
};

struct LibraryState {
  ~LibraryState();

  std::unique_ptr<engine::Definitions> definitions;
  std::unique_ptr<watch::Watcher> watcher;
};

/// A texture or a buffer.
struct ResourceState {
  ~ResourceState();

  std::string_view label() const;
  graph::Version import(graph::Graph& graph) const;

  std::shared_ptr<Core> core;
  engine::ResourceId id;
  engine::Shape shape;
  rhi::Usage usage;
  std::optional<engine::VertexSignature> vertex_signature;  ///< Of the derived layout that it was made for, if any.
  uint32_t index_size = 0;
  uint64_t index_count = 0;  ///< Without the padding.
};

/// Checks that a texture or a buffer is there, and of this engine.
Result<> check_own(const Core& core, const ResourceState* resource);

/// A value that is not numbers.
struct Argument {
  std::shared_ptr<ResourceState> resource;
  Sampler sampler;
};

/// Checks the value against the slot.
Result<Argument> argument_for(const Core& core, const Slot& slot, const Value& value);
/// Null for a name that the library declares and that is not among `variables`.
Result<const engine::Variable*> resolve(const Core& core, std::span<const engine::Variable> variables,
                                        const Value& value);

struct BindGroupState {
  struct Entry {
    Argument argument;
    std::vector<std::byte> block;
    std::vector<bool> given;  ///< By field.
    rhi::Slice placed;        ///< The block in the uniform arena, during the frame `placed_in`.
  };

  /// Gives each field that has no value of its own the default that `newer`, an equal layout, has for it.
  void take_defaults(const engine::GroupLayout& newer);

  std::shared_ptr<Core> core;
  std::shared_ptr<const engine::GroupLayout> layout;
  std::vector<Entry> entries;  ///< By slot.
  uint64_t defaults_hash = 0;
  uint64_t placed_in = 0;
};

/// Checks that the slot has a value, unless it has a default.
Result<> check_complete(const Slot& slot, const ResourceState* resource, const Sampler& sampler);

struct ReadbackState {
  ~ReadbackState();

  std::shared_ptr<Core> core;
  engine::ReadbackId id;
  uint64_t bytes = 0;
};

}  // namespace limn::live
