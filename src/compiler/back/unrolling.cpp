#include "compiler/back/unrolling.hpp"

#include <algorithm>

namespace limn::back {
namespace {

using namespace ir;

constexpr uint64_t most_turns = 16;
constexpr ValueId most_instructions = 200;

bool is_small_and_indexes(const Function& function, ValueId loop) {
  bool indexes = false;
  for (ValueId id = loop + 1; id < loop + most_instructions; ++id) {
    const Op op = function.code[id].op;
    if (op == Op::continuing || op == Op::loop_block) return indexes && op == Op::continuing;
    indexes |= op == Op::element_pointer && function.code[function.root_of(id)].op == Op::variable;
  }
  return false;
}

}  // namespace

bool Unrolling::is_worthwhile(ValueId loop) {
  if (!is_small_and_indexes(*function_, loop)) return false;
  if (loops_.empty()) loops_ = passes::find_loops(*module_, *function_);
  const auto& counted = std::ranges::lower_bound(loops_, loop, {}, &passes::Loop::start)->counted;
  return counted && counted->turns && *counted->turns <= most_turns;
}

}  // namespace limn::back
