#include "app/interface/overlay.hpp"

#include <imgui.h>

#include <algorithm>
#include <bit>

#include "app/window.hpp"
#include "base/fail.hpp"
#include "compiler/compiler.hpp"
#include "sketch/font.hpp"

namespace limn::app {
namespace {

constexpr float font_height = 15;
/// Latin, Greek and Cyrillic; punctuation, arrows and mathematics.
constexpr std::array<ImWchar, 9> letters{0x20, 0x17F, 0x370, 0x45F, 0x200B, 0x20AC, 0x2190, 0x22FF, 0};
/// Enough for a panel and the inspector, so that a longer number in a steady frame allocates nothing.
constexpr size_t usual_vertices = 16384;

constexpr std::array<std::pair<ImGuiKey, std::string_view>, 17> key_names{{
    {ImGuiKey_Tab, "tab"},
    {ImGuiKey_LeftArrow, "left"},
    {ImGuiKey_RightArrow, "right"},
    {ImGuiKey_UpArrow, "up"},
    {ImGuiKey_DownArrow, "down"},
    {ImGuiKey_Home, "home"},
    {ImGuiKey_End, "end"},
    {ImGuiKey_Delete, "delete"},
    {ImGuiKey_Backspace, "backspace"},
    {ImGuiKey_Enter, "enter"},
    {ImGuiKey_Escape, "escape"},
    {ImGuiKey_A, "a"},
    {ImGuiKey_C, "c"},
    {ImGuiKey_V, "v"},
    {ImGuiKey_X, "x"},
    {ImGuiKey_Y, "y"},
    {ImGuiKey_Z, "z"},
}};

void configure(ImGuiIO& io) {
  io.IniFilename = nullptr;
  io.BackendFlags |= ImGuiBackendFlags_RendererHasVtxOffset;
  io.ConfigDragClickToInputText = true;
  for (const auto& [key, name] : key_names) io.KeyMap[key] = key;
  io.SetClipboardTextFn = [](void*, const char* text) { Window::set_clipboard(text); };
  io.GetClipboardTextFn = [](void*) {
    static std::string text;
    return (text = Window::clipboard()).c_str();
  };
}

void configure(ImGuiStyle& style) {
  style.WindowRounding = style.PopupRounding = 5;
  style.FrameRounding = style.GrabRounding = 3;
  style.WindowBorderSize = 0;
  style.AntiAliasedLinesUseTex = false;  // That needs a filter, and the glyphs are read without one.
  const auto tint = [&](ImU32 color, std::initializer_list<ImGuiCol> parts) {
    for (const ImGuiCol part : parts) style.Colors[part] = ImColor(color);
  };
  tint(IM_COL32(24, 24, 28, 240), {ImGuiCol_WindowBg});
  tint(IM_COL32(40, 41, 48, 255),
       {ImGuiCol_TitleBg, ImGuiCol_TitleBgActive, ImGuiCol_TitleBgCollapsed, ImGuiCol_Header});
  tint(IM_COL32(52, 54, 63, 255), {ImGuiCol_FrameBg});
  tint(IM_COL32(66, 69, 81, 255),
       {ImGuiCol_FrameBgHovered, ImGuiCol_FrameBgActive, ImGuiCol_HeaderHovered, ImGuiCol_Button});
  tint(IM_COL32(58, 116, 190, 255), {ImGuiCol_SliderGrab, ImGuiCol_ButtonHovered, ImGuiCol_PlotHistogram});
  tint(IM_COL32(128, 184, 255, 255), {ImGuiCol_CheckMark, ImGuiCol_PlotLines});
}

/// Each of its texels lands on one pixel.
void add_proportional_font(ImFontAtlas& atlas, float scale) {
  ImFontConfig config;
  config.FontDataOwnedByAtlas = false;
  config.OversampleH = 1;
  config.PixelSnapH = true;
  config.RasterizerMultiply = 1.15F;
  const std::span<const unsigned char> file = sketch::font_file();
  ImFont* font = atlas.AddFontFromMemoryTTF(const_cast<unsigned char*>(file.data()), static_cast<int>(file.size()),
                                            font_height * scale, &config, letters.data());
  font->Scale = 1 / scale;
}

}  // namespace

Result<std::unique_ptr<Overlay>> Overlay::create(sites::Executor& executor, uint32_t scale) {
  auto overlay = std::make_unique<Overlay>(executor, scale);
  LIMN_TRY(overlay->make_resources());
  return overlay;
}

Overlay::Overlay(sites::Executor& executor, uint32_t scale)
    : executor_(executor),
      scale_(scale),
      imgui_(ImGui::CreateContext()),
      script_(executor, Compiler().compile_standard("overlay", executor.targets())) {
  ImGuiIO& io = ImGui::GetIO();
  configure(io);
  configure(ImGui::GetStyle());
  add_proportional_font(*io.Fonts, scale);
  fixed_font_ = io.Fonts->AddFontDefault();
  vertices_.reserve(usual_vertices);
  indices_.reserve(2 * usual_vertices);
}

Overlay::~Overlay() {
  for (const Ref ref : {glyphs_, shapes_}) {
    if (ref != 0) executor_.heap().unpin(ref);
  }
  ImGui::DestroyContext(imgui_);
}

Result<> Overlay::make_resources() {
  unsigned char* coverage = nullptr;
  int width = 0;
  int height = 0;
  ImGui::GetIO().Fonts->GetTexDataAsAlpha8(&coverage, &width, &height);
  const rhi::Extent size{static_cast<uint32_t>(width), static_cast<uint32_t>(height)};
  const auto bytes = std::as_bytes(std::span(coverage, size.width * size.height));
  LIMN_LET(glyphs_, executor_.make_texture("overlay glyphs", size, TextureFormat::r8unorm,
                                           std::make_shared<std::vector<std::byte>>(bytes.begin(), bytes.end())));
  executor_.heap().pin(glyphs_);
  LIMN_LET(shapes_, executor_.make_mesh({}, {}));
  executor_.heap().pin(shapes_);
  return {};
}

void Overlay::begin(const sketch::Input& input) {
  ImGuiIO& io = ImGui::GetIO();
  const auto scale = static_cast<float>(scale_);
  if (input.size.width != 0) io.DisplaySize = {input.size.width / scale, input.size.height / scale};
  io.DeltaTime = std::max(static_cast<float>(input.step), 1e-4F);
  io.MousePos = {input.pointer[0] / scale, input.pointer[1] / scale};
  io.MouseDown[ImGuiMouseButton_Left] = input.pointer_down || input.events.pointer_pressed;
  io.MouseDown[ImGuiMouseButton_Right] = input.right_down;
  io.MouseDown[ImGuiMouseButton_Middle] = input.middle_down;
  io.MouseWheel = input.events.wheel;
  io.KeyCtrl = input.holds("control");
  io.KeyShift = input.holds("shift");
  io.KeyAlt = input.holds("alt");
  for (const auto& [key, name] : key_names) io.KeysDown[key] = input.holds(name);
  io.AddInputCharactersUTF8(input.events.text.c_str());
  ImGui::NewFrame();
}

/// Each vertex carries its clipping rectangle and its choice of texture, so that all is one draw.
Result<> Overlay::end() {
  ImGui::Render();
  vertices_.clear();
  indices_.clear();
  const ImDrawData& data = *ImGui::GetDrawData();
  for (const ImDrawList* list : std::span(data.CmdLists, data.CmdListsCount)) {
    const size_t first = vertices_.size();
    for (const ImDrawVert& vertex : list->VtxBuffer) {
      const ImVec4 color = ImGui::ColorConvertU32ToFloat4(vertex.col);
      vertices_.push_back({.position = {vertex.pos.x, vertex.pos.y},
                           .uv = {vertex.uv.x, vertex.uv.y},
                           .color = {color.x, color.y, color.z, color.w}});
    }
    for (const ImDrawCmd& command : list->CmdBuffer) {
      for (const ImDrawIdx index : std::span(list->IdxBuffer.Data + command.IdxOffset, command.ElemCount)) {
        VertexRecord& vertex = vertices_[indices_.emplace_back(first + command.VtxOffset + index)];
        vertex.tangent = std::bit_cast<std::array<float, 4>>(command.ClipRect);
        vertex.position[2] = command.TextureId ? 1 : 0;
      }
    }
  }
  return executor_.refill_mesh(shapes_, vertices_, indices_);
}

Result<> Overlay::draw(Ref surface, Ref image) {
  const std::array arguments{shapes_, glyphs_, image != 0 ? image : glyphs_, surface, Word{scale_}};
  return script_.machine().call(script_.program().find_export("overlay").value(), arguments);
}

}  // namespace limn::app
