#include "compiler/glsl/body.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "compiler/glsl/statements.hpp"

namespace limn::glsl {
namespace {

constexpr size_t max_depth = 240;

bool ends_block(spv::Op op) {
  return (op >= spv::OpBranch && op <= spv::OpUnreachable) || op == spv::OpTerminateInvocation;
}

class Body {
 public:
  Body(Lifter& lifter, const Usage::Function& function)
      : lifter_(lifter), spirv_(lifter.spirv), function_(function), code_(lifter) {}

  Text lift() {
    Text text;
    text.origin = spirv_.origin(function_.line);
    lifter_.move_to(text.origin);
    const Instruction* at = function_.code.data();
    for (; at->op == spv::OpFunctionParameter; ++at) parameter(*at, at - function_.code.data());
    result_ = lifter_.types()[spirv_[function_.id].type];
    text.line("fn {}{}({}){} {{", lifter_.text(function_.id),
              generics_.empty() ? "" : fmt::format("<{}>", fmt::join(generics_, ", ")),
              fmt::to_string(fmt::join(parameters_, ", ")), result_.empty() ? "" : " -> " + result_);
    sequence(at->id, 0);
    code_.write(text);
    text.line("}}");
    return text;
  }

 private:
  /// Where `break` and `continue` lead, and the start of the innermost loop.
  struct Targets {
    Id exit = 0;
    Id next_turn = 0;
    Id loop = 0;
  };
  /// The labels that lead to one block of a switch. With none, it is only the default.
  struct Case {
    std::vector<std::string> labels;
    Id falls_into = 0;
    bool is_fallen_into = false;
  };

  void parameter(const Instruction& made, size_t position) {
    Types& types = lifter_.types();
    const std::string name = Statements::local_name(spirv_, made.id);
    const bool is_pointer = spirv_[made.type].op == spv::OpTypePointer;
    const Id type = is_pointer ? spirv_.held_by(made.id).id : made.type;
    const Usage::Variable& use = lifter_.usage.variable(made.id);
    Value value{name};
    std::string spelled = types[type];
    if (types.is_handle(type) && types.textures() == Textures::limn) {
      spelled = generics_.emplace_back(name + "_type");
    } else if (spirv_[type].op == spv::OpTypeSampledImage) {
      value.sampler = name + "_sampler";
      spelled += fmt::format(", {}: {}", value.sampler, types.sampler_for(type));
    } else if (function_.writes_back(position)) {
      value.text = fmt::format("(*{})", name);
      if (function_.modes[position] == 'o') code_.add(fmt::format("*{} = {}();", name, spelled));
      spelled = fmt::format("ptr<function, {}>", spelled);
    } else if (use.writes != 0 || use.indexed) {
      value.text += "_own";
      code_.add(fmt::format("var {} = {};", value.text, name));
    }
    parameters_.push_back(fmt::format("{}: {}", name, spelled));
    lifter_.define(made.id, std::move(value));
  }

  const Instruction& last_of(Id block) const {
    const Instruction* at = &spirv_[block];
    while (!ends_block(at->op)) ++at;
    return *at;
  }
  /// The instruction that says where a block's loop or selection ends, if it starts one.
  static const Instruction* merge_before(const Instruction& last) {
    const Instruction* before = &last - 1;
    return before->op == spv::OpLoopMerge || before->op == spv::OpSelectionMerge ? before : nullptr;
  }

  /// Lifts blocks until `end`, or until control leaves.
  void sequence(Id block, Id end) {
    if (code_.depth() > max_depth)
      return lifter_.fail("too-deep", fmt::format("statements may nest {} deep, counting each 'else if'", max_depth));
    while (block != end && block != 0) {
      if (block == targets_.exit) return code_.add("break;");
      if (block == targets_.next_turn) return code_.add("continue;");
      block = lift_block(block);
    }
  }
  void nested(std::string head, Id block, Id end) {
    code_.open(std::move(head));
    sequence(block, end);
    close();
  }
  void close() {
    code_.close();
    code_.add("}");
  }

  /// Gives the block that follows it, or zero.
  Id lift_block(Id block) {
    const Instruction& last = last_of(block);
    const Instruction* merge = merge_before(last);
    for (const Instruction* at = &spirv_[block] + 1; at != (merge != nullptr ? merge : &last); ++at) {
      if (at->line != 0 && at->op != spv::OpVariable) lifter_.move_to(spirv_.origin(at->line));
      code_.lift(*at);
    }
    if (last.line != 0) lifter_.move_to(spirv_.origin(last.line));
    if (merge != nullptr && merge->op == spv::OpLoopMerge) return loop(block, *merge, last.operands[0]);
    switch (last.op) {
      case spv::OpBranch: feed_phis(block, last.operands[0]); return last.operands[0];
      case spv::OpBranchConditional:
        return merge != nullptr ? selection(block, last, merge->operands[0]) : loop_test(last);
      case spv::OpSwitch: return cases(last, merge->operands[0]);
      case spv::OpReturnValue: code_.add(fmt::format("return {};", lifter_.text(last.operands[0]))); return 0;
      case spv::OpKill:
      case spv::OpTerminateInvocation: code_.add("discard;"); [[fallthrough]];
      default: code_.add(result_.empty() ? "return;" : fmt::format("return {}();", result_)); return 0;
    }
  }

  void feed_phis(Id from, Id to) {
    for (const Instruction* phi = &spirv_[to] + 1; phi->op == spv::OpPhi; ++phi) {
      for (size_t i = 0; i < phi->operands.size(); i += 2) {
        if (phi->operands[i + 1] == from) code_.assign(phi->id, lifter_.text(phi->operands[i]));
      }
    }
  }

  /// Follows a run of statements, past those nested in it, to the first block that `stops`. Zero if it returns first.
  template <class Stops>
  Id follow(Id block, Stops stops) const {
    while (!stops(block) && block != targets_.exit && block != targets_.next_turn) {
      const Instruction& last = last_of(block);
      const Instruction* merge = merge_before(last);
      if (merge == nullptr && last.op != spv::OpBranch) return 0;
      block = (merge != nullptr ? merge : &last)->operands[0];
    }
    return block;
  }

  Id selection(Id block, const Instruction& branch, Id end) {
    feed_phis(block, end);
    const Id otherwise = branch.operands[2];
    nested("if " + lifter_.text(branch.operands[0]), branch.operands[1], end);
    if (otherwise == end) return end;
    // After a branch that leaves, the other needs no block, and so a long `else if` does not nest.
    if (follow(branch.operands[1], [&](Id each) { return each == end; }) != end) return otherwise;
    nested("else", otherwise, end);
    return end;
  }

  Id loop(Id header, const Instruction& merge, Id first) {
    const Targets outer = std::exchange(targets_, {merge.operands[0], merge.operands[1], header});
    code_.open("loop");
    sequence(first, targets_.next_turn);
    code_.close();
    targets_.next_turn = 0;
    nested("continuing", merge.operands[1], header);
    code_.add("}");
    targets_ = outer;
    return merge.operands[0];
  }

  /// The condition of a `for` or a `while`, or that of a `do`, which leads back to the start.
  Id loop_test(const Instruction& branch) {
    const std::string& holds = lifter_.text(branch.operands[0]);
    code_.add(fmt::format(fmt::runtime(branch.operands[1] == targets_.loop ? "break if !{};" : "if !{} {{ break; }}"),
                          holds));
    return branch.operands[1];
  }

  Id cases(const Instruction& branch, Id end) {
    const std::string selector = lifter_.text(branch.operands[0]);
    const bool is_signed = lifter_.types()[spirv_[branch.operands[0]].type] == "i32";
    std::map<Id, Case> blocks;
    blocks[branch.operands[1]].labels.emplace_back("default");
    for (size_t i = 2; i < branch.operands.size(); i += 2) {
      const uint32_t label = branch.operands[i];
      blocks[branch.operands[i + 1]].labels.push_back(is_signed ? std::to_string(static_cast<int32_t>(label))
                                                                : std::to_string(label));
    }
    const Id outer = std::exchange(targets_.exit, end);
    for (auto& [start, each] : blocks) {
      const Id reached =
          start == end ? 0
                       : follow(start, [&, own = start](Id block) { return block != own && blocks.contains(block); });
      if (reached == end || !blocks.contains(reached)) continue;
      each.falls_into = reached;
      blocks[reached].is_fallen_into = true;
    }
    code_.open("switch " + selector);
    for (const auto& [start, each] : blocks) {
      if (!each.is_fallen_into) chain(blocks, start, selector, end);
    }
    close();
    targets_.exit = outer;
    return end;
  }

  /// Limn's cases do not fall through, so those that do become one, which first finds where to start.
  void chain(const std::map<Id, Case>& blocks, Id first, std::string_view selector, Id end) {
    std::vector<Id> links;
    std::vector<std::string> labels;
    for (Id at = first; at != 0; at = blocks.at(at).falls_into) {
      links.push_back(at);
      labels.push_back(fmt::format("{}", fmt::join(blocks.at(at).labels, ", ")));
    }
    code_.open(fmt::format("case {}", fmt::join(labels, ", ")));
    if (links.size() > 1) {
      code_.add(fmt::format("var _{}_start = 0; switch {} {{", first, selector));
      for (size_t i = 0; i < links.size(); ++i)
        code_.add(fmt::format("case {} {{ _{}_start = {}; }}", labels[i], first, i));
      const bool has_default =
          std::ranges::any_of(labels, [](const std::string& each) { return each.starts_with("default"); });
      code_.add(has_default ? "}" : "default {} }");
    }
    for (size_t i = 0; i + 1 < links.size(); ++i)
      nested(fmt::format("if _{}_start <= {}", first, i), links[i], links[i + 1]);
    sequence(links.back(), end);
    close();
  }

  Lifter& lifter_;
  const Spirv& spirv_;
  const Usage::Function& function_;
  Statements code_;
  std::vector<std::string> generics_;
  std::vector<std::string> parameters_;
  std::string result_;
  Targets targets_;
};

}  // namespace

Text lift_body(Lifter& lifter, const Usage::Function& function) { return Body(lifter, function).lift(); }

}  // namespace limn::glsl
