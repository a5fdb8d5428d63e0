#pragma once

#include "graph/graph.hpp"
#include "sites/buffers.hpp"

namespace limn::sites {

/// Hands the CPU's clears and writes to where kernels run: the device, or the VM's memory.
void send_writes(graph::Graph& graph, Buffers& buffers, Buffer& buffer);

/// The device's copy, with all that has been recorded for it.
graph::Version contents(graph::Graph& graph, Buffers& buffers, Buffer& buffer);

}  // namespace limn::sites
