#include "compiler/back/glsl_function.hpp"

#include <algorithm>

#include "compiler/back/glsl_helpers.hpp"
#include "compiler/back/text_function.hpp"
#include "compiler/ir/images.hpp"

namespace limn::back {
namespace {

using namespace ir;
using ir::Instruction;

class GlslFunction final : public TextFunction {
 public:
  GlslFunction(GlslModule& text, const Function& function) : TextFunction(text, function), glsl_(text) {}

 private:
  // Expressions

  void operation(const Instruction& instruction, Level limit) override {
    const Operands in = function_.operands_of(instruction);
    const auto native = static_cast<Native>(instruction.immediate);
    switch (instruction.op) {
      case Op::input: return put(glsl_.input(static_cast<Port>(instruction.immediate)));
      case Op::select: return select(instruction.type, in, limit);
      case Op::scalar: return scalar(instruction, limit);
      case Op::bitcast: {
        const ScalarKind from = at(in[0]).type->scalar;
        const ScalarKind to = instruction.type->scalar;
        if (is_float(from) == is_float(to)) break;
        if (is_float(from)) return put(to == ScalarKind::i32 ? "floatBitsToInt" : "floatBitsToUint", Arguments{in});
        return put(from == ScalarKind::i32 ? "intBitsToFloat" : "uintBitsToFloat", Arguments{in});
      }
      case Op::native:
        if (is_on_image(native)) return image_call(native, instruction.type, in);
        if (is_between(native, Native::matrix_times_scalar, Native::matrix_times_matrix)) break;
        if (at(in[0]).type == bool_type()) return put(Term{in[0], limit});
        return put(glsl_function(glsl_, native), Arguments{in});
      default: break;
    }
    TextFunction::operation(instruction, limit);
  }

  void select(TypeRef type, Operands in, Level limit) {
    const std::optional<ValueId> condition = type->is(TypeKind::vector) ? splatted(in[2]) : in[2];
    if (!condition) return put(glsl_select(glsl_, type), Arguments{in});
    const Group group(*this, Level::loose, limit);
    put(Term{*condition, Level::comparison}, " ? ", Term{in[1], Level::sum}, " : ", Term{in[0], Level::sum});
  }

  void scalar(const Instruction& instruction, Level limit) {
    using enum ScalarOp;
    static constexpr std::array by_component{"equal",       "notEqual",         "lessThan", "lessThanEqual",
                                             "greaterThan", "greaterThanEqual", "not"};
    const Operands in = function_.operands_of(instruction);
    const auto op = static_cast<ScalarOp>(instruction.immediate);
    const TypeRef type = at(in[0]).type;
    const bool is_vector = type->is(TypeKind::vector);
    if (is_vector && op >= equal && op <= logical_not) {
      return put(by_component[instruction.immediate - static_cast<uint32_t>(equal)], Arguments{in});
    }
    if (is_vector && type->scalar == ScalarKind::boolean) {
      const TypeRef bits = vector_type(ScalarKind::u32, type->count);
      return put(type, '(', bits, Arguments{in.first(1)}, ' ', info(op).spelling, ' ', bits, Arguments{in.last(1)},
                 ')');
    }
    if (op == abs && type->scalar == ScalarKind::u32) return put(Term{in[0], limit});
    if (op == fma) {
      const Group group(*this, Level::sum, limit);
      return put(Term{in[0], Level::product}, " * ", Term{in[1], Level::unary}, " + ", Term{in[2], Level::product});
    }
    op >= abs ? put(glsl_function(glsl_, op, type), Arguments{in}) : TextFunction::operation(instruction, limit);
  }

  // Textures

  /// The arguments of a texture function, by what they are for.
  struct ImageCall {
    Native which;
    TypeRef image;
    Operands operands;
    ImageSignature signature;

    std::optional<ValueId> operator[](Role role) const {
      const std::optional<uint32_t> index = signature.find(role, operands.size());
      return index ? std::optional(operands[*index]) : std::nullopt;
    }
  };

  void image_call(Native which, TypeRef result, Operands in) {
    const ImageCall call{which, at(in[0]).type, in, signature_of(which, at(in[0]).type)};
    const auto variable = [&](ValueId handle) { return &text_.shader().variables[at(handle).immediate]; };
    const std::optional<ValueId> sampler = call[Role::sampler];
    const std::string name = glsl_.combined_sampler(*variable(in[0]), sampler ? variable(*sampler) : nullptr);
    if (which < Native::texture_load) {
      put(result, "(textureSize(", name, ", ");
      call[Role::level] ? converted(*call[Role::level], ScalarKind::i32) : put('0');
      return put(which == Native::texture_num_layers ? ").z)" : "))");
    }
    which == Native::texture_load ? fetch(call, name) : sample(call, name);
    if (result->count == 1 && !compares(which)) put(".x");
  }

  void converted(ValueId value, ScalarKind to) {
    const TypeRef type = at(value).type;
    type->scalar == to ? put(Term{value}) : put(vector_type(to, type->count), '(', Term{value}, ')');
  }

  /// With the layer and the reference that GLSL wants in the same vector.
  void coordinates(const ImageCall& call, ScalarKind kind) {
    std::vector<ValueId> parts;
    for (const Role role : {Role::coordinates, Role::layer, Role::reference}) {
      if (call[role]) parts.push_back(*call[role]);
    }
    if (parts.size() == 1) return converted(parts[0], kind);
    put(vector_type(kind, at(parts[0]).type->count + parts.size() - 1), Arguments{parts});
  }

  void fetch(const ImageCall& call, const std::string& name) {
    put("texelFetch(", name, ", ");
    coordinates(call, ScalarKind::i32);
    put(", ");
    call[Role::level] ? converted(*call[Role::level], ScalarKind::i32) : put('0');
    put(')');
  }

  void sample(const ImageCall& call, const std::string& name) {
    // Only a plain 2D shadow sampler has `textureLod`. For the others, gradients of zero choose the first level.
    const TextureDimension dimension = call.image->image.dimension;
    const bool first_level = call.which == Native::texture_sample_compare_level;
    const bool by_level = call[Role::level] || (first_level && dimension == TextureDimension::d2);
    const bool by_gradients = call[Role::ddx] || (first_level && !by_level);
    put("texture", by_level ? "Lod" : by_gradients ? "Grad" : "", call[Role::offset] ? "Offset(" : "(", name, ", ");
    coordinates(call, ScalarKind::f32);
    if (first_level) {
      const TypeRef gradient = vector_type(ScalarKind::f32, coordinate_width(dimension));
      by_level ? put(", 0.0") : put(", ", gradient, "(0.0), ", gradient, "(0.0)");
    }
    for (const Role role : {Role::level, Role::ddx, Role::ddy, Role::offset, Role::bias}) {
      if (!call[role]) continue;
      put(", ");
      converted(*call[role], role == Role::offset ? ScalarKind::i32 : ScalarKind::f32);
    }
    put(')');
  }

  // Statements

  void declare(ValueId id) override {
    put(at(id).op == Op::variable ? at(id).type->element : at(id).type, ' ', Local{id});
  }

  void simple_statement(ValueId id) override {
    switch (at(id).op) {
      case Op::discard: return put(glsl_.discard());
      case Op::output: return put(glsl_.output(static_cast<Port>(at(id).immediate)), " = ", Term{operands_of(id)[0]});
      default: TextFunction::simple_statement(id);
    }
  }

  void case_labels(Operands selectors, bool is_default) override {
    std::string_view gap;
    for (const ValueId each : selectors) put(std::exchange(gap, " "), "case ", Term{each}, ':');
    if (is_default) put(gap, "default:");
  }

  bool cases_fall_through() const override { return true; }
  std::string_view endless_loop() const override { return "while (true)"; }

  bool is_continued(const Loop& loop) const {
    for (ValueId id = loop.start + 1; id < loop.continuing; ++id) {
      if (at(id).op == Op::continue_loop) return true;
      if (at(id).op == Op::loop_block) id = schedule_.next_marker(schedule_.next_marker(id));
    }
    return false;
  }

  void continuing(const Loop& loop) {
    statements(loop.continuing + 1, loop.end);
    if (loop.break_if) line("if (", Term{*loop.break_if}, ") break;");
  }

  /// `continue` goes to the top. So if there is one, the `continuing` block comes first, and skips the first round.
  void general_loop(const Loop& loop) override {
    if (!is_continued(loop)) {
      start(endless_loop());
      open();
      statements(loop.start + 1, loop.continuing);
      continuing(loop);
      return close();
    }
    for (ValueId id = loop.start + 1; id < loop.continuing; ++id) {
      if (schedule_.form(id) != Form::statement || schedule_.last_use(id) < loop.continuing) continue;
      start();
      declare(id);
      put(";\n");
    }
    start("for (bool ", Local{loop.start}, " = false; ; ", Local{loop.start}, " = true)");
    open();
    start("if (", Local{loop.start}, ')');
    open();
    continuing(loop);
    close();
    statements(loop.start + 1, loop.continuing);
    close();
  }

  GlslModule& glsl_;
};

}  // namespace

std::string write_glsl_body(GlslModule& text, const Function& function) { return GlslFunction(text, function).body(); }

}  // namespace limn::back
