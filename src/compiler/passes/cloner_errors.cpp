#include "compiler/passes/cloner.hpp"
#include "compiler/passes/stage_rules.hpp"

namespace limn::passes {

using namespace ir;

namespace {

constexpr uint32_t max_call_notes = 4;

}  // namespace

const Cloner& Cloner::blamed() const {
  const Cloner* each = this;
  while (each->caller_ != nullptr && !each->in_user_code()) each = each->caller_;
  return *each;
}

Cloner::Value Cloner::report(std::string_view id, std::string message) const {
  Diagnostics& diagnostics = context_.diagnostics;
  const Cloner& place = blamed();
  diagnostics.add(place.in_user_code() ? place.build_.span : context_.entry->span, id, std::move(message));
  uint32_t notes = 0;
  for (const Cloner* each = &place; each->caller_ != nullptr && notes < max_call_notes; each = each->caller_, ++notes) {
    if (!each->caller_->in_user_code()) continue;
    diagnostics.note(each->caller_->build_.span, fmt::format("'{}' is called here", each->source_.name));
  }
  if (place.caller_ != nullptr && context_.site != nullptr) {
    diagnostics.note(context_.entry->span, "this site runs it on the GPU");
  }
  return {};
}

/// Names the library function that the user called, if the fault lies inside one.
Cloner::Value Cloner::fail_host_only(std::string_view what) const {
  const Cloner& place = blamed();
  const Cloner* called = this;
  while (called != &place && called->caller_ != &place) called = called->caller_;
  const std::string subject = called == &place ? std::string(what) : fmt::format("'{}'", called->source_.name);
  return fail("host-only", "{} works only on the CPU{}", subject,
              context_.site != nullptr ? "; do this before the site" : "");
}

Cloner::Value Cloner::fail_to_hold(TypeRef type) const {
  if (type->is(TypeKind::string) && context_.reports != nullptr) {
    return fail("chosen-on-gpu", "GPU code cannot choose a string or keep one in a 'var'; print in each branch");
  }
  if (type->is_reference() && !type->is(TypeKind::string)) {
    return fail("chosen-on-gpu", "GPU code cannot choose a '{}' or keep one in a 'var'; choose it before the site",
                to_string(type));
  }
  return fail("host-only", "a '{}' exists only on the CPU; make it before the site, and use its parts here",
              to_string(type));
}

Cloner::Value Cloner::fail_to_assign(const Value& pointer) const {
  const std::string name = pointer.path != 0 ? fmt::format("'{}'", paths_.name(pointer.path)) : "this value";
  return fail("assigns-capture",
              "{} is captured from the CPU, so GPU code cannot change it; copy it to a 'var' inside the site", name);
}

Cloner::Value Cloner::fail_size(TypeRef type) const {
  return fail("shader-too-large", "a '{}' is too large for GPU code, where a value has at most {} numbers",
              to_string(type), max_value_words);
}

Cloner::Value Cloner::fail_in_stage(std::string_view what, StageMask allowed) const {
  return report("wrong-stage", explain_wrong_stage(what, allowed, stage()));
}

Cloner::Value Cloner::fail_to_bind(std::string_view id, std::string_view what) const {
  return fail(id, "with '{}' this stage uses more than {} {}; split the work between sites",
              paths_.name(operand(0).path), ShaderInputs::max_bindings_of_a_kind, what);
}

}  // namespace limn::passes
