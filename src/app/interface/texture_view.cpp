#include "app/interface/texture_view.hpp"

#include <imgui.h>
#include <imgui_internal.h>

#include <algorithm>
#include <cmath>

#include "app/interface/text.hpp"
#include "base/fail.hpp"
#include "sites/store.hpp"

namespace limn::app {
namespace {

const ImVec2 view_size{364, 220};
/// In texels per point.
constexpr float closest = 1.0F / 64;
constexpr float close_up = 1.0F / 12;

}  // namespace

void TextureView::zoom_in_on(Texel texel) {
  zoom_ = Zoom{{texel[0] + 0.5F, texel[1] + 0.5F}, close_up};
  asked_ = texel;
}

void TextureView::show(const engine::Shape& shape, uint32_t scale) {
  show_image({static_cast<float>(shape.width), static_cast<float>(shape.height)}, scale);
  asked_ = {std::min<int32_t>(asked_[0], shape.width - 1), std::min<int32_t>(asked_[1], shape.height - 1)};
  ImGui::SetNextItemWidth(70);
  ImGui::Combo("##channel", &look_.channel, "rgb\0red\0green\0blue\0alpha\0");
  ImGui::SameLine();
  ImGui::SetNextItemWidth(-FLT_MIN);
  auto& [black, white] = look_.range;
  ImGui::DragFloatRange2("##range", &black, &white, std::max(white - black, 0.01F) / 200, 0, 0, "black %.3f",
                         "white %.3f");
  if (shape.dimension != rhi::Dimension::d2) show_slice_slider(shape);
  show_answer(shape);
}

void TextureView::show_slice_slider(const engine::Shape& shape) {
  constexpr std::array faces{"face +x", "face -x", "face +y", "face -y", "face +z", "face -z"};
  const int32_t last = static_cast<int32_t>(shape.layers) - 1;
  z_ = std::min(z_, last);
  const char* label = shape.dimension == rhi::Dimension::d3 ? "z %d" : "layer %d";
  ImGui::SetNextItemWidth(-FLT_MIN);
  ImGui::SliderInt("##slice", &z_, 0, last, shape.dimension == rhi::Dimension::cube ? faces[z_] : label);
  z_ = std::clamp(z_, 0, last);
}

void TextureView::show_image(Point size, uint32_t scale) {
  const float whole = std::max(size[0] / view_size.x, size[1] / view_size.y);
  Zoom zoom = zoom_.value_or(Zoom{{size[0] / 2, size[1] / 2}, whole});
  const ImGuiIO& io = ImGui::GetIO();
  const ImVec2 corner = ImGui::GetCursorScreenPos();
  ImGui::InvisibleButton("image", view_size);
  ImGui::SetItemUsingMouseWheel();
  ImGui::GetWindowDrawList()->AddImage(this, corner, ImGui::GetItemRectMax());

  // To the middle of the pointer's own point.
  const Point offset{io.MousePos.x + 0.5F - corner.x - view_size.x / 2,
                     io.MousePos.y + 0.5F - corner.y - view_size.y / 2};
  const bool hovered = ImGui::IsItemHovered();
  const bool dragged = ImGui::IsItemActive() && !ImGui::IsItemActivated();
  if (dragged || (hovered && io.MouseWheel != 0)) {
    const Point moved = dragged ? Point{io.MouseDelta.x, io.MouseDelta.y} : Point{};
    const float before = zoom.texels_per_point;
    zoom.texels_per_point = std::clamp(before * std::pow(0.8F, io.MouseWheel), std::min(closest, whole), whole);
    for (size_t i = 0; i < 2; ++i) {
      const float shift = offset[i] * (before - zoom.texels_per_point) - moved[i] * before;
      zoom.center[i] = std::clamp(zoom.center[i] + shift, 0.0F, size[i]);
    }
    zoom_ = zoom.texels_per_point < whole ? std::optional(zoom) : std::nullopt;
  }

  if (hovered || !io.WantCaptureMouse) {
    const Point uv{(io.MousePos.x + 0.5F) / io.DisplaySize.x, (io.MousePos.y + 0.5F) / io.DisplaySize.y};
    Point at{};
    for (size_t i = 0; i < 2; ++i)
      at[i] = hovered ? zoom.center[i] + offset[i] * zoom.texels_per_point : uv[i] * size[i];
    const bool moved = io.MouseDelta.x != 0 || io.MouseDelta.y != 0;
    if (moved && at[0] >= 0 && at[1] >= 0 && at[0] < size[0] && at[1] < size[1]) {
      asked_ = {static_cast<int32_t>(at[0]), static_cast<int32_t>(at[1])};
    }
  }

  look_.origin = {zoom.center[0] - view_size.x / 2 * zoom.texels_per_point,
                  zoom.center[1] - view_size.y / 2 * zoom.texels_per_point};
  look_.texels_per_pixel = zoom.texels_per_point / scale;
  image_size_ = {static_cast<uint32_t>(view_size.x) * scale, static_cast<uint32_t>(view_size.y) * scale};

  // A frame around the texel whose value shows.
  const auto to_screen = [&](float inset) {
    return ImVec2(corner.x + (asked_[0] + inset - look_.origin[0]) / zoom.texels_per_point + 4 * inset - 2,
                  corner.y + (asked_[1] + inset - look_.origin[1]) / zoom.texels_per_point + 4 * inset - 2);
  };
  ImGui::PushClipRect(corner, ImGui::GetItemRectMax(), true);
  ImGui::GetWindowDrawList()->AddRect(to_screen(0), to_screen(1), IM_COL32(255, 200, 40, 255));
  ImGui::PopClipRect();
}

void TextureView::show_answer(const engine::Shape& shape) const {
  if (answer_.given == 0) return ImGui::NewLine();
  Line line("[{}, {}", answer_.texel[0], answer_.texel[1]);
  if (shape.dimension != rhi::Dimension::d2) line.add(", {}", z_);
  line.add("]  ({:.6g}", answer_.value[0]);
  const uint32_t channels = format_info(shape.format).channels;
  for (uint32_t channel = 1; channel < channels; ++channel) line.add(", {:.6g}", answer_.value[channel]);
  line.add(")");
  ImGui::PushTextWrapPos();
  line.show_to_copy();
  ImGui::PopTextWrapPos();
}

Result<Ref> TextureView::flatten(Ref texture) {
  const engine::Shape shape = script_.executor().store().texture(texture)->shape;
  if (shape.dimension == rhi::Dimension::d2) return texture;
  LIMN_TRY(script_.keep_texture(slice_, {shape.width, shape.height}, shape.format));
  constexpr std::array by_dimension{"", "copy_layer", "copy_face", "copy_slice"};
  LIMN_TRY(script_.call(by_dimension[static_cast<size_t>(shape.dimension)], texture, slice_, z_));
  return slice_;
}

Result<Ref> TextureView::draw(Ref texture) {
  if (image_size_.width == 0) return 0;  // A save has put a texture in place of the buffer that was laid out.
  LIMN_TRY(script_.keep_texture(image_, image_size_, TextureFormat::rgba8unorm));
  LIMN_TRY(script_.keep_texture(answer_texture_, {2, 1}, TextureFormat::rgba32float));
  LIMN_LET(const Ref flat, flatten(texture));
  LIMN_TRY(script_.call("preview", flat, image_, look_));
  LIMN_LET(answer_, script_.ask<Answer>("probe", flat, answer_texture_, asked_));
  return image_;
}

}  // namespace limn::app
