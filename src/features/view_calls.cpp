// The primitives behind std/pipeline.limn.

#include <bit>
#include <cstring>

#include "base/hash.hpp"
#include "blueprint/primitive_table.hpp"
#include "features/leased.hpp"
#include "features/runner.hpp"

namespace limn::features {
namespace {

/// A `Culled` or a `ListId`.
struct HandleRecord {
  Word lease;
  Word index;
};

enum class DrawKind : Word { objects, sky, program };

struct DrawRecord {
  DrawKind kind;
  HandleRecord objects;
  Ref behind;
  Ref program;
  HandleRecord lights;
  Word blend;
};

/// The arguments of `view_pass`, after the lease.
struct PassRecord {
  Ref draws;
  Ref colors;
  Ref depth;
  Ref resolve;
  Word clear;
  Color background;
  Word clear_depth;
  Word write_depth;
};

template <class Record>
Record record_at(const Word* words) {
  Record record;
  std::memcpy(&record, words, sizeof record);
  return record;
}

/// A `Draw`, with all that it names found.
struct Draw {
  DrawKind kind;
  DrawList objects;
  Target behind;
  std::string_view program;
  Culled lights;
  Blend blend;

  void operator()(const PassContext& pass) const {
    if (kind == DrawKind::sky) return pass.draw_sky();
    if (kind == DrawKind::objects) return behind ? pass.draw(objects, {{"behind", behind}}) : pass.draw(objects);
    lights ? pass.fullscreen(program, lights, {}, blend) : pass.fullscreen(program, {}, blend);
  }
};

}  // namespace

/// Serves one primitive for the innermost call.
class Runner::Serving {
 public:
  Serving(Runner& runner, render::View& view)
      : runner_(runner),
        open_(*runner.open_),
        context_(open_.context),
        view_(view),
        heap_(runner.executor_.heap()),
        arena_(runner.executor_.graph().arena()) {}

  Result<> serve(Primitive primitive, const Word* given, Word* result) {
    switch (primitive) {
      case Primitive::view_color: return lend(open_.feature->color(), result);
      case Primitive::view_depth: return lend(open_.feature->depth(), result);
      case Primitive::view_encoding: *result = static_cast<Word>(open_.feature->encoding()); return {};
      case Primitive::view_replace_color:
        return source(given[0]).map([&](Target color) { open_.feature->replace_color(color, Encoding(given[1])); });
      case Primitive::view_transient: return transient(given, result);
      case Primitive::view_history: return history(given, result);
      case Primitive::view_with_mips:
        return source(given[0]).and_then([&](Target whole) { return lend(context_.with_mips(whole), result); });
      case Primitive::view_cull:
        return give(runner_.culled_, open_.feature ? open_.feature->culled() : context_.cull({given[0]}), result);
      case Primitive::view_shadows: return shadows(given);
      case Primitive::view_list:
      case Primitive::view_ordered_list: return list(primitive == Primitive::view_ordered_list, given, result);
      case Primitive::view_count:
        return find(runner_.lists_, {given[0], given[1]}).map([&](DrawList list) { *result = context_.count(list); });
      case Primitive::view_draw: return draw(given[0]);
      case Primitive::view_pass: return pass(record_at<PassRecord>(given));
      case Primitive::view_apply:
      case Primitive::view_present: return apply(given, primitive == Primitive::view_present);
      case Primitive::view_forward: return runner_.record_pipeline(context_, {}, given[0]);
      case Primitive::view_open: return open(given);
      default: LIMN_UNREACHABLE();
    }
  }

 private:
  std::string_view text(Ref string) const {
    const std::span<const char> kept = arena_.copy<char>(heap_.string(string));
    return {kept.data(), kept.size()};
  }

  Result<> lend(Target target, Word* result, bool is_transient = false) {
    LIMN_LET(const graph::Texture texture, view_.texture(target));
    return runner_.textures_.lend(texture, is_transient).map([&](Ref ref) { *result = ref; });
  }

  Result<Target> source(Ref ref) {
    return runner_.textures_.contents(ref).map([&](graph::Texture texture) { return view_.lend(texture); });
  }

  /// None gives none.
  Result<Target> target(Ref ref, bool replaces) {
    if (ref == 0) return Target();
    return runner_.textures_.target(ref, replaces).map([&](graph::Texture texture) { return view_.lend(texture); });
  }

  template <class Handle>
  Result<> give(std::vector<Held<Handle>>& all, Handle handle, Word* result) {
    result[0] = open_.lease;
    result[1] = static_cast<Word>(all.size());
    all.push_back({open_.lease, handle});
    return {};
  }

  template <class Handle>
  static Result<Handle> find(const std::vector<Held<Handle>>& all, HandleRecord record) {
    if (record.index < all.size() && all[record.index].lease == record.lease) return all[record.index].handle;
    return fail("expired", "this {} is not of this view; make one in each",
                std::same_as<Handle, Culled> ? "`Culled`" : "list");
  }

  /// A feature's textures follow the scene's size, which may not be the view's.
  Result<TargetOptions> options_for(TextureFormat format, Word scale) const {
    const auto times = std::bit_cast<float>(scale);
    if (!(times > 0)) return fail("bad-size", "a texture's scale must be above 0, and this is {}", times);
    const glm::vec2 whole = open_.feature ? open_.feature->size() : context_.size();
    return TargetOptions{format, glm::clamp(glm::round(whole * times), 1.0F, 1e9F)};
  }

  Result<> transient(const Word* given, Word* result) {
    const TextureFormat format = given[1] != 0 ? TextureFormat::depth32float : static_cast<TextureFormat>(given[0]);
    LIMN_LET(TargetOptions options, options_for(format, given[2]));
    options.samples = given[3];
    return lend(context_.transient("transient", options), result, true);
  }

  Result<> history(const Word* given, Word* result) {
    LIMN_LET(const TargetOptions options, options_for(static_cast<TextureFormat>(given[0]), given[1]));
    const std::string_view name = heap_.string(given[2]);
    const uint64_t key = name.empty() ? hash_mix(open_.key, open_.histories++) : hash_text(name, open_.key);
    const std::span<char> label = arena_.make_array<char>(32);
    const History history =
        context_.history({label.data(), fmt::format_to(label.data(), "history {:x}", key)}, options);
    LIMN_TRY(lend(history.previous, result));
    result[2] = history.valid;
    return lend(history.next, result + 1);
  }

  Result<> shadows(const Word* given) {
    LIMN_LET(const Culled culled, find(runner_.culled_, {given[0], given[1]}));
    LIMN_TRY(runner_.share_state(context_));
    context_.shadows(culled);
    return {};
  }

  Result<SceneValues*> scenes() const {
    if (runner_.scenes_) return runner_.scenes_;
    return fail("not-available", "nodes, materials and cameras need a sketch, and this program runs outside one");
  }

  Result<> list(bool ordered, const Word* given, Word* result) {
    LIMN_LET(const Culled culled, find(runner_.culled_, {given[0], given[1]}));
    ListOptions options{text(given[3])};
    if (given[4] != 0) {
      LIMN_LET(options.material, scenes().and_then([&](SceneValues* own) { return own->material(given[4]); }));
    }
    if (!ordered) return give(runner_.lists_, context_.list(culled, static_cast<Queue>(given[2]), options), result);
    runner_.nodes_.clear();
    LIMN_TRY(scenes().map([&](SceneValues* own) { own->nodes(given[2], runner_.nodes_); }));
    return give(runner_.lists_, context_.ordered_list(culled, runner_.nodes_, options), result);
  }

  /// It also brings the programs' values up to date, since nothing can be recorded once a pass is open.
  Result<std::span<const Draw>> draws_of(Ref list) {
    if (list == 0) return {};
    LIMN_TRY(runner_.share_state(context_));
    const std::span<Draw> draws = arena_.make_array<Draw>(heap_.list(list).size() / words_of<DrawRecord>);
    for (size_t i = 0; i < draws.size(); ++i) {
      const auto record = record_at<DrawRecord>(&heap_.list(list)[i * words_of<DrawRecord>]);
      draws[i] = {.kind = record.kind, .program = text(record.program), .blend = static_cast<Blend>(record.blend)};
      if (record.kind == DrawKind::objects) {
        LIMN_LET(draws[i].objects, find(runner_.lists_, record.objects));
      }
      if (record.lights.lease != 0) {
        LIMN_LET(draws[i].lights, find(runner_.culled_, record.lights));
      }
      if (record.behind != 0) {
        LIMN_LET(draws[i].behind, source(record.behind));
      }
    }
    return draws;
  }

  static auto drawing(std::span<const Draw> draws) {
    return [draws](PassContext& pass) {
      for (const Draw& each : draws) each(pass);
    };
  }

  Result<> draw(Ref list) {
    return draws_of(list).map([&](std::span<const Draw> draws) { open_.feature->draw(drawing(draws)); });
  }

  Result<> pass(const PassRecord& record) {
    LIMN_LET(const std::span<const Draw> draws, draws_of(record.draws));
    ScenePassOptions options{.clear = record.clear != 0 ? std::optional(record.background) : std::nullopt,
                             .clear_depth = record.clear_depth != 0,
                             .write_depth = record.write_depth != 0};
    const std::span<const Ref> colors = record.colors != 0 ? heap_.list(record.colors) : std::span<Ref>();
    if (colors.size() > options.colors.size())
      return fail("too-many-targets", "a pass has up to {} targets, not {}", options.colors.size(), colors.size());
    for (size_t i = 0; i < colors.size(); ++i) {
      if (colors[i] == 0) return fail("no-resource", "target {} was never given a value", i);
      LIMN_LET(options.colors[i], target(colors[i], record.clear != 0));
    }
    LIMN_LET(options.depth, target(record.depth, false));
    LIMN_LET(options.resolve, target(record.resolve, true));
    context_.scene_pass(options, drawing(draws));
    return {};
  }

  Result<> apply(const Word* given, bool presents) {
    LIMN_LET(const Target from, source(given[0]));
    LIMN_LET(const std::span<const Call> calls, runner_.hold_all(given[2]));
    const std::span<EffectCall> effects = arena_.make_array<EffectCall>(calls.size());
    for (size_t i = 0; i < calls.size(); ++i) {
      const Callable& function = *calls[i].function;
      LIMN_TRY(check_kind(function, CallKind::pixel_effect));
      effects[i] = {function.name, runner_.textures_.arguments(calls[i])};
    }
    LIMN_TRY(runner_.share_state(context_));
    const auto encoding = static_cast<Encoding>(given[1]);
    if (!presents)
      return target(given[3], true).map([&](Target into) { context_.apply(from, encoding, effects, into); });
    context_.present(from, encoding, effects);
    return {};
  }

  /// The target, the features, the pipeline, and then the camera.
  Result<> open(const Word* given) {
    LIMN_LET(SceneValues* const own, scenes());
    LIMN_LET(const Target into, target(given[0], true));
    context_.view(own->camera(given + 2 + words_of<CallRecord>), into, [&](RenderContext& inner) {
      runner_.note(inner, runner_.record_pipeline(inner, record_at<CallRecord>(given + 2), given[1]));
    });
    return {};
  }

  Runner& runner_;
  Open& open_;
  RenderContext& context_;
  render::View& view_;
  vm::Heap& heap_;
  Arena& arena_;
};

Result<> Runner::call(Primitive primitive, const Word* arguments, Word* result) {
  if (primitive == Primitive::view_plan) {
    std::copy_n(arguments, plan_.size(), plan_.begin());
    return {};
  }
  if (!open_ || arguments[0] != open_->lease)
    return fail("expired", "a `View` works only in the call of the feature or the pipeline that was given it");
  LIMN_LET(render::View* const view, view_of(open_->context));
  Result<> served = Serving(*this, *view).serve(primitive, arguments + 1, result);
  LIMN_TRY(outcome());
  return served;
}

}  // namespace limn::features
