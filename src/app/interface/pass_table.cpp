#include "app/interface/pass_table.hpp"

#include <algorithm>
#include <cmath>

#include "app/interface/text.hpp"

namespace limn::app {
namespace {

constexpr size_t visible_rows = 8;
constexpr float indent = 12;

bool is_within(const graph::FrameProfile& profile, uint32_t scope, uint32_t outer) {
  while (scope != graph::none && scope != outer) scope = profile.scopes[scope].parent;
  return scope == outer;
}

bool has_inspectors_site(const graph::ProfiledPass& pass) { return pass.file == "std/inspector.limn"; }

/// A clear has no site, and is known by its texture.
bool is_inspectors(const graph::FrameProfile& profile, const graph::ProfiledPass& pass) {
  if (pass.tag != graph::PassTag::clear || pass.uses.empty()) return has_inspectors_site(pass);
  const auto writes_it = [&](const graph::ProfiledUse& use) {
    return use.mode != graph::Mode::read &&
           profile.resources[use.resource].id == profile.resources[pass.uses[0].resource].id;
  };
  return std::ranges::any_of(profile.passes, [&](const graph::ProfiledPass& other) {
    return has_inspectors_site(other) && std::ranges::any_of(other.uses, writes_it);
  });
}

}  // namespace

PassTable::Row& PassTable::add(std::string_view name, uint32_t depth, double gpu_ms) {
  if (count_ == rows_.size()) rows_.emplace_back();
  Row& row = rows_[count_++];
  row.gpu_ms = row.name == name ? std::lerp(row.gpu_ms, gpu_ms, weight_) : gpu_ms;
  row.name = name;
  row.detail.clear();
  row.depth = depth;
  row.dimmed = false;
  return row;
}

/// A row for each `profile` block around `scope` that was not open at the last pass.
void PassTable::add_scopes(const graph::FrameProfile& profile, uint32_t scope, uint32_t last) {
  if (scope == graph::none || is_within(profile, last, scope)) return;
  const graph::ProfiledScope& block = profile.scopes[scope];
  add_scopes(profile, block.parent, last);
  add(block.name, block.depth, block.gpu_ms);
}

void PassTable::take(const graph::FrameProfile& profile, bool steady) {
  // Readbacks come last, after the overlay, and some are the inspector's own.
  const auto overlay = std::ranges::find(profile.passes, graph::PassTag::overlay, &graph::ProfiledPass::tag);
  const std::span own(profile.passes.begin(), overlay);
  // The rows of the last frame that did something stay. One row is always there, and is not the program's.
  const bool idle =
      count_ > 1 && std::ranges::all_of(own, [&](const auto& pass) { return is_inspectors(profile, pass); });
  if (idle && !steady) return;
  weight_ = steady && count_ != 0 ? 0.1 : 1;
  cpu_ms_ = std::lerp(cpu_ms_, profile.cpu_ms, weight_);
  if (idle) return;
  count_ = 0;
  work_ = profile.logical;
  double other_ms = profile.gpu_ms;
  uint32_t last_scope = graph::none;
  for (const graph::ProfiledPass& pass : own) {
    if (is_inspectors(profile, pass)) {
      // Its sites are all draws, however they run.
      if (pass.tag == graph::PassTag::authored) work_.draws -= pass.work.draws + pass.work.dispatches;
      continue;
    }
    other_ms -= pass.gpu_ms;
    add_scopes(profile, pass.scope, std::exchange(last_scope, pass.scope));
    Row& row = add(pass.name, pass.scope == graph::none ? 0 : profile.scopes[pass.scope].depth + 1, pass.gpu_ms);
    row.dimmed = pass.tag != graph::PassTag::authored;
    row.detail =
        Line("{}: {} draws, {} dispatches\n{}", name_of(pass.tag), pass.work.draws, pass.work.dispatches, pass.choices)
            .c_str();
  }
  add("paint, presenting and readback", 0, std::max(other_ms, 0.0)).dimmed = true;
  gpu_ms_ = std::lerp(gpu_ms_, profile.gpu_ms, weight_);
  timed_ = profile.timed;
}

void PassTable::show() const {
  const Line gpu = timed_ ? Line("{:.2f} ms", gpu_ms_) : Line("not timed");
  Line("CPU {:.2f} ms   GPU {}", cpu_ms_, gpu.c_str()).show();
  ImGui::TextDisabled("%s", Line("draws {}   dispatches {}", work_.draws, work_.dispatches).c_str());
  const float height = ImGui::GetTextLineHeightWithSpacing() * std::clamp<size_t>(count_, 1, visible_rows);
  if (ImGui::BeginChild("passes", {0, height})) {
    ImGuiListClipper clipper;
    for (clipper.Begin(static_cast<int>(count_)); clipper.Step();) {
      for (int index = clipper.DisplayStart; index < clipper.DisplayEnd; ++index) show_row(rows_[index]);
    }
  }
  ImGui::EndChild();
}

/// A bar behind it has its share of the frame.
void PassTable::show_row(const Row& row) const {
  const ImVec2 corner = ImGui::GetCursorScreenPos();
  const ImVec2 size{ImGui::GetContentRegionAvail().x, ImGui::GetTextLineHeight()};
  ImGui::Dummy(size);
  if (ImGui::IsItemHovered() && !row.detail.empty()) ImGui::SetTooltip("%s\n%s", row.name.c_str(), row.detail.c_str());
  ImDrawList& list = *ImGui::GetWindowDrawList();
  const float share = gpu_ms_ > 0 ? static_cast<float>(std::min(row.gpu_ms / gpu_ms_, 1.0)) : 0;
  list.AddRectFilled(corner, {corner.x + size.x * share, corner.y + size.y},
                     ImGui::GetColorU32(ImGuiCol_PlotHistogram, 0.45F));

  const ImU32 color = ImGui::GetColorU32(row.dimmed ? ImGuiCol_TextDisabled : ImGuiCol_Text);
  const Line time = timed_ ? Line("{:.3f}", row.gpu_ms) : Line();
  const float time_x = corner.x + size.x - ImGui::CalcTextSize(time.c_str()).x;
  const ImVec4 room{corner.x, corner.y, time_x - indent, corner.y + size.y};
  list.AddText(nullptr, 0, {corner.x + indent * row.depth, corner.y}, color, row.name.c_str(), nullptr, 0, &room);
  list.AddText({time_x, corner.y}, color, time.c_str());
}

}  // namespace limn::app
