#pragma once

#include "compiler/diagnostics.hpp"
#include "compiler/passes/site_inputs.hpp"

namespace limn::passes {

/// Gives the resources of a site's `access` instructions their bindings, and replaces each with code that reads zero
/// and drops writes out of range.
///
/// A resource is written in place unless an invocation could then see another's writes. It is otherwise read from one
/// generation and written to the next, and an invocation keeps a private *copy* of its own element.
class AccessBinder {
 public:
  AccessBinder(ir::Module& module, const ir::Site& site, SiteInputs& inputs, ir::Shader& shader)
      : module_(module), site_(site), inputs_(inputs), shader_(shader) {}

  /// With `fetches_ahead`, every own element that is read has a copy. False if the site has too many bindings.
  bool run(bool fetches_ahead, bool float_atomics, Diagnostics& diagnostics);

  // The stage of a `parallel for` puts these around each item. What `fetch` gives goes to `begin`.
  std::vector<ir::ValueId> fetch(ir::Builder& build, ir::ValueId item);
  void begin(ir::Builder& build, ir::ValueId item, std::span<const ir::ValueId> fetched);
  void finish(ir::Builder& build, ir::ValueId item);

  /// The value of a path that is a number or a vector.
  ir::ValueId uniform(ir::Builder& build, PathId path);
  /// Whether one of those found the uniform block full.
  bool out_of_room() const { return out_of_room_; }

 private:
  struct Bound {
    SiteAccesses::Resource use;
    bool is_texture = false;
    bool fills = false;
    // Variables. The first two are the same if it is in place.
    uint32_t source = 0;
    uint32_t target = 0;
    std::optional<uint32_t> copy;
    PathId length = 0;
  };

  void bind(Bound& bound, bool fetches_ahead, bool float_atomics);
  ir::TypeRef storage_type(const SiteAccesses::Resource& use, bool float_atomics);
  uint32_t add_private(std::string_view name, ir::TypeRef type);
  bool check_limits(Diagnostics& diagnostics) const;
  void describe_order();

  ir::ValueId global(ir::Builder& build, uint32_t variable) {
    return build.global(shader_.variables[variable], variable);
  }
  ir::ValueId is_inside(ir::Builder& build, const Bound& bound, ir::ValueId index);
  ir::ValueId is_own(ir::Builder& build, ir::ValueId index);
  ir::ValueId element(ir::Builder& build, const Bound& bound, uint32_t variable, ir::ValueId index);
  ir::ValueId load(ir::Builder& build, const Bound& bound, ir::TypeRef type, ir::Builder::Operands route);
  void store(ir::Builder& build, const Bound& bound, ir::Builder::Operands route, ir::ValueId value);
  ir::ValueId guarded(ir::Builder& build, const Bound& bound, ir::TypeRef type, ir::ValueId index,
                      FunctionRef<ir::ValueId()> value);

  ir::ValueId replace(ir::Builder& build, const ir::Instruction& instruction, ir::Builder::Operands operands);
  ir::ValueId read(ir::Builder& build, const SiteAccesses::Access& access, ir::TypeRef type,
                   ir::Builder::Operands route);
  void write(ir::Builder& build, const SiteAccesses::Access& access, ir::Builder::Operands route, ir::ValueId value);
  void push(ir::Builder& build, const Bound& bound, ir::ValueId value);

  ir::Module& module_;
  const ir::Site& site_;
  SiteInputs& inputs_;
  ir::Shader& shader_;
  std::vector<Bound> bound_;  ///< By resource.
  ir::TypeRef item_type_ = nullptr;
  std::optional<uint32_t> item_;  ///< The private variable that holds it, if any code asks.
  bool out_of_room_ = false;
};

}  // namespace limn::passes
