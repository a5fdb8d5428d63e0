#include "features/textures.hpp"

#include "render/inputs.hpp"
#include "render/pictures.hpp"
#include "sites/recorder.hpp"

namespace limn::features {
namespace {

using sites::Loan;

/// Fails the pass that reads it. Only the renderer knows which values its programs read.
struct Refusal final : render::DevicePicture {
  explicit Refusal(Failure why) : why(std::move(why)) {}
  Result<graph::Texture> import(graph::Graph& /*graph*/) const override { return why; }

  Failure why;
};

}  // namespace

Result<Ref> Textures::lend(graph::Texture texture, bool is_transient) {
  graph::Graph& graph = executor_.graph();
  LIMN_TRY(Result<>(graph.status()));
  for (const Ref ref : stand_ins_) {
    if (store_.texture(ref)->lent.resource == texture.resource) return ref;
  }
  const engine::Shape shape = graph.shape(texture);
  const SampleType texels = format_info(shape.format).sample_type;
  if (shape.is_layered() || texels == SampleType::uint || texels == SampleType::sint)
    return fail("bad-format", "a `Texture` is flat and reads as floats, and this is {}", to_string(shape));
  const bool plain = texels != SampleType::depth && shape.samples == 1 && shape.mips == 1;
  executor_.recorder().forget_setups();
  const Loan if_plain = is_transient ? Loan::storable : Loan::drawable;
  return stand_ins_.emplace_back(store_.lend(texture, shape, plain ? if_plain : Loan::readable));
}

void Textures::end_loans(size_t kept) {
  sites::Recorder& recorder = executor_.recorder();
  recorder.flush();
  recorder.forget_setups();
  for (; stand_ins_.size() > kept; stand_ins_.pop_back()) {
    const Ref ref = stand_ins_.back();
    if (store_.texture(ref)->staged.clear) recorder.contents(*store_.texture(ref));
    store_.end_loan(ref);
  }
}

Result<sites::Texture*> Textures::find(Ref ref) {
  sites::Texture* texture = store_.texture(ref);
  if (!texture) return sites::no_resource("the texture");
  if (texture->loan == Loan::ended || texture->loan == Loan::surface) return sites::refuse_loan(*texture, {});
  executor_.recorder().flush();
  return texture;
}

Result<graph::Texture> Textures::contents(Ref ref) {
  LIMN_LET(sites::Texture* const texture, find(ref));
  return executor_.recorder().contents(*texture);
}

Result<graph::Texture> Textures::target(Ref ref, bool replaces) {
  LIMN_LET(sites::Texture* const texture, find(ref));
  return executor_.recorder().target(*texture, replaces);
}

Values Textures::arguments(const Call& call) {
  return values(call.function->parameters, call.arguments, call.function->name);
}

const Picture& Textures::refusal(const NamedValue& value, std::string_view function, bool is_expired) {
  Picture& picture = refusals_[{&value, is_expired}];
  if (picture) return picture;
  std::string what = fmt::format("the texture `{}`", value.name.substr(value.name.rfind(':') + 1));
  if (!function.empty()) what += fmt::format(" of `{}`", function);
  return picture = scene::Access::wrap<Picture>(
             std::make_shared<Refusal>(is_expired ? sites::expired(what) : sites::no_resource(what)));
}

Values Textures::values(std::span<const NamedValue> names, std::span<const Word> words, std::string_view function) {
  Arena& arena = executor_.graph().arena();
  const auto keep = [&](std::string_view text) { return std::string_view(arena.copy<char>(text).data(), text.size()); };
  words = arena.copy(words);
  values_.clear();
  for (const NamedValue& each : names) {
    const sites::Texture* texture = each.is_texture ? store_.texture(words[0]) : nullptr;
    if (!each.is_texture) {
      values_.emplace_back(keep(each.name), *arena.make<Raw>(each.type, std::as_bytes(words.first(each.words))));
    } else if (texture && texture->loan != Loan::ended) {
      values_.push_back(render::input(keep(each.name), *arena.make<graph::Texture>(contents(words[0]).value())));
    } else if (texture || !function.empty()) {
      values_.emplace_back(keep(each.name), refusal(each, function, texture != nullptr));
    }
    words = words.subspan(each.words);
  }
  return std::span<const Value>(arena.copy<Value>(values_));
}

}  // namespace limn::features
