#pragma once

#include <optional>
#include <span>

#include "compiler/back/js/lanes.hpp"
#include "compiler/back/js/listing.hpp"
#include "compiler/back/js/unit.hpp"

namespace limn::back::js {

/// Turns one function of the IR into a listing, and prints that.
///
/// A small argument is passed lane by lane. A large one, or a pointer, is an array and a start. A result of one lane is
/// returned, one of several goes through `results`, and a large one into an array that the caller passes first.
class FunctionWriter {
 public:
  FunctionWriter(Unit& unit, ir::FunctionId id);

  std::string write() &&;

 private:
  using Terms = std::vector<Term>;
  using Operands = std::span<const ir::ValueId>;

  /// Lanes in an array. They begin at the sum of the last three.
  struct Location {
    Term array;
    std::optional<Term> start;
    std::string members;  ///< Such as ` + Dot.speed`.
    uint32_t fixed = 0;
  };
  /// A value, which does not change while it is needed, or what a pointer leads to.
  struct Held {
    Terms lanes;  ///< Of a pointer: the variables.
    std::optional<Location> location;
  };
  struct Block {
    ir::ValueId opener;
    std::string label;  ///< Of a loop's body, if a `continue` must leave that by its name.
    bool is_counted = false;
  };

  // function.cpp: control flow.
  void declare_parameters();
  void write_instruction(const ir::Instruction& instruction, Operands operands);
  bool open_counted_loop();
  void open_loop();
  void end_body();
  void open_case(const ir::Instruction& instruction, Operands labels);
  void end_case();
  void close_block(Operands condition);
  void write_continue();
  void write_return(Operands result);
  void mark(Role role, std::string pattern, Terms operands = {});
  /// For a marker that opens or divides a block, the next marker of the same construct.
  ir::ValueId next_marker(ir::ValueId id) const;

  // function_values.cpp: values and memory.
  Held write_value(const ir::Instruction& instruction, Operands operands);
  Held write_constant(ir::Constant constant);
  Held write_zero(ir::TypeRef type);
  Held write_variable(ir::TypeRef type, Operands first);
  Held write_load(const Held& pointer, ir::TypeRef type);
  Held write_element(const ir::Instruction& access, Operands operands);
  Held write_construct(ir::TypeRef type, Operands parts);
  Held write_bitcast(ir::ValueId value, ir::TypeRef to);
  Held write_heap(const ir::Instruction& instruction, Operands operands);
  Held each_lane(const std::string& pattern, Operands operands);
  Held part_of(const Held& whole, ir::TypeRef type, uint32_t index);
  Held contents(const Held& held, ir::TypeRef type);
  bool is_stable(ir::ValueId load) const;
  Location advanced(Location from, Term index, uint32_t stride);
  Location in_array(const Held& value, ir::TypeRef type);
  Location scratch(ir::TypeRef type);
  Term start_of(const Location& location);
  void store(const Held& to, ir::TypeRef type, const Held& value);

  // function_calls.cpp: calls, primitives and sites.
  Held write_call(const ir::Instruction& call, Operands arguments);
  Held write_primitive(Primitive primitive, ir::TypeRef result, Operands arguments);
  Held write_text(Primitive primitive, Operands arguments);
  void write_site(uint32_t blueprint, Operands arguments);
  Held finish_call(Line line, ir::TypeRef result);
  void put_words(Operands values);
  Held take_words(ir::TypeRef type);
  void note_place();
  /// A call of one of the runtime's checks, which is told the place if that is the author's.
  Term check(std::string_view name, Terms operands, Cell writes = cell::none);
  static std::string call_pattern(std::string_view callee, size_t arguments);
  static std::string result_slot(LaneKind kind, size_t index);

  const ir::Instruction& current() const { return function_.code[now_]; }
  ir::TypeRef type_of(ir::ValueId value) const { return function_.code[value].type; }
  Operands operands_of(ir::ValueId id) const { return function_.operands_of(function_.code[id]); }
  Term lane(ir::ValueId scalar) const { return values_[scalar].lanes[0]; }
  Term number(int64_t value) { return listing_.word(std::to_string(value)); }
  Term value(std::string pattern, Terms operands, Cell reads = cell::none) {
    return listing_.add({Role::value, std::move(pattern), std::move(operands), reads});
  }
  void statement(std::string pattern, Terms operands = {}, Cell writes = cell::none, bool joins = false) {
    listing_.add({Role::statement, std::move(pattern), std::move(operands), cell::none, writes, {}, joins});
  }

  Unit& unit_;
  ir::FunctionId id_;
  const Reached& reached_;
  const ir::Function& function_;
  Listing listing_;
  Terms parameters_;
  std::vector<Held> arguments_;
  Held result_;  ///< If that is large.
  std::vector<Held> values_;
  std::vector<Block> blocks_;
  std::optional<Term> place_;  ///< What `place` is known to hold.
  ir::ValueId now_ = 0;
};

}  // namespace limn::back::js
