#define SPV_ENABLE_UTILITY_CODE
#include "compiler/glsl/spirv.hpp"

#include <algorithm>
#include <bit>

#include "compiler/diagnostics.hpp"
#include "compiler/glsl/adapt.hpp"

namespace limn::glsl {
namespace {

constexpr size_t header_words = 5;
constexpr size_t bound_word = 3;
constexpr uint32_t first_vulkan_version = 450;

/// Browsers let a shader declare the names of some built-in functions. glslang does that only for desktop GLSL.
bool redeclares_a_name(const library::Error& error) {
  return error.message == "redefinition" || error.message.starts_with("function name is redeclaration");
}
std::string for_desktops(std::string_view text) {
  return "#version 330\n#extension GL_ARB_shading_language_packing : enable\n#line 2" +
         std::string(text.substr(text.find('\n')));
}

std::optional<Spirv> compile_by_rules(const Unit& unit, bool vulkan, Wanted wanted, Context& context) {
  std::optional<Tokens> tokens = preprocess(unit, vulkan, context);
  if (!tokens) return std::nullopt;
  adapt(*tokens);
  if (wanted == Wanted::every_function) drop_bare_prototypes(*tokens);
  Result<Marked> marked = mark(*tokens);
  if (!marked) {
    context.diagnostics.push_back(std::move(marked.error()));
    return std::nullopt;
  }
  std::vector<library::Error> errors;
  const auto attempt = [&](std::string_view text) {
    errors.clear();
    return library::compile({text, unit.stage, vulkan}, wanted == Wanted::every_function, errors);
  };
  std::optional<std::vector<uint32_t>> words = attempt(marked->text);
  if (!errors.empty() && redeclares_a_name(errors[0]) && version_of(unit).number == 300)
    words = attempt(for_desktops(marked->text));
  if (words && (marked->has_main || wanted == Wanted::every_function))
    return Spirv(std::move(*words), std::move(*marked), vulkan);

  if (errors.empty()) errors.push_back({.message = words ? "there is no 'void main()'" : "glslang refuses this"});
  // After its first error in a line, the others mostly follow from that one.
  errors.erase(std::ranges::unique(errors, {}, &library::Error::line).begin(), errors.end());
  errors.resize(std::min(errors.size(), Diagnostics::max_errors));
  for (const library::Error& each : errors)
    context.diagnostics.push_back(
        to_diagnostic(each, marked->lines[std::min<size_t>(each.line, marked->lines.size() - 1)]));
  return std::nullopt;
}

}  // namespace

Spirv::Spirv(std::vector<uint32_t> words, Marked source, bool for_vulkan)
    : words_(std::move(words)),
      source_(std::move(source)),
      instructions_(1),
      facts_(words_[bound_word]),
      for_vulkan_(for_vulkan) {
  uint32_t line = 0;
  for (size_t at = header_words; at < words_.size(); at += words_[at] >> spv::WordCountShift) {
    Instruction made{.op = static_cast<spv::Op>(words_[at] & spv::OpCodeMask), .line = line};
    bool has_id = false;
    bool has_type = false;
    spv::HasResultAndType(made.op, &has_id, &has_type);
    size_t next = at + 1;
    if (has_type) made.type = words_[next++];
    if (has_id) made.id = words_[next++];
    made.operands = std::span(words_).subspan(next, at + (words_[at] >> spv::WordCountShift) - next);
    if (made.op == spv::OpExtInst &&
        reinterpret_cast<const char*>((*this)[made.operands[0]].operands.data()) != std::string_view("GLSL.std.450"))
      made.op = extension_call;
    const auto index = static_cast<uint32_t>(instructions_.size());
    switch (made.op) {
      case spv::OpLine: line = made.operands[1]; continue;
      case spv::OpEntryPoint: main_ = made.operands[1]; break;
      case spv::OpName:
      case spv::OpMemberName:
      case spv::OpDecorate:
      case spv::OpMemberDecorate: facts_[made.operands[0]].notes.push_back(index); break;
      default:
        if (has_id) facts_[made.id].instruction = index;
    }
    instructions_.push_back(made);
  }
}

Id Spirv::part(Id type, uint32_t index) const {
  const Instruction& composite = (*this)[type];
  return composite.operands[composite.op == spv::OpTypeStruct ? index : 0];
}

const Table* Spirv::table(const Instruction& array) const {
  const Instruction* first = &(*this)[array.operands[0]];
  const size_t width = first->op == spv::OpConstantComposite ? first->operands.size() : 1;
  if (width > 1) first = &(*this)[first->operands[0]];
  for (uint32_t i = 0; i < source_.tables.size() && first->op == spv::OpConstant; ++i) {
    const uint32_t mark = first_table_mark + i;
    const bool is_float = (*this)[first->type].op == spv::OpTypeFloat;
    if (first->operands[0] == (is_float ? std::bit_cast<uint32_t>(static_cast<float>(mark)) : mark) &&
        source_.tables[i].size() == array.operands.size() * width) {
      return &source_.tables[i];
    }
  }
  return nullptr;
}

std::string_view Spirv::name(Id id, uint32_t member) const {
  for (const uint32_t index : facts_[id].notes) {
    const Instruction& note = instructions_[index];
    if (member == whole ? note.op == spv::OpName : note.op == spv::OpMemberName && note.operands[1] == member) {
      // That of a function goes on with the types of its parameters.
      std::string_view text = reinterpret_cast<const char*>(&note.operands[member == whole ? 1 : 2]);
      if (text.starts_with(reserved_mark)) text.remove_prefix(reserved_mark.size());
      return text.substr(0, text.find('('));
    }
  }
  return {};
}

std::optional<uint32_t> Spirv::decoration(Id id, spv::Decoration which, uint32_t member) const {
  for (const uint32_t index : facts_[id].notes) {
    const Instruction& note = instructions_[index];
    if (member == whole ? note.op != spv::OpDecorate : note.op != spv::OpMemberDecorate || note.operands[1] != member)
      continue;
    const std::span<const uint32_t> rest = note.operands.subspan(member == whole ? 1 : 2);
    if (rest[0] == which) return rest.size() > 1 ? rest[1] : 0;
  }
  return std::nullopt;
}

std::string_view Spirv::declared_name(Id variable) const {
  return name(variable).empty() ? name(held_by(variable).id) : name(variable);
}

size_t Spirv::position_of(Id variable) const {
  return std::ranges::find(source_.globals, declared_name(variable), &Marked::Name::text) - source_.globals.begin();
}

const Origin& Spirv::origin_of(Id variable) const {
  const size_t position = position_of(variable);
  if (position < source_.globals.size()) return source_.globals[position].origin;
  const auto first_use = std::ranges::find_if(instructions_, [&](const Instruction& each) {
    return (each.op == spv::OpLoad || each.op == spv::OpStore || each.op == spv::OpAccessChain) &&
           each.operands[0] == variable;
  });
  return origin(first_use != instructions_.end() ? first_use->line : 0);
}

/// A version from 4.50 on may be meant for Vulkan or for OpenGL. If it is good for neither, the nearer one is reported.
std::optional<Spirv> compile(const Unit& unit, Wanted wanted, Context& context) {
  if (version_of(unit).number < first_vulkan_version) return compile_by_rules(unit, false, wanted, context);
  Context vulkan{context.read, context.flags};
  Context opengl{context.read, context.flags};
  if (std::optional<Spirv> result = compile_by_rules(unit, true, wanted, vulkan)) return result;
  if (std::optional<Spirv> result = compile_by_rules(unit, false, wanted, opengl)) return result;
  std::ranges::move((opengl.diagnostics.size() < vulkan.diagnostics.size() ? opengl : vulkan).diagnostics,
                    std::back_inserter(context.diagnostics));
  return std::nullopt;
}

}  // namespace limn::glsl
