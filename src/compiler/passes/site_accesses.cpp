#include "compiler/passes/site_accesses.hpp"

#include <algorithm>

#include "base/fail.hpp"

namespace limn::passes {
namespace {

using namespace ir;
using ir::Instruction;

bool updates(Native what) { return what == Native::buffer_update || what == Native::site_update; }
bool stores(Native what) { return updates(what) || what == Native::buffer_write || what == Native::site_store; }
bool changes(Native what) { return stores(what) || is_atomic(what) || what == Native::append_push; }

}  // namespace

Result<> SiteAccesses::check(const Resource& resource, Native what, bool own, ShaderStage stage) const {
  const auto name = [&] { return paths_->name(resource.path); };
  if (changes(what) && stage != ShaderStage::compute) {
    return fail("wrong-stage", "a {} stage can only read '{}'; write it in a 'parallel for'", name_of(stage), name());
  }
  if (updates(what) && resource.type->is(BufferKind::atomics)) {
    return fail("racing-update",
                "this reads and then writes, and another invocation can come between; use '{}.add(i, v)' or the like",
                name());
  }
  if (updates(what) && !own && !resource.type->is(BufferKind::workspace)) {
    return fail("racing-update",
                "this changes an element of '{}' that may be another invocation's, so changes could be lost; "
                "add into 'atomics', index it with the loop's variable, or make it a 'workspace'",
                name());
  }
  const bool pushes = what == Native::append_push;
  if (pushes ? resource.reads() || resource.writes_own || resource.writes_others : resource.pushes) {
    return fail("reads-and-pushes", "this kernel both pushes onto '{}' and uses what it holds; push onto a second list",
                name());
  }
  return {};
}

Result<uint32_t> SiteAccesses::add(PathId path, Native what, bool own, ShaderStage stage) {
  const auto index = static_cast<uint32_t>(std::ranges::find(resources_, path, &Resource::path) - resources_.begin());
  if (index == std::numeric_limits<Set>::digits)
    return fail("too-many-buffers", "this site uses too many resources; split it");
  if (index == resources_.size()) resources_.push_back({path, (*paths_)[path].type});
  Resource& resource = resources_[index];
  LIMN_TRY(check(resource, what, own, stage));
  resource.stages |= stage_bit(stage);
  resource.compares |=
      what == Native::atomic_min || what == Native::atomic_max || what == Native::atomic_compare_exchange;
  (what == Native::append_push ? resource.pushes
   : is_atomic(what)           ? resource.atomic
   : stores(what)              ? (own ? resource.writes_own : resource.writes_others)
                               : (own ? resource.reads_own : resource.reads_others)) = true;
  accesses_.push_back({index, what, own});
  return static_cast<uint32_t>(accesses_.size() - 1);
}

/// What is written anywhere in a loop counts as written all through it.
void SiteAccesses::find_order(const Shader& shader) {
  std::vector<Set> written_by(shader.functions.size());
  const auto writes = [&](const Instruction& each) -> Set {
    if (each.op == Op::call) return written_by[each.immediate];
    return each.op == Op::access && changes(accesses_[each.immediate].what)
               ? Set{1} << accesses_[each.immediate].resource
               : 0;
  };
  for (size_t id = 0; id < written_by.size(); ++id) {
    for (const Instruction& each : shader.functions[id].code) written_by[id] |= writes(each);
  }

  std::vector<Set> at_call(shader.functions.size());
  for (size_t id = at_call.size(); id-- > 0;) {
    const std::vector<Instruction>& code = shader.functions[id].code;
    Set written = at_call[id];
    for (size_t at = 0, ahead = 0; at < code.size(); ++at) {
      const Instruction& each = code[at];
      if (each.op == Op::call) at_call[each.immediate] |= written;
      if (each.op == Op::access) accesses_[each.immediate].written_before = written;
      written |= writes(each);
      if (each.op != Op::loop_block || at < ahead) continue;
      ahead = at + 1;
      for (uint32_t depth = 1; depth > 0; ++ahead) {
        const Op op = code[ahead].op;
        depth += (op == Op::if_block || op == Op::loop_block || op == Op::switch_block) - (op == Op::end);
        written |= writes(code[ahead]);
      }
    }
  }

  for (const Access& access : accesses_) {
    for (size_t i = 0; i < resources_.size() && !changes(access.what); ++i) {
      if ((access.written_before >> i & 1U) != 0) resources_[i].read_after |= Set{1} << access.resource;
    }
  }
}

}  // namespace limn::passes
