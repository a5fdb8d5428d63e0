#include "graph/compiler.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "rhi/types.hpp"

namespace limn::graph {
namespace {

template <class T>
bool same_bytes(const std::vector<T>& a, const std::vector<T>& b) {
  static_assert(std::has_unique_object_representations_v<T>);
  return a.size() == b.size() && (a.empty() || std::memcmp(a.data(), b.data(), a.size() * sizeof(T)) == 0);
}

/// Two usages need no leave of their own.
rhi::Usage with_implied(rhi::Usage allowed) {
  if (has_any(allowed, rhi::Usage::storage)) allowed |= rhi::Usage::storage_read;
  if (has_any(allowed, rhi::Usage::attachment)) allowed |= rhi::Usage::depth_read;
  return allowed;
}

/// What a transient must be created with to allow `used`.
rhi::Usage creation_usage(rhi::Usage used) {
  constexpr auto rest = static_cast<rhi::Usage>(~static_cast<uint16_t>(rhi::Usage::depth_read));
  return has_any(used, rhi::Usage::depth_read) ? (used & rest) | rhi::Usage::attachment : used;
}

std::string_view name_of_use(rhi::Usage usage) {
  constexpr std::array<std::string_view, 11> names{"copy_source", "copy_target", "storage",    "storage_read",
                                                   "sampled",     "attachment",  "depth_read", "vertex",
                                                   "index",       "uniform",     "indirect"};
  return names[std::countr_zero(static_cast<uint16_t>(usage))];
}

}  // namespace

bool Outline::operator==(const Outline& other) const {
  return same_bytes(passes, other.passes) && same_bytes(accesses, other.accesses) &&
         same_bytes(resources, other.resources) && same_bytes(dependencies, other.dependencies);
}

/// One run of the compiler.
class Stages {
 public:
  Stages(const Frame& frame, Compiler::Notes& notes, Schedule& schedule)
      : frame_(frame), outline_(frame.outline), notes_(notes), schedule_(schedule) {}

  Result<> run() {
    LIMN_TRY(link_versions());
    LIMN_TRY(check_accesses());
    LIMN_TRY(check_attachments());
    find_live_passes();
    LIMN_TRY(order_passes());
    derive_barriers();
    share_memory();
    return {};
  }

 private:
  using Visit = Compiler::Visit;

  /// Finds who reads each version and who writes over it.
  Result<> link_versions() {
    const auto resources = static_cast<uint32_t>(outline_.resources.size());
    notes_.versions.assign(resources + outline_.accesses.size(), {});
    notes_.accesses.resize(outline_.accesses.size());
    uint32_t index = 0;
    for (const Access& access : outline_.accesses) {
      const uint32_t number = access.writer == none ? access.resource : resources + access.writer;
      Compiler::VersionNotes& version = notes_.versions[number];
      notes_.accesses[index] = {number, version.last_reader, access.usage};
      if (access.mode == Mode::read) {
        version.last_reader = index;
      } else if (version.overwriter == none) {
        version.overwriter = index;
      } else {
        return refuse(access, fail("stale-version",
                                   "writes a version of `{}` that pass `{}` has written over; use the "
                                   "handle that that write gave",
                                   name(access), pass_name(version.overwriter)));
      }
      ++index;
    }
    return {};
  }

  Result<> check_accesses() {
    notes_.resources.assign(outline_.resources.size(), {});
    uint32_t index = 0;
    for (const Access& access : outline_.accesses) {
      const ResourceOutline& resource = outline_.resources[access.resource];
      if (access.writer == none && access.mode != Mode::overwrite && !resource.valid) {
        return refuse(access,
                      fail("uninitialised-read", "needs what is in `{}`, but nothing has written it", name(access)));
      }
      if (resource.imported() && !has_all(with_implied(resource.allowed), access.usage)) {
        return refuse(access, fail("usage-not-allowed", "uses `{}` as `{}`, which is not among its stated usages",
                                   name(access), name_of_use(access.usage)));
      }
      uint32_t& earlier = notes_.resources[access.resource].last_access;
      if (earlier == none || outline_.accesses[earlier].pass != access.pass) {
        earlier = index;
      } else if (access.mode == Mode::read && outline_.accesses[earlier].mode == Mode::read) {
        notes_.accesses[earlier].usage |= std::exchange(notes_.accesses[index].usage, rhi::Usage::undefined);
      } else {
        return refuse(access, fail("feedback-loop",
                                   "writes `{}` and also uses it in another way; write to a second "
                                   "resource",
                                   name(access)));
      }
      ++index;
    }
    return {};
  }

  Result<> check_attachments() const {
    for (uint32_t pass = 0; pass < outline_.passes.size(); ++pass) {
      if (frame_.passes[pass].raster) LIMN_TRY(check_attachments(pass));
    }
    return {};
  }

  Result<> check_attachments(uint32_t pass) const {
    const Access* first = nullptr;
    uint32_t colors = 0;
    uint32_t depths = 0;
    for (const Access& access : outline_.accesses_of(pass)) {
      if (access.role == Role::other) continue;
      const engine::Shape& own = shape(access);
      if ((own.format == TextureFormat::depth32float) != (access.role == Role::depth)) {
        return refuse(access, fail("mismatched-descriptors", "cannot attach `{}` ({}) as {}", name(access),
                                   to_string(own), access.role == Role::depth ? "depth" : "colour"));
      }
      if (access.role == Role::resolve) {
        const Access& color = (&access)[-1];
        engine::Shape resolved = shape(color);
        if (std::exchange(resolved.samples, 1) == 1 || own.level(0) != resolved)
          return mismatch("resolve", color, "into", access);
        continue;
      }
      ++(access.role == Role::color ? colors : depths);
      if (!first) {
        first = &access;
      } else if (own.size() != shape(*first).size() || own.samples != shape(*first).samples) {
        return mismatch("attach", access, "beside", *first);
      }
    }
    if (first && colors <= rhi::max_color_targets && depths <= 1) return {};
    return frame_.in_pass(pass, fail("attachment-count",
                                     "has {} colour and {} depth attachments; it needs at least one, "
                                     "and can have {} and 1",
                                     colors, depths, rhi::max_color_targets));
  }

  /// A pass is live if it has side effects, writes an import, or gives what a live pass needs. That is always a later
  /// one, so one sweep from the end settles it.
  void find_live_passes() {
    notes_.passes.assign(outline_.passes.size(), {});
    schedule_.wanted.assign(outline_.accesses.size(), 0);
    for (auto pass = static_cast<uint32_t>(outline_.passes.size()); pass-- > 0;) {
      const std::span<const Access> accesses = outline_.accesses_of(pass);
      bool live = notes_.passes[pass].live || outline_.passes[pass].side_effects;
      uint8_t* wanted = schedule_.wanted.data() + outline_.passes[pass].first_access;
      for (const Access& access : accesses) {
        if (access.mode != Mode::read && outline_.resources[access.resource].imported()) *wanted = 1;
        live |= *wanted++ != 0;
      }
      if (!live) continue;
      notes_.passes[pass].live = true;
      for (const Access& access : accesses) {
        if (access.writer != none && access.mode != Mode::overwrite) schedule_.wanted[access.writer] = 1;
      }
      for (const uint32_t earlier : dependencies_of(pass)) notes_.passes[earlier].live = true;
    }
  }

  /// Passes keep the order of their declaration, except that one which reads an old version moves ahead of the pass
  /// that writes over it.
  Result<> order_passes() {
    schedule_.steps.clear();
    std::vector<uint32_t>& stack = notes_.stack;
    stack.clear();
    for (uint32_t next = 0; next < outline_.passes.size(); ++next) {
      for (stack.push_back(next); !stack.empty();) {
        const uint32_t pass = stack.back();
        Compiler::PassNotes& notes = notes_.passes[pass];
        if (notes.visit == Visit::not_yet) {
          notes.visit = Visit::begun;
          LIMN_TRY(push_predecessors(pass));
          if (stack.back() != pass) continue;
        }
        if (std::exchange(notes.visit, Visit::done) == Visit::begun && notes.live) schedule_.steps.push_back({pass, 0});
        stack.pop_back();
      }
    }
    return {};
  }

  /// Stacks the passes that must run before `pass` and have not been placed, with the earliest on top.
  Result<> push_predecessors(uint32_t pass) {
    std::vector<uint32_t>& stack = notes_.stack;
    const size_t start = stack.size();
    const auto push = [&](uint32_t other) {
      const Visit visit = notes_.passes[other].visit;
      if (visit == Visit::not_yet) stack.push_back(other);
      return visit != Visit::begun;
    };
    const Compiler::AccessNotes* notes = notes_.accesses.data() + outline_.passes[pass].first_access;
    for (const Access& access : outline_.accesses_of(pass)) {
      const uint32_t version = notes++->version;
      if (access.writer != none && !push(outline_.accesses[access.writer].pass)) return cycle(access, access.writer);
      if (access.mode == Mode::read) continue;
      for (uint32_t reader = notes_.versions[version].last_reader; reader != none;) {
        if (!push(outline_.accesses[reader].pass)) return cycle(access, reader);
        reader = notes_.accesses[reader].previous_reader;
      }
    }
    for (const uint32_t earlier : dependencies_of(pass)) {
      if (push(earlier)) continue;
      return frame_.in_pass(pass, fail("dependency-cycle",
                                       "is to run after pass `{}`, but reads a version that is gone by "
                                       "then",
                                       frame_.passes[earlier].label.name));
    }
    if (stack.size() > start + 1) std::sort(stack.begin() + static_cast<ptrdiff_t>(start), stack.end(), std::greater());
    return {};
  }

  /// Every use needs a barrier, but for a read that follows a read of the same kind. Also finds each lifetime's end.
  void derive_barriers() {
    schedule_.barriers.clear();
    uint32_t number = 0;
    for (Schedule::Step& step : schedule_.steps) {
      const Compiler::AccessNotes* notes = notes_.accesses.data() + outline_.passes[step.pass].first_access;
      for (const Access& access : outline_.accesses_of(step.pass)) {
        const rhi::Usage usage = notes++->usage;
        if (usage == rhi::Usage::undefined || is_idle_resolve(access)) continue;
        Compiler::ResourceNotes& resource = notes_.resources[access.resource];
        if (writes(usage) || resource.usage != usage) {
          schedule_.barriers.push_back({access.resource, usage, access.mode != Mode::overwrite});
        }
        resource.usage = usage;
        resource.last_step = number;
      }
      step.end_of_barriers = static_cast<uint32_t>(schedule_.barriers.size());
      ++number;
    }
  }

  /// Gives each transient a slot that one of the same shape has finished with, or else a new one.
  void share_memory() {
    schedule_.slots.clear();
    schedule_.slot_of.assign(outline_.resources.size(), none);
    notes_.free_slots.assign(std::bit_ceil(outline_.resources.size()), none);
    notes_.next_free_slot.resize(outline_.resources.size());
    uint32_t number = 0;
    for (const Schedule::Step& step : schedule_.steps) {
      const std::span<const Access> accesses = outline_.accesses_of(step.pass);
      for (const Access& access : accesses) {
        if (outline_.resources[access.resource].imported() || is_idle_resolve(access)) continue;
        uint32_t& slot = schedule_.slot_of[access.resource];
        if (slot == none) slot = take_slot(access.resource);
        schedule_.slots[slot].usage |= access.usage;
      }
      for (const Access& access : accesses) {
        uint32_t& last_step = notes_.resources[access.resource].last_step;
        const uint32_t slot = schedule_.slot_of[access.resource];
        if (last_step != number || slot == none) continue;
        notes_.next_free_slot[slot] = std::exchange(free_slots_like(shape(access)), slot);
        last_step = none;
      }
      ++number;
    }
    for (Schedule::Slot& slot : schedule_.slots) slot.usage = creation_usage(slot.usage);
  }

  /// Its pass runs without it, so it needs neither a barrier nor memory.
  bool is_idle_resolve(const Access& access) const {
    return access.role == Role::resolve && !schedule_.wanted[&access - outline_.accesses.data()];
  }

  uint32_t take_slot(uint32_t resource) {
    const engine::Shape& wanted = outline_.resources[resource].shape;
    for (uint32_t* link = &free_slots_like(wanted); *link != none; link = &notes_.next_free_slot[*link]) {
      if (outline_.resources[schedule_.slots[*link].resource].shape == wanted) {
        return std::exchange(*link, notes_.next_free_slot[*link]);
      }
    }
    schedule_.slots.push_back({resource, rhi::Usage::undefined});
    return static_cast<uint32_t>(schedule_.slots.size() - 1);
  }

  uint32_t& free_slots_like(const engine::Shape& shape) {
    return notes_.free_slots[shape.hash() & (notes_.free_slots.size() - 1)];
  }

  std::span<const uint32_t> dependencies_of(uint32_t pass) const {
    const uint32_t* all = outline_.dependencies.data();
    return {all + outline_.passes[pass].first_dependency, all + outline_.end_of_dependencies(pass)};
  }
  const engine::Shape& shape(const Access& access) const { return outline_.resources[access.resource].shape; }
  std::string_view name(const Access& access) const { return frame_.resources[access.resource].name; }
  std::string_view pass_name(uint32_t access) const { return frame_.passes[outline_.accesses[access].pass].label.name; }

  Failure refuse(const Access& access, Failure failure) const {
    return frame_.in_pass(access.pass, std::move(failure));
  }
  Failure mismatch(std::string_view verb, const Access& one, std::string_view link, const Access& other) const {
    return refuse(one, fail("mismatched-descriptors", "cannot {} `{}` ({}) {} `{}` ({})", verb, name(one),
                            to_string(shape(one)), link, name(other), to_string(shape(other))));
  }
  Failure cycle(const Access& access, uint32_t other) const {
    return refuse(access, fail("dependency-cycle",
                               "must follow pass `{}` because of `{}`, and also come before it; "
                               "a pass is reading a version that has been written over",
                               pass_name(other), name(access)));
  }

  const Frame& frame_;
  const Outline& outline_;
  Compiler::Notes& notes_;
  Schedule& schedule_;
};

Result<const Schedule*> Compiler::compile(const Frame& frame) {
  LIMN_TRY(frame.status);
  auto entry = std::ranges::find_if(remembered_, [&](const Remembered& remembered) {
    return remembered.last_use != 0 && remembered.outline == frame.outline;
  });
  if (entry == remembered_.end()) {
    ++misses_;
    entry = std::ranges::min_element(remembered_, {}, &Remembered::last_use);
    entry->last_use = 0;
    LIMN_TRY(Stages(frame, notes_, entry->schedule).run());
    entry->outline = frame.outline;
  }
  entry->last_use = ++clock_;
  return &entry->schedule;
}

}  // namespace limn::graph
