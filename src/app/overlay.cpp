#include "app/overlay.hpp"

#include <imgui.h>

#include <algorithm>
#include <bit>

#include "base/fail.hpp"
#include "compiler/compiler.hpp"

namespace limn::app {
namespace {

constexpr ImU32 panel_color = IM_COL32(18, 16, 20, 232);
constexpr ImU32 heading_color = IM_COL32(255, 128, 112, 255);
constexpr ImU32 detail_color = IM_COL32(228, 228, 228, 255);
constexpr float margin = 10;
/// Keeps the vertices within ImGui's 16-bit indices. The terminal has all of the text.
constexpr size_t most_characters = 12000;

bool same(const Diagnostic& a, const Diagnostic& b) {
  return a.id == b.id && a.message == b.message && a.place == b.place &&
         std::ranges::equal(a.notes, b.notes,
                            [](const Note& x, const Note& y) { return x.message == y.message && x.place == y.place; });
}

/// Writes lines down the screen. Text is only ever given with its end, never as a format.
class TextColumn {
 public:
  explicit TextColumn(ImDrawList& list) : list_(list) {}

  void add(const Diagnostic& error) {
    const std::string text = to_string(error);
    for (size_t start = 0, end = 0; start < text.size(); start = end + 1) {
      end = text.find('\n', start);
      add_line(std::string_view(text).substr(start, end - start), start == 0);
    }
    bottom += margin;
  }

  float bottom = margin;

 private:
  void add_line(std::string_view line, bool heading) {
    line = line.substr(0, budget_);
    budget_ -= line.size();
    if (line.empty()) return;
    // A source line is not wrapped, so that the marker below it stays in place.
    const bool source =
        !heading && line.substr(std::min(line.find_first_not_of(" 0123456789"), line.size())).starts_with('|');
    const float width = source ? 0 : std::max(ImGui::GetIO().DisplaySize.x - 2 * margin, 1.0F);
    const char* begin = &line.front();
    const char* end = begin + line.size();
    list_.AddText(nullptr, 0, {margin, bottom}, heading ? heading_color : detail_color, begin, end, width);
    bottom += ImGui::CalcTextSize(begin, end, false, width).y + 1;
  }

  ImDrawList& list_;
  size_t budget_ = most_characters;
};

void draw_panel(std::span<const Diagnostic> errors) {
  TextColumn column(*ImGui::GetForegroundDrawList());
  for (const Diagnostic& error : errors) column.add(error);
  ImGui::GetBackgroundDrawList()->AddRectFilled({0, 0}, {ImGui::GetIO().DisplaySize.x, column.bottom}, panel_color);
}

}  // namespace

ErrorOverlay::~ErrorOverlay() {
  for (const Ref ref : {glyphs_, shapes_}) {
    if (ref != 0) executor_.heap().unpin(ref);
  }
  if (imgui_) ImGui::DestroyContext(imgui_);
}

Result<> ErrorOverlay::start() {
  imgui_ = ImGui::CreateContext();
  ImGuiIO& io = ImGui::GetIO();
  io.IniFilename = nullptr;
  unsigned char* coverage = nullptr;
  int width = 0;
  int height = 0;
  io.Fonts->GetTexDataAsAlpha8(&coverage, &width, &height);
  const rhi::Extent size{static_cast<uint32_t>(width), static_cast<uint32_t>(height)};
  const auto bytes = std::as_bytes(std::span(coverage, size.width * size.height));
  LIMN_LET(glyphs_, executor_.make_texture("overlay glyphs", size, TextureFormat::r8unorm,
                                           std::make_shared<std::vector<std::byte>>(bytes.begin(), bytes.end())));
  executor_.heap().pin(glyphs_);
  LIMN_LET(shapes_, executor_.make_mesh({}, {}));
  executor_.heap().pin(shapes_);
  script_ = std::make_unique<sites::Script>(executor_, Compiler().compile_standard("overlay", executor_.targets()));
  function_ = script_->program().find_export("overlay").value();
  return {};
}

Result<> ErrorOverlay::lay_out() {
  ImGui::GetIO().DisplaySize = {room_[0], room_[1]};
  ImGui::NewFrame();
  draw_panel(shown_);
  ImGui::Render();
  vertices_.clear();
  indices_.clear();
  const ImDrawData& data = *ImGui::GetDrawData();
  for (const ImDrawList* list : std::span(data.CmdLists, data.CmdListsCount)) {
    for (const ImDrawIdx index : list->IdxBuffer) indices_.push_back(vertices_.size() + index);
    for (const ImDrawVert& vertex : list->VtxBuffer) {
      const ImVec4 color = ImGui::ColorConvertU32ToFloat4(vertex.col);
      vertices_.push_back({.position = {vertex.pos.x, vertex.pos.y},
                           .uv = {vertex.uv.x, vertex.uv.y},
                           .color = {color.x, color.y, color.z, color.w}});
    }
  }
  return executor_.refill_mesh(shapes_, vertices_, indices_);
}

Result<> ErrorOverlay::draw(std::span<const Diagnostic> errors, Ref surface, rhi::Extent size, uint32_t scale) {
  if (errors.empty()) return {};
  if (!imgui_) LIMN_TRY(start());
  const std::array room{static_cast<float>(size.width) / scale, static_cast<float>(size.height) / scale};
  if (room != room_ || !std::ranges::equal(errors, shown_, same)) {
    room_ = room;
    shown_.assign(errors.begin(), errors.end());
    LIMN_TRY(lay_out());
  }
  const std::array arguments{shapes_, glyphs_, surface, std::bit_cast<Word>(2 / room[0]),
                             std::bit_cast<Word>(2 / room[1])};
  return script_->machine().call(function_, arguments);
}

}  // namespace limn::app
