#pragma once

#include <optional>
#include <span>
#include <vector>

#include "compiler/ir/module.hpp"

/// The graph of WGSL's uniformity analysis. A node stands for a value or for a point of control flow, and it is uniform
/// only if all that it leads to is.
namespace limn::passes::uniformity {

using Node = uint32_t;

// The nodes that every graph starts with, which are also how a summary names what a caller supplies.
inline constexpr Node varies = 0;
inline constexpr Node varies_between_subgroups = 1;
inline constexpr Node start = 2;
constexpr Node parameter(size_t index) { return static_cast<Node>(3 + 2 * index); }
/// What a pointer parameter points to, as the call finds it.
constexpr Node contents(size_t index) { return parameter(index) + 1; }

/// A built-in that must be reached by all invocations together, and the node that this asks to be uniform.
struct Demand {
  Node node;
  ir::Native native;
  ir::UniformityRule rule;
  ir::Verdict verdict;
  Span call;    ///< Of the built-in.
  Span branch;  ///< The nearest that is known to lie between it and `node`.
};

/// What callers need to know of a function. All its nodes are starting ones.
struct Summary {
  std::vector<Node> result;
  std::vector<std::optional<std::vector<Node>>> written;  ///< What a pointer parameter points to afterwards.
  std::vector<Demand> demands;
};

class Graph {
 public:
  explicit Graph(size_t parameters) : nodes_(parameter(parameters)), inputs_(parameter(parameters)) {}

  Node add(std::initializer_list<Node> targets, Span span = {}, bool is_branch = false);
  void link(Node from, Node to);
  bool is_input(Node node) const { return node < inputs_; }

  /// The starting nodes that `from` leads to.
  std::vector<Node> inputs_of(Node from);

  struct Finding {
    Demand demand;  ///< With the starting node that it comes down to.
    Span source;    ///< The last place on the way there.
  };
  /// One for each starting node that any of the demands leads to.
  std::vector<Finding> follow(std::span<const Demand> demands);

 private:
  struct Vertex {
    uint32_t last_edge = 0;  ///< Counts from 1.
    uint32_t visit = 0;
    Span span;
    bool is_branch = false;
  };
  struct Edge {
    Node to;
    uint32_t previous;
  };

  std::vector<Vertex> nodes_;
  std::vector<Edge> edges_;
  Node inputs_;
  uint32_t visit_ = 0;
};

}  // namespace limn::passes::uniformity
