#include "render/lens.hpp"

#include <glm/geometric.hpp>
#include <glm/matrix.hpp>
#include <numbers>

namespace limn::render {
namespace {

bool is_finite(const glm::mat4& matrix) {
  const glm::vec4 sum = matrix[0] + matrix[1] + matrix[2] + matrix[3];
  return std::isfinite(sum.x + sum.y + sum.z + sum.w);
}

}  // namespace

Result<Lens> Lens::of(const Camera& camera, float aspect) {
  if (!camera.projection && !(camera.height > 0) && !(camera.fov > 0 && camera.fov < std::numbers::pi_v<float>))
    return fail("bad-camera", "the camera's `fov` is {}; it is in radians, between 0 and pi", camera.fov);
  Camera whole = camera;
  whole.clip.reset();
  const glm::mat4 unclipped = whole.projection_for(aspect);
  const glm::dmat4 view(camera.view);
  const glm::dmat4 projection(camera.projection_for(aspect));
  const glm::dmat4 to_world = glm::inverse(view);
  const bool is_flat = projection[0].w == 0 && projection[1].w == 0 && projection[2].w == 0;
  const Lens lens{.view = camera.view,
                  .projection = projection,
                  .unclipped = unclipped,
                  .view_projection = projection * view,
                  .inverse_view_projection = to_world * glm::inverse(projection),
                  .eye = is_flat ? glm::normalize(to_world[2]) : to_world[3],
                  .cut = glm::mat4(projection) == unclipped ? camera.clip : std::nullopt,
                  .mirrors = glm::determinant(view) * glm::determinant(glm::dmat2(projection)) < 0};
  const bool ordered = camera.projection || (camera.near < camera.far && (camera.near > 0 || camera.height > 0));
  if (ordered && is_finite(lens.view_projection) && is_finite(lens.inverse_view_projection)) return lens;
  return fail("bad-camera",
              "the camera sees nothing: its matrices must be finite and have inverses, `near` must be less than `far`, "
              "and in perspective `near` must be above 0");
}

void Lens::supply(Inputs& inputs) const {
  inputs.add("view", view);
  inputs.add("projection", projection);
  inputs.add("view_projection", view_projection);
  inputs.add("inverse_view_projection", inverse_view_projection);
  inputs.add("eye", eye);
  if (cut) inputs.add("cut_plane", *cut);
}

}  // namespace limn::render
