#include "app/interface/inspector.hpp"

#include <algorithm>

#include "app/interface/text.hpp"
#include "sites/store.hpp"

namespace limn::app {
namespace {

constexpr float margin = 8;
constexpr float width = 380;
constexpr ImU32 alarm_color = IM_COL32(255, 150, 230, 255);

}  // namespace

Inspector::Inspector(sketch::Sketch& sketch, Transport& transport)
    : sketch_(sketch), transport_(transport), script_(sketch.executor()) {}

void Inspector::set_open(bool open) {
  open_ = open;
  sketch_.profiler().enable(open);
  if (open) return;
  selected_shows_ = searching_ = false;
  search_.reset();
  found_.clear();
}

void Inspector::show(float top, uint32_t scale) {
  const ImVec2 room = ImGui::GetIO().DisplaySize;
  const float height = std::max(room.y - top - 2 * margin, 48.0F);
  ImGui::SetNextWindowPos({room.x - margin, top + margin}, ImGuiCond_Always, {1, 0});
  const float whole_width = width + (scrolls_ ? ImGui::GetStyle().ScrollbarSize : 0);
  ImGui::SetNextWindowSizeConstraints({whole_width, 0}, {whole_width, height});
  selected_shows_ = false;
  bool open = true;
  if (ImGui::Begin("Inspector", &open, ImGuiWindowFlags_AlwaysAutoResize | ImGuiWindowFlags_NoMove)) {
    scrolls_ = ImGui::GetScrollMaxY() > 0;
    transport_.show_buttons();
    show_search();
    if (ImGui::CollapsingHeader("Resources", ImGuiTreeNodeFlags_DefaultOpen)) show_resources(scale);
    if (ImGui::CollapsingHeader("Passes", ImGuiTreeNodeFlags_DefaultOpen)) passes_.show();
  }
  ImGui::End();
  if (!open) set_open(false);
}

void Inspector::show_search() {
  if (ImGui::Checkbox("Pause at a NaN or an infinity", &searching_)) {
    search_.reset();
    found_.clear();
  }
  if (found_.empty()) return;
  ImGui::PushStyleColor(ImGuiCol_Text, alarm_color);
  ImGui::TextWrapped("%s", found_.c_str());
  ImGui::PopStyleColor();
  ImGui::TextDisabled("The search rests until a restart.");
}

Line Inspector::describe(const ResourceList::Entry& entry) const {
  sites::Store& store = sketch_.executor().store();
  if (entry.kind == vm::ResourceKind::buffer) {
    const sites::Buffer& buffer = *store.buffers().find(entry.ref);
    return Line("{}   {}<{}> of {}", entry.name, buffer_kind_names[static_cast<size_t>(buffer.kind)],
                buffer.layout.name, buffer.length);
  }
  const engine::Shape& shape = store.texture(entry.ref)->shape;
  Line line("{}   {}x{}", entry.name, shape.width, shape.height);
  if (shape.dimension == rhi::Dimension::d3) line.add("x{}", shape.layers);
  line.add(" {}", format_info(shape.format).name);
  if (shape.dimension == rhi::Dimension::d2_array) line.add(" array of {}", shape.layers);
  if (shape.dimension == rhi::Dimension::cube) line.add(" cube");
  return line;
}

void Inspector::select(std::string_view name) {
  selected_ = name;
  texture_view_.fit();
  buffer_view_.forget();
}

void Inspector::show_resources(uint32_t scale) {
  resources_.refresh(sketch_);
  const ResourceList::Entry* selected = resources_.find(selected_);
  ImGui::SetNextItemWidth(-FLT_MIN);
  if (ImGui::BeginCombo("##resource", selected ? describe(*selected).c_str() : selected_.c_str(),
                        ImGuiComboFlags_HeightLarge)) {
    for (const ResourceList::Entry& entry : resources_.entries()) {
      Line label = describe(entry);
      label.add("###{}", entry.name);  // It stays the same item through a click, though its size may change.
      if (ImGui::Selectable(label.c_str(), &entry == selected)) select((selected = &entry)->name);
    }
    ImGui::EndCombo();
  }
  if (!selected) return ImGui::TextDisabled("The program no longer holds it.");
  sites::Store& store = sketch_.executor().store();
  if (selected->kind == vm::ResourceKind::buffer) {
    buffer_view_.show(*store.buffers().find(selected->ref));
  } else {
    texture_view_.show(store.texture(selected->ref)->shape, scale);
  }
  selected_shows_ = true;
}

Result<Ref> Inspector::draw() {
  if (!selected_shows_) return 0;
  resources_.refresh(sketch_);
  const ResourceList::Entry* selected = resources_.find(selected_);
  if (!selected) return 0;
  if (selected->kind == vm::ResourceKind::texture) return texture_view_.draw(selected->ref);
  buffer_view_.fetch(*sketch_.executor().store().buffers().find(selected->ref));
  return 0;
}

Result<> Inspector::begin_frame() {
  const bool restarts = std::exchange(restarts_, transport_.restarts()) != transport_.restarts();
  if (restarts) found_.clear();
  if (!searching_ || search_ || !found_.empty()) return {};
  search_.emplace(script_);
  return restarts ? Result<>() : search_variables();
}

Result<> Inspector::search_variables() {
  resources_.refresh(sketch_);
  for (const ResourceList::Entry& entry : resources_.entries()) {
    if (entry.kind == vm::ResourceKind::texture) LIMN_TRY(search_->search(entry.ref));
  }
  return {};
}

Result<> Inspector::end_frame() {
  while (const graph::FrameProfile* profile = sketch_.profiler().take()) passes_.take(*profile, !transport_.paused);
  if (!search_) return {};
  LIMN_TRY(search_variables());
  LIMN_LET(const std::optional<NanSearch::Finding> finding, search_->finish());
  if (!finding) return {};
  search_.reset();
  transport_.paused = true;
  tell(*finding);
  return {};
}

void Inspector::tell(const NanSearch::Finding& finding) {
  const ResourceList::Entry* entry = resources_.find(finding.texture);
  const std::string texture = entry ? fmt::format("`{}`", entry->name) : "a texture that no variable holds";
  const std::string_view what = finding.nan ? "a NaN" : "an infinity";
  const auto [x, y] = finding.texel;
  found_ = finding.site.empty()
               ? fmt::format(
                     "{} has {} at [{}, {}], which the CPU wrote or which is older than the search; restart to "
                     "search from the start",
                     texture, what, x, y)
               : fmt::format("{} first wrote {}: at [{}, {}] of {}, in frame {}", finding.site, what, x, y, texture,
                             std::max(sketch_.environment().frame - 1, 0));
  report({"not-finite", found_, finding.place, {}, Severity::warning});
  if (!entry) return;
  select(entry->name);
  texture_view_.zoom_in_on(finding.texel);
}

}  // namespace limn::app
