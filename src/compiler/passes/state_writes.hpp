#pragma once

#include <tsl/robin_map.h>

#include <array>
#include <span>
#include <vector>

#include "compiler/ir/module.hpp"

namespace limn::passes {

/// Finds the globals that code may assign, or through which it may change an object: a list, a box or a resource.
///
/// Values and globals are the nodes of a graph. An edge says that objects which one node can reach may have come from
/// another, and is labelled with the types of those objects. A change to an object is traced along the edges with its
/// type. A trace that goes into a call cannot come out at another call: summary edges carry it past each one instead.
class WriteAnalysis {
 public:
  /// `functions` is closed under calls, with callees first.
  WriteAnalysis(const ir::Module& module, std::span<const Blueprint> blueprints,
                std::span<const ir::FunctionId> functions);

  /// The globals that a function may write, given all the functions that it reaches. One may be listed twice.
  /// The result lasts until the next call.
  std::span<const uint32_t> written_by(std::span<const ir::FunctionId> reached);

 private:
  using Node = uint32_t;
  /// A bit for each type of object. Past 64 types, some share a bit.
  using TypeSet = uint64_t;
  static constexpr uint32_t none = UINT32_MAX;

  struct Contents {
    TypeSet self = 0;    ///< The type's own bit, if it is an object.
    TypeSet all = 0;     ///< What a value can reach.
    TypeSet shared = 0;  ///< What it reaches through something whose changes every copy of the value sees.
    bool known = false;
  };

  enum class Step : uint8_t { local, into_call, to_argument, to_caller };
  /// Which callers a trace may go out to.
  enum class Exit : uint8_t { no_caller, reached_callers, any_caller };

  struct Edge {
    TypeSet types;
    Node to;
    uint32_t next;
    ir::FunctionId caller;
    Step step;
  };

  struct NodeState {
    uint32_t first_edge = none;
    std::array<TypeSet, 3> traced{};  ///< By `Exit`.
  };

  struct Use {
    ir::FunctionId function;
    ir::ValueId value;
  };

  struct FunctionState {
    Node first_node = 0;  ///< Its parameters, its result, then its values.
    std::vector<Use> calls;
    std::vector<uint32_t> assigned_globals;
    std::vector<ir::ValueId> changed_objects;
    std::vector<bool> assigned_parameters;
    bool queued = true;
    bool reached = false;
  };

  struct Trace {
    Node node;
    TypeSet types;
    Exit exit;
  };

  void find_changes(ir::FunctionId id, std::span<const Blueprint> blueprints);
  void follow_stores();

  Contents contents(ir::TypeRef type);
  Node node_of(ir::FunctionId id, ir::ValueId value) const;
  void add_edge(Node from, Node to, TypeSet types, Step step, ir::FunctionId caller = 0);
  void add_flows(ir::FunctionId id);
  void add_call(ir::FunctionId caller, ir::ValueId call);
  bool summarize(ir::FunctionId id);
  void build_graph(std::span<const ir::FunctionId> functions);

  void visit(Trace trace);
  void run_traces(bool within_function);
  void clear_traces();

  const ir::Module& module_;
  std::vector<FunctionState> functions_;
  std::vector<Use> stores_;  ///< Pointers that are stored through, and yet to be followed.
  std::vector<Contents> contents_;
  uint32_t object_types_ = 0;
  std::vector<NodeState> nodes_;  ///< The globals come first.
  std::vector<Edge> edges_;
  tsl::robin_map<uint64_t, TypeSet> summaries_;  ///< By the two nodes of the callee that a path joins.
  std::vector<Trace> pending_;
  std::vector<Node> traced_;
  std::vector<uint32_t> written_;
};

}  // namespace limn::passes
