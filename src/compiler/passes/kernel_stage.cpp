#include "compiler/passes/kernel_stage.hpp"

#include <algorithm>
#include <bit>

namespace limn::passes {
namespace {

using namespace ir;
using ir::Instruction;

/// A kernel of no more instructions, and with no loop, waits for memory and not for arithmetic.
constexpr size_t max_light_instructions = 400;
/// Below this, small groups keep more of a GPU busy.
constexpr uint32_t many_items = 1U << 16U;
/// One invocation must ask for about this much at once, or a GPU cannot keep its memory busy.
constexpr uint32_t bytes_in_flight = 16;

bool is_light(const Shader& shader) {
  std::vector<size_t> sizes;
  for (const Function& function : shader.functions) {
    size_t size = function.code.size();
    for (const Instruction& each : function.code) {
      if (each.op == Op::loop_block) return false;
      if (each.op == Op::call) size += sizes[each.immediate];
    }
    sizes.push_back(size);
  }
  return sizes.back() <= max_light_instructions;
}

/// Whether it only maps small elements, and keeps nothing from one item to the next.
bool is_narrow_map(const Shader& shader, const SiteAccesses& accesses) {
  uint32_t bytes = 0;
  for (const SiteAccesses::Resource& each : accesses.resources()) {
    if (!each.type->is(BufferKind::buffer) || each.reads_others || each.writes_others) return false;
    if (each.reads_own) bytes += each.type->element->size;
  }
  return !accesses.resources().empty() && bytes < bytes_in_flight &&
         std::ranges::count(shader.variables, AddressSpace::per_invocation, &GpuVariable::space) == 0;
}

class StageWriter {
 public:
  StageWriter(Module& module, const ComputeState& compute, SiteInputs& inputs, AccessBinder& binder, Shader& shader)
      : compute_(compute), inputs_(inputs), binder_(binder), shader_(shader), build_(module, stage_) {}

  void write() {
    Entry& entry = shader_.entries[0];
    stage_.name = entry.name;
    build_.span = entry.span;
    item_ = shader_.functions[entry.function].parameters[0];
    const TypeRef position = vector_type(ScalarKind::u32, 3);
    entry.inputs = {{Port::global_invocation_id, position}};
    entry.workgroup = compute_.workgroups[0].shape;
    const ValueId invocation = build_.input(Port::global_invocation_id, position);
    compute_.domain == ComputeDomain::texture ? over_texture(invocation) : over_range(invocation);
    entry.function = static_cast<FunctionId>(shader_.functions.size());
    shader_.functions.push_back(std::move(stage_));
  }

 private:
  ValueId number(uint32_t value) { return build_.number(u32_type(), value); }
  ValueId compute(ScalarOp op, ValueId a, ValueId b) { return build_.scalar(op, {a, b}); }
  ValueId domain_word(uint32_t position, TypeRef type) {
    return build_.bitcast(binder_.uniform(build_, inputs_.operand(position, type)), ScalarKind::u32);
  }

  void run(ValueId item, std::span<const ValueId> fetched) {
    binder_.begin(build_, item, fetched);
    build_.emit(Op::call, none_type(), {item}, shader_.entries[0].function);
    binder_.finish(build_, item);
  }

  void over_texture(ValueId invocation) {
    std::vector<ValueId> sides(item_->count);
    for (uint32_t i = 0; i < sides.size(); ++i) sides[i] = domain_word(i, i32_type());
    const TypeRef type = vector_type(ScalarKind::u32, item_->count);
    const ValueId position = item_->count == 3 ? invocation : build_.emit(Op::swizzle, type, {invocation}, 0b0100);
    const ValueId inside = compute(ScalarOp::less, position, build_.emit(Op::construct, type, sides));
    build_.when(build_.native(Native::all, bool_type(), {inside}), [&] {
      const ValueId item = build_.bitcast(position, ScalarKind::i32);
      run(item, binder_.fetch(build_, item));
    });
  }

  std::array<ValueId, 2> bounds() {
    if (!compute_.gpu_counts) return {domain_word(0, item_), domain_word(1, item_)};
    Types& types = build_.types();
    const PathId path = inputs_.operand(SiteArguments::gpu_counts, types.buffer(BufferKind::workspace, u32_type()));
    const uint32_t index = inputs_.storage(shader_, path,
                                           {.type = types.array(u32_type(), GpuCounts::words),
                                            .space = AddressSpace::storage,
                                            .access = BindingAccess::read,
                                            .stages = stage_bit(ShaderStage::compute)});
    const ValueId counts = build_.global(shader_.variables[index], index);
    return {build_.load(build_.part_pointer(counts, GpuCounts::first)),
            build_.load(build_.part_pointer(counts, GpuCounts::end))};
  }

  /// All of an invocation's items are fetched before the first is run, since a store would hold later loads back.
  void over_range(ValueId invocation) {
    using enum ScalarOp;
    const auto [first, end] = bounds();
    const ValueId count = compute(subtract, end, first);
    ValueId start = compute(add, compute(multiply, build_.part(invocation, 1), number(ComputeState::row_length)),
                            build_.part(invocation, 0));
    if (compute_.items_per_invocation > 1) {
      const ValueId lane = compute(bit_and, start, number(ComputeState::lanes - 1));
      start =
          compute(add, compute(multiply, compute(subtract, start, lane), number(compute_.items_per_invocation)), lane);
    }
    struct Item {
      ValueId offset;
      ValueId index;
      std::vector<ValueId> fetched;
    };
    std::vector<Item> items(compute_.items_per_invocation);
    for (uint32_t i = 0; i < items.size(); ++i) {
      Item& item = items[i];
      item.offset = i == 0 ? start : compute(add, start, number(i * ComputeState::lanes));
      item.index = build_.bitcast(compute(add, first, item.offset), item_->scalar);
      item.fetched = binder_.fetch(build_, item.index);
    }
    for (const Item& item : items)
      build_.when(compute(less, item.offset, count), [&] { run(item.index, item.fetched); });
  }

  const ComputeState& compute_;
  SiteInputs& inputs_;
  AccessBinder& binder_;
  Shader& shader_;
  Function stage_;
  Builder build_;
  TypeRef item_ = nullptr;
};

}  // namespace

void plan_kernel(const Shader& shader, const SiteAccesses& accesses, ComputeState& compute) {
  const bool light = is_light(shader);
  if (compute.gpu_counts) {
    compute.workgroups = {{{ComputeState::counted_group_size, 1, 1}}};
  } else if (compute.domain != ComputeDomain::texture) {
    compute.workgroups = {{{light ? 256U : 128U, 1, 1}, many_items}, {{64, 1, 1}}};
    if (light && is_narrow_map(shader, accesses)) compute.items_per_invocation = 4;
  } else if (shader.functions.back().parameters[0]->count == 3) {
    compute.workgroups = {{{8, 8, 4}, many_items}, {{4, 4, 4}}};
  } else if (light) {
    // Wide texels fill a line of the cache with fewer in a row.
    compute.workgroups = {{{16, 16, 1}, many_items, 8}, {{32, 8, 1}, many_items}, {{8, 8, 1}}};
  } else {
    compute.workgroups = {{{16, 8, 1}, many_items}, {{8, 8, 1}}};
  }
}

void add_kernel_stage(Module& module, const ComputeState& compute, SiteInputs& inputs, AccessBinder& binder,
                      Shader& shader) {
  StageWriter(module, compute, inputs, binder, shader).write();
}

}  // namespace limn::passes
