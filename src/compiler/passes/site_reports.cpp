#include "compiler/passes/site_reports.hpp"

#include <algorithm>

#include "base/fail.hpp"
#include "blueprint/primitive_table.hpp"

namespace limn::passes {
namespace {

using namespace ir;
using ir::Instruction;

// The parts of what the primitive `reports` gives.
constexpr uint32_t buffer_part = 0;
constexpr uint32_t run_part = 1;

Failure block_full() {
  return fail("uniforms-too-large", "with what this needs, the site captures more than {} KiB",
              ShaderInputs::max_block_bytes / 1024);
}

/// As the host holds it.
void append_words(Builder& build, ValueId value, std::vector<ValueId>& words) {
  const TypeRef type = build.type_of(value);
  if (type->is_composite()) {
    for (uint32_t i = 0; i < type->count; ++i) append_words(build, build.part(value, i), words);
  } else if (type->scalar == ScalarKind::f64) {
    append_words(build, build.emit(Op::bitcast, vector_type(ScalarKind::u32, 2), {value}), words);
  } else if (type->is(TypeKind::enumeration) || type == bool_type()) {
    words.push_back(build.emit(Op::convert, u32_type(), {value}));
  } else {
    words.push_back(build.bitcast(type->scalar == ScalarKind::f16 ? build.convert(value, ScalarKind::f32) : value,
                                  ScalarKind::u32));
  }
}

}  // namespace

// Inputs

PathId SiteReports::reports_part(uint32_t index) {
  HostPaths& paths = inputs_.paths();
  if (reports_ == 0) {
    const TypeRef buffer = module_.types.buffer(BufferKind::workspace, u32_type());
    const TypeRef both =
        module_.types.structure("Reports", std::to_array<Member>({{"buffer", buffer}, {"run", u32_type()}}));
    reports_ = paths.intern({.op = Op::call, .immediate = module_.declare(Primitive::reports), .type = both}, {});
  }
  return paths.intern({.op = Op::part, .immediate = index, .base = reports_, .type = paths[reports_].type->part(index)},
                      {});
}

bool SiteReports::bind(Shader& shader, ShaderStage stage) {
  if (buffer_) return true;
  if (!inputs_.uniform(shader, reports_part(run_part))) return false;
  buffer_ = inputs_.storage(shader, reports_part(buffer_part),
                            {.type = module_.types.array(atomic_type(ScalarKind::u32), 0),
                             .space = AddressSpace::storage,
                             .stages = stage_bit(stage)});
  GpuVariable& variable = shader.variables[*buffer_];
  inputs_.binding_of(variable).name = variable.name = "reports";
  return true;
}

bool SiteReports::make_room(Shader& shader, ShaderStage stage) {
  const auto taken = std::ranges::count_if(inputs_.bindings(), [&](const Binding& each) {
    return each.kind == BindingKind::storage_buffer && (each.stages & stage_bit(stage)) != 0;
  });
  const bool fits = taken + (site_.compute.gpu_counts ? 1 : 0) < ShaderInputs::max_storage_buffers;
  return stage != ShaderStage::vertex && (buffer_ || (fits && bind(shader, stage)));
}

std::optional<ValueId> SiteReports::uniform(const Cursor& at, PathId path) {
  const std::optional<SiteInputs::Uniform> placed = inputs_.uniform(at.shader, path);
  if (!placed) return std::nullopt;
  at.shader.variables[placed->variable].stages |= stage_bit(at.stage);
  const ValueId block = at.global(placed->variable);
  return at.build.load(
      at.build.emit(Op::part_pointer, at.build.pointer_into(block, placed->wire), {block}, placed->member));
}

// Messages

/// Exports a function that writes a value as host code would, and gives its name.
std::string SiteReports::formatter(TypeRef type, FunctionId append) {
  std::string name = fmt::format("{}#{:08x}", to_string(type), static_cast<uint32_t>(type->hash));
  if (std::ranges::count(module_.exports, name, &Export::name) != 0) return name;
  module_.exports.push_back({name, static_cast<FunctionId>(module_.functions.size())});
  const TypeRef string = simple_type(TypeKind::string);
  Builder build(module_, module_.functions.emplace_back(
                             Function{.name = "format", .result = string, .parameters = {type}, .on_host = true}));
  build.span = site_.span;
  const ValueId value = build.emit(Op::parameter, type);
  const ValueId text = build.primitive(Primitive::text_new, string, {});
  build.statement(Op::call, {text, value}, append);
  build.statement(Op::return_from, {text});
  return name;
}

Result<> SiteReports::describe(const Cursor& at, const GpuTexts::Piece& piece, Message& message,
                               std::vector<ValueId>& values) {
  using Kind = MessagePiece::Kind;
  HostPaths& paths = inputs_.paths();
  std::vector<MessagePiece>& pieces = message.pieces;
  if (piece.string != 0 && paths[piece.string].op == Op::string) {
    if (pieces.empty() || pieces.back().kind != Kind::text) pieces.push_back({Kind::text});
    pieces.back().text += module_.strings[paths[piece.string].immediate];
    return {};
  }
  const TypeRef type = piece.string != 0 ? u32_type() : at.shader.variables[piece.variable].type;
  message.words += type->words;
  if (message.words > ReportRecord::max_value_words) {
    return fail("shader-too-large", "a line from GPU code can have at most {} numbers", ReportRecord::max_value_words);
  }
  if (piece.string == 0) {
    pieces.push_back({Kind::value, formatter(type, piece.append), type->words});
    append_words(at.build, at.build.load(at.global(piece.variable)), values);
    return {};
  }
  const PathId argument = paths.with_argument(0, 0, piece.string);
  const std::optional<ValueId> number =
      uniform(at, paths.intern({Op::call, module_.declare(Primitive::report_string), argument, 0, type}, {}));
  if (!number) return block_full();
  pieces.push_back({Kind::string, {}, type->words});
  values.push_back(*number);
  return {};
}

// The buffer

ValueId SiteReports::word(const Cursor& at, ValueId index) const {
  const ValueId all = at.global(buffer_.value());
  return at.build.emit(Op::element_pointer, at.build.pointer_into(all, atomic_type(ScalarKind::u32)), {all, index}, 1);
}

ValueId SiteReports::change(const Cursor& at, Native how, uint32_t index, ValueId operand) const {
  return at.build.native(how, u32_type(), {word(at, at.number(index)), operand});
}

void SiteReports::record(const Cursor& at, size_t message, ValueId order, std::vector<ValueId> values) {
  Builder& build = at.build;
  const bool is_line = messages_[message].kind == MessageKind::print;
  const uint32_t start = is_line ? ReportBuffer::lines : ReportBuffer::faults;
  const uint32_t end = is_line ? ReportBuffer::words : ReportBuffer::lines;
  values.insert(values.begin(), {at.number(message + 1), uniform(at, reports_part(run_part)).value(), order});
  const auto size = static_cast<uint32_t>(values.size());
  const ValueId offset =
      change(at, Native::atomic_add, is_line ? ReportBuffer::line_words_taken : ReportBuffer::fault_words_taken,
             at.number(size));
  build.when(build.scalar(ScalarOp::less_equal, {offset, at.number(end - start - size)}), [&] {
    for (uint32_t i = 0; i < size; ++i) {
      const ValueId index = build.scalar(ScalarOp::add, {offset, at.number(start + i)});
      build.native(Native::atomic_store, none_type(), {word(at, index), values[i]});
    }
  });
}

/// Of a million invocations that fail, only a few come before all that have failed so far.
void SiteReports::record_if_first(const Cursor& at, size_t message, ValueId order, std::vector<ValueId> values) {
  Builder& build = at.build;
  const uint32_t least =
      messages_[message].kind == MessageKind::assertion ? ReportBuffer::first_assertion : ReportBuffer::longest_loop;
  const ValueId rank = build.scalar(ScalarOp::complement, {order});
  build.when(build.scalar(ScalarOp::less, {change(at, Native::atomic_max, least, rank), rank}),
             [&] { record(at, message, order, std::move(values)); });
}

Result<> SiteReports::write(const Cursor& at, MessageKind kind, PathId string, Span place) {
  if (!bind(at.shader, at.stage)) return block_full();
  Message message{kind, sources_.place(place)};
  std::vector<ValueId> values;
  for (const GpuTexts::Piece& piece : texts_.pieces(string)) LIMN_TRY(describe(at, piece, message, values));
  messages_.push_back(std::move(message));

  // A failed invocation goes on, since others may wait for it at a barrier, but it prints no more.
  if (!invocation_) invocation_ = {at.add_private("order", u32_type()), at.add_private("has_failed", bool_type())};
  Builder& build = at.build;
  const ValueId order = build.load(at.global(invocation_->order));
  const ValueId has_failed = at.global(invocation_->has_failed);
  build.when(build.scalar(ScalarOp::logical_not, {build.load(has_failed)}), [&] {
    if (kind == MessageKind::assertion) {
      build.store(has_failed, build.number(bool_type(), 1));
      return record_if_first(at, messages_.size() - 1, order, std::move(values));
    }
    const ValueId before = change(at, Native::atomic_add, ReportBuffer::lines_printed, at.number(1));
    build.when(build.scalar(ScalarOp::less, {before, at.number(ReportBuffer::max_lines)}),
               [&] { record(at, messages_.size() - 1, order, std::move(values)); });
  });
  return {};
}

void SiteReports::write_loop(const Cursor& at, ValueId turns, Span place, std::string_view text) {
  const auto [known, is_new] = message_of_loop_.try_emplace(place.start, messages_.size());
  if (is_new) messages_.push_back({MessageKind::endless_loop, sources_.place(place)});
  messages_[known->second].pieces = {{MessagePiece::Kind::text, std::string(text)}};
  record_if_first(at, known->second, at.build.scalar(ScalarOp::complement, {turns}), {});
}

ValueId SiteReports::any_loop_given_up(const Cursor& at) {
  const ValueId longest =
      at.build.native(Native::atomic_load, u32_type(), {word(at, at.number(ReportBuffer::longest_loop))});
  return at.build.scalar(ScalarOp::not_equal, {longest, at.number(0)});
}

// The order of invocations

/// Items and pixels count along rows, as the VM takes them, and the invocations of a `dispatch` by workgroup.
ValueId SiteReports::order_of(const Cursor& at, Entry& entry) const {
  Builder& build = at.build;
  const auto input = [&](Port port, TypeRef type) {
    if (std::ranges::count(entry.inputs, port, &Varying::port) == 0) entry.inputs.push_back({port, type});
    return build.input(port, type);
  };
  const auto combine = [&](ValueId major, ValueId size, ValueId minor) {
    return build.scalar(ScalarOp::add, {build.scalar(ScalarOp::multiply, {major, size}), minor});
  };
  const auto flatten = [&](ValueId position, uint32_t axes, FunctionRef<ValueId(uint32_t)> size) {
    ValueId order = build.part(position, --axes);
    while (axes-- > 0) order = combine(order, size(axes), build.part(position, axes));
    return order;
  };
  const auto along_rows = [&](ValueId position, uint32_t axes) {
    return flatten(position, axes, [&](uint32_t) { return at.number(axes == 2 ? 1U << 16U : 1U << 11U); });
  };
  if (at.stage == ShaderStage::fragment) {
    const ValueId position = input(Port::position, vector_type(ScalarKind::f32, 4));
    return along_rows(build.convert(position, ScalarKind::u32), 2);
  }
  if (site_.is_parallel_for()) {
    const TypeRef type = build.function().parameters[0];
    const ValueId item = build.bitcast(build.emit(Op::parameter, type), ScalarKind::u32);
    if (type->count > 1) return along_rows(item, type->count);
    return type == u32_type() ? item : build.scalar(ScalarOp::bit_xor, {item, at.number(1U << 31U)});
  }
  const ValueId groups = input(Port::num_workgroups, vector_type(ScalarKind::u32, 3));
  const ValueId group = flatten(input(Port::workgroup_id, vector_type(ScalarKind::u32, 3)), 3,
                                [&](uint32_t axis) { return build.part(groups, axis); });
  const auto [x, y, z] = entry.workgroup;
  return combine(group, at.number(x * y * z), input(Port::local_invocation_index, u32_type()));
}

std::optional<Reporting> SiteReports::finish(Shader& shader) {
  if (!buffer_) return std::nullopt;
  Entry& entry = shader.entries.back();
  // Watching loops must not make a draw shade what is hidden.
  entry.tests_early = !invocation_ && site_.draw.depth != DepthConvention::none && !site_.draw.writes_depth &&
                      std::ranges::none_of(shader.functions, [](const Function& function) {
                        return std::ranges::count(function.code, Op::discard, &Instruction::op) != 0;
                      });
  if (invocation_) {
    Function& function = shader.functions[entry.function];
    const Function rest{.code = std::exchange(function.code, {}), .operands = std::exchange(function.operands, {})};
    Builder build(module_, function);
    build.span = entry.span;
    const Cursor at{build, shader, entry.stage};
    const ValueId order = order_of(at, entry);
    build.store(at.global(invocation_->order), order);
    transcribe(build, rest, [](Builder&, const Instruction&, Builder::Operands) { return std::optional<ValueId>(); });
  }
  return Reporting{shader.variables[*buffer_].binding, std::move(messages_)};
}

}  // namespace limn::passes
