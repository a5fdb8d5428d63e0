#include "app/interface/nan_search.hpp"

#include <algorithm>
#include <limits>

#include "sites/recorder.hpp"

namespace limn::app {
namespace {

constexpr rhi::Extent blocks{64, 64};
/// What a site writes to the canvas in place of an infinity.
constexpr float largest_half = 65504;

bool holds_floats(TextureFormat format) { return format_info(format).name.ends_with("float"); }

void list_written(const Blueprint& blueprint, const Word* arguments, std::vector<Ref>& textures) {
  textures.clear();
  if (blueprint.draw)
    textures.assign(arguments + SiteArguments::first_target,
                    arguments + SiteArguments::first_target + blueprint.draw->targets);
  for (const Binding& binding : blueprint.bindings) {
    if (binding.kind == BindingKind::storage_texture && binding.access != BindingAccess::read) {
      textures.push_back(arguments[binding.argument]);
    }
  }
}

}  // namespace

NanSearch::NanSearch(InspectorScript& script) : script_(script) {
  script.executor().recorder().observer = [this](const Blueprint& blueprint, const Word* arguments) {
    return before_site(blueprint, arguments);
  };
}

NanSearch::~NanSearch() {
  script_.executor().recorder().observer = nullptr;
  forget();
}

void NanSearch::add(Ref texture, const Blueprint* site) {
  const sites::Texture* found = script_.executor().store().texture(texture);
  if (!found || found->shape.dimension != rhi::Dimension::d2 || !holds_floats(found->shape.format)) return;
  if (count_ == searches_.size()) searches_.emplace_back();
  Finding& search = searches_[count_++];
  search.site = site ? std::string_view(site->label) : std::string_view();
  if (site) search.place = site->place;
  search.texture = texture;
  script_.executor().heap().pin(texture);
}

Result<> NanSearch::before_site(const Blueprint& blueprint, const Word* arguments) {
  list_written(blueprint, arguments, written_);
  const std::span<const Finding> waiting(searches_.data() + first_waiting_, count_ - first_waiting_);
  if (&blueprint == last_site_ && std::ranges::equal(written_, waiting, {}, {}, &Finding::texture)) return {};
  LIMN_TRY(search_waiting());
  if (count_ >= most_searches) return {};
  // What the CPU has put into a texture is not the site's doing.
  for (const Ref texture : written_) {
    const sites::Texture* found = script_.executor().store().texture(texture);
    if (found && found->mirror.has_writes()) LIMN_TRY(search(texture));
  }
  last_site_ = &blueprint;
  for (const Ref texture : written_) add(texture, &blueprint);
  return {};
}

Result<> NanSearch::search(Ref texture) {
  add(texture, nullptr);
  return search_waiting();
}

Result<> NanSearch::search_waiting() {
  LIMN_TRY(script_.keep_texture(findings_, blocks, TextureFormat::rgba32float));
  last_site_ = nullptr;
  while (first_waiting_ < count_) {
    const Ref texture = searches_[first_waiting_++].texture;
    const bool canvas = texture == script_.executor().store().canvas_ref();
    LIMN_TRY(script_.call("search", texture, findings_, static_cast<Word>(first_waiting_),
                          canvas ? largest_half : std::numeric_limits<float>::infinity()));
  }
  return {};
}

Result<std::optional<NanSearch::Finding>> NanSearch::finish() {
  LIMN_TRY(search_waiting());
  using Answer = std::array<float, 4>;
  LIMN_LET(const Answer answer, script_.ask<Answer>("first_finding", findings_));
  const auto [number, x, y, nan] = answer;
  std::optional<Finding> finding;
  if (number >= 1 && number <= count_) {
    finding = searches_[static_cast<size_t>(number) - 1];
    finding->texel = {static_cast<int32_t>(x), static_cast<int32_t>(y)};
    finding->nan = nan != 0;
    if (finding->site.empty()) finding->place = {};
  }
  forget();
  return finding;
}

void NanSearch::forget() {
  for (const Finding& search : std::span(searches_).first(count_)) script_.executor().heap().unpin(search.texture);
  count_ = first_waiting_ = 0;
}

}  // namespace limn::app
