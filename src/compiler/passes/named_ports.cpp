#include "compiler/passes/named_ports.hpp"

#include <algorithm>
#include <map>

namespace limn::passes {

using namespace ir;

void match_named_ports(Module& module, std::span<Entry> stages) {
  for (size_t i = 1; i < stages.size(); ++i) {
    const std::vector<Varying>& outputs = stages[i - 1].outputs;
    std::map<Port, Port> moves;
    for (Varying& input : stages[i].inputs) {
      if (!input.by_name) continue;
      const auto output = std::ranges::find_if(
          outputs, [&](const Varying& each) { return each.port >= Port::location && each.name == input.name; });
      const Port was = input.port;
      moves[was] = input.port = output != outputs.end() ? output->port : location(UINT16_MAX + 1);
    }
    if (moves.empty()) continue;
    Function& moved = module.functions.emplace_back(module.functions[stages[i].function]);
    stages[i].function = static_cast<FunctionId>(module.functions.size() - 1);
    for (ir::Instruction& each : moved.code) {
      const auto found = each.op == Op::input ? moves.find(static_cast<Port>(each.immediate)) : moves.end();
      if (found != moves.end()) each.immediate = static_cast<uint32_t>(found->second);
    }
  }
}

}  // namespace limn::passes
