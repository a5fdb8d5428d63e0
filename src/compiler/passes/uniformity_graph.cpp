#include "compiler/passes/uniformity_graph.hpp"

namespace limn::passes::uniformity {

Node Graph::add(std::initializer_list<Node> targets, Span span, bool is_branch) {
  nodes_.push_back({.span = span, .is_branch = is_branch});
  const auto node = static_cast<Node>(nodes_.size() - 1);
  for (const Node each : targets) link(node, each);
  return node;
}

void Graph::link(Node from, Node to) {
  edges_.push_back({to, nodes_[from].last_edge});
  nodes_[from].last_edge = static_cast<uint32_t>(edges_.size());
}

std::vector<Node> Graph::inputs_of(Node from) {
  const Demand demand{from};
  std::vector<Node> inputs;
  for (const Finding& each : follow({&demand, 1})) inputs.push_back(each.demand.node);
  return inputs;
}

std::vector<Graph::Finding> Graph::follow(std::span<const Demand> demands) {
  ++visit_;
  std::vector<Finding> queue;
  const auto reach = [&](Finding path, Node node) {
    Vertex& vertex = nodes_[node];
    if (std::exchange(vertex.visit, visit_) == visit_) return;
    path.demand.node = node;
    // The last branch on the way is the one whose condition is at fault.
    if (vertex.span.start != 0) (vertex.is_branch ? path.demand.branch : path.source) = vertex.span;
    queue.push_back(path);
  };
  for (const Demand& each : demands) reach({each}, each.node);
  for (size_t next = 0; next < queue.size(); ++next) {  // NOLINT(modernize-loop-convert): it grows.
    for (uint32_t edge = nodes_[queue[next].demand.node].last_edge; edge != 0; edge = edges_[edge - 1].previous) {
      reach(queue[next], edges_[edge - 1].to);
    }
  }
  std::erase_if(queue, [&](const Finding& each) { return !is_input(each.demand.node); });
  return queue;
}

}  // namespace limn::passes::uniformity
