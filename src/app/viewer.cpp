#include "app/viewer.hpp"

#include <fmt/ranges.h>

#include "base/extension.hpp"
#include "compiler/literal.hpp"

namespace limn::app {
namespace {

std::string angle(float degrees) { return fmt::format("radians({:.8e})", degrees); }
std::string vector(const std::array<float, 3>& parts) { return fmt::format("vec3f({:.8e})", fmt::join(parts, ", ")); }

std::string backdrop(const Background& background) {
  if (background.sky) return ".sky";
  return background.transparent ? ".transparent" : ".plain, color: " + vector(background.color);
}

}  // namespace

bool is_model(std::string_view path) {
  const std::string extension = extension_of(path);
  return extension == ".gltf" || extension == ".glb";
}

std::string write_viewer(std::string_view model, const ModelOptions& options,
                         const std::optional<Background>& background) {
  std::string files = literal(model);
  if (!options.environment.empty()) files += ", " + literal(options.environment);

  std::vector<std::string> members{"curve: ." + options.tone_map, fmt::format("exposure: {:.8e}", options.exposure),
                                   "fov: " + angle(options.fov)};
  if (const auto& orbit = options.orbit) {
    members.push_back(fmt::format("theta: {}, phi: {}", angle(orbit->theta), angle(orbit->phi)));
    if (orbit->radius) members.push_back(fmt::format("radius: {:.8e}", *orbit->radius));
  }
  if (options.target) members.push_back("aimed: true, target: " + vector(*options.target));
  if (background) members.push_back("backdrop: " + backdrop(*background));
  if (options.animation == "none") {
    members.emplace_back("animated: false");
  } else if (options.animation) {
    members.push_back("animation: " + literal(*options.animation));
  }
  return fmt::format(
      "import std::viewer::{{Viewer, exhibit}};\n"
      "let shown = exhibit({});\n"
      "var viewer = Viewer({});\n"
      "fn frame() {{ viewer.show(shown); }}\n",
      files, fmt::join(members, ", "));
}

}  // namespace limn::app
