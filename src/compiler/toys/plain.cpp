#include <algorithm>

#include "compiler/toys/formats.hpp"
#include "compiler/toys/inputs.hpp"

namespace limn::toys {
namespace {

using Variable = glsl::Variable;

/// Authors declare these as they see fit, so each is a `vec4f`, of which they get the first numbers.
std::optional<std::string> known_value(std::string_view name) {
  static const std::map<std::string_view, std::string_view> as_shadertoys{{"u_resolution", "iResolution"},
                                                                          {"u_time", "iTime"},
                                                                          {"u_delta", "iTimeDelta"},
                                                                          {"u_frame", "iFrame"},
                                                                          {"u_date", "iDate"}};
  if (name == "u_mouse") return "vec4f(toy::pointer(), 0, 0)";
  if (name == "u_pixelDensity") return "vec4f(1)";
  if (name == "v_texcoord") return "vec4f(at / env.size, 0, 1)";
  const auto found = as_shadertoys.find(name);
  const std::optional<Known> known = shadertoy_uniform(found != as_shadertoys.end() ? found->second : name);
  if (!known) return std::nullopt;
  return fmt::format(fmt::runtime(known->width == 1   ? "vec4f(f32({}))"
                                  : known->width == 3 ? "vec4f({}, 0)"
                                                      : "{}"),
                     known->expression);
}

Value narrowed(const Variable& variable, const std::string& four) {
  return {fmt::format("{}({}.{})", variable.type, four, std::string_view("xyzw", width_of(variable)))};
}

class Writer {
 public:
  Writer(Draft& draft, const Words& words) : draft_(draft), words_(words) {}

  Result<> run() {
    const glsl::Unit unit{.version = usual_version, .pieces = {draft_.file}, .prefix = "fs_", .row_step = "-1"};
    LIMN_LET(const Stage stage,
             draft_.add_stage(unit, "", "main", [&](const Variable& variable) { return supply(variable); }));
    const auto is_color = [](const Variable& each) { return each.type == "vec4f" || each.type == "vec3f"; };
    const auto color = std::ranges::find_if(stage.outputs, is_color);
    if (color == stage.outputs.end()) return at(stage.origin.place(), fail("no-color", "this shader writes no colour"));

    draft_.updates.line("shadertoy::follow_pointer();");
    add_inputs();
    glsl::Text& text = draft_.passes;
    text.origin = stage.origin;
    text.append(stage.uniforms);
    text.line("shade (p, blend: .replace) {{ let at = toy::from_bottom(p, env.size);");
    text.append(stage.inputs);
    text.line("{}(); return toy::shown({}{}.rgb); }}", stage.main, stage.name_of(color->name),
              color->length != 0 ? "[0]" : "");
    return {};
  }

 private:
  Result<Value> supply(const Variable& variable) {
    constexpr std::string_view of_size = "Resolution";
    const std::string& name = variable.name;
    if (variable.kind == Variable::Kind::sampler) {
      const auto starts = [&](std::string_view start) { return name.starts_with(start); };
      if (std::ranges::any_of(std::array{"u_buffer", "u_doubleBuffer", "u_pyramid", "u_flood", "u_scene"}, starts))
        return fail("unsupported", "'{}' is drawn by another of glslViewer's passes, which Limn does not run", name);
      if (variable.type != "Texture" || variable.length != 0)
        return fail("unsupported", "'{}' must be one sampler2D, for Limn to give it a picture", name);
      return Value{fmt::format("samplers::Mipmapped({})", picture(name, variable.origin)), "samplers::Mipmapped"};
    }
    if (width_of(variable) == 0 && !variable.initial.empty()) return Value{variable.initial};
    if (width_of(variable) == 0)
      return fail("unsupported", "Limn has no value for '{}', which is a {}", name, type_of(variable));
    if (const std::optional<std::string> known = known_value(name)) return narrowed(variable, *known);
    if (variable.kind == Variable::Kind::input)
      return fail("unsupported",
                  "a fragment shader that runs alone gets only v_texcoord, and not '{}'; if it is a program's stage, "
                  "open the .vert file",
                  name);
    const std::string stem = name.ends_with(of_size) ? name.substr(0, name.size() - of_size.size()) : "";
    if (stem.starts_with("u_tex") || words_.has("sampler2D", stem))
      return narrowed(variable, fmt::format("vec4f(vec2f({}.size), 1, 0)", picture(stem, variable.origin)));
    const Input::Kind kind = variable.type == "bool"  ? Input::Kind::toggle
                             : variable.type == "i32" ? Input::Kind::integer
                                                      : Input::Kind::number;
    inputs_.push_back({.kind = kind,
                       .name = name,
                       .value = std::vector<double>(width_of(variable)),
                       .initial = variable.initial,
                       .origin = variable.origin});
    return Value{inputs_.back().variable()};
  }

  std::string picture(const std::string& name, const Origin& origin) {
    if (std::ranges::count(inputs_, name, &Input::name) == 0) {
      const std::string wanted =
          fmt::format("{0} has nothing to show; give a file with --set {0}=FILE, or use --stand-ins", name);
      inputs_.push_back({.kind = Input::Kind::medium,
                         .name = name,
                         .medium = {.kind = Medium::Kind::picture, .mips = true, .wanted = wanted},
                         .origin = origin});
    }
    return Input{.name = name}.variable();
  }

  void add_inputs() {
    std::vector<std::string> settings;
    for (size_t i = 0; i < Options::channel_count; ++i) {
      if (draft_.options.channels[i].empty()) continue;
      const std::string shadertoys = fmt::format("iChannel{}", i);
      const bool is_shadertoys = std::ranges::count(inputs_, shadertoys, &Input::name) != 0;
      settings.push_back(
          fmt::format("{}={}", is_shadertoys ? shadertoys : fmt::format("u_tex{}", i), draft_.options.channels[i]));
    }
    apply_settings(draft_, inputs_, settings);
    apply_settings(draft_, inputs_, draft_.options.settings);
    for (const Input& input : inputs_) add_input(draft_, input);
  }

  Draft& draft_;
  const Words& words_;
  std::vector<Input> inputs_;
};

}  // namespace

Result<> write_plain(Draft& draft, const Words& words) { return Writer(draft, words).run(); }

}  // namespace limn::toys
