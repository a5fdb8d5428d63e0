#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "compiler/toys/formats.hpp"
#include "compiler/toys/inputs.hpp"
#include "compiler/toys/words.hpp"

namespace limn::toys {
namespace {

using namespace shadertoy;
using Kind = Medium::Kind;

constexpr std::string_view uniforms = R"(
precision highp float;
precision highp int;
precision highp sampler3D;
#define HW_PERFORMANCE 1
uniform vec3 iResolution, iChannelResolution[4];
uniform float iTime, iTimeDelta, iFrameRate, iSampleRate, iChannelTime[4];
uniform int iFrame;
uniform vec4 iMouse, iDate;
out vec4 shadertoy_out_color;
)";

// These come before the author's code, so that no macro of theirs reaches them.
constexpr std::string_view plain_main = R"(
void mainImage(out vec4 color, in vec2 at);
void main() { mainImage(shadertoy_out_color, gl_FragCoord.xy); }
)";
constexpr std::string_view cube_main = R"(
in vec3 shadertoy_direction;
void mainCubemap(out vec4 color, in vec2 at, in vec3 origin, in vec3 direction);
void main() { mainCubemap(shadertoy_out_color, gl_FragCoord.xy, vec3(0), shadertoy_direction); }
)";
/// A pixel whose assertion fails is red, or the colour that its number picks.
constexpr std::string_view asserting_main = R"(
int shadertoy_failure = -1;
void st_assert(bool holds, int number) {
  if (!holds) shadertoy_failure = max(shadertoy_failure, int(min(uint(number), 3u)));
}
void st_assert(bool holds) { st_assert(holds, 0); }
void mainImage(out vec4 color, in vec2 at);
void main() {
  mainImage(shadertoy_out_color, gl_FragCoord.xy);
  bvec4 failed = equal(ivec4(shadertoy_failure), ivec4(0, 1, 2, 3));
  if (any(failed)) shadertoy_out_color.rgb = vec3(failed.x || failed.w, failed.y || failed.w, failed.z);
}
)";

/// What the site once had, and what it is now. Many shaders declare these for themselves.
constexpr std::array<std::pair<std::string_view, std::string_view>, 8> old_names{{{"iGlobalTime", "iTime"},
                                                                                  {"iGlobalFrame", "iFrame"},
                                                                                  {"iGlobalDelta", "iTimeDelta"},
                                                                                  {"texture2D", "texture"},
                                                                                  {"textureCube", "texture"},
                                                                                  {"texture2DLodEXT", "textureLod"},
                                                                                  {"textureCubeLodEXT", "textureLod"},
                                                                                  {"texture2DGradEXT", "textureGrad"}}};

std::string_view stem_of(Slot slot) {
  static constexpr std::array stems{"a", "b", "c", "d", "cube", "image"};
  return stems[static_cast<size_t>(slot)];
}

bool is_cube(const Channel& channel) {
  return channel.pass ? channel.pass == Slot::cube : channel.medium.kind == Kind::cube;
}
bool is_volume(const Channel& channel) { return channel.medium.kind == Kind::volume; }

class Writer {
 public:
  Writer(Draft& draft, Toy toy) : draft_(draft), toy_(std::move(toy)) {}

  Result<> run() {
    apply_settings(draft_, {}, draft_.options.settings);
    for (size_t i = 0; i < Options::channel_count; ++i) choose_channel(i);
    draft_.updates.line("shadertoy::follow_pointer();");
    for (const auto& [slot, pass] : toy_.passes) LIMN_TRY(add_pass(slot, pass));
    return {};
  }

 private:
  void choose_channel(size_t index) {
    const std::string& given = draft_.options.channels[index];
    if (given.empty()) return;
    bool taken = false;
    for (auto& [slot, pass] : toy_.passes) {
      Channel& channel = pass.channels[index];
      if (channel.pass || channel.medium.kind == Kind::keyboard) continue;
      if (channel.medium.kind == Kind::none) channel = {.medium = {.mips = true}, .repeats = true};
      channel.medium.choose(draft_, given);
      taken = true;
    }
    if (!taken)
      draft_.warn(fail("bad-setting", "cannot set channel {}: it is a buffer or the keyboard in every pass", index));
  }

  std::string header(Slot slot, const Pass& pass) const {
    Words words;
    for (const auto& each : toy_.common) words.add(each->text());
    words.add(pass.code->text());
    const auto lacks = [&](std::string_view name) { return words.has(name) && !words.declares(name); };

    std::string text(uniforms);
    for (size_t i = 0; i < pass.channels.size(); ++i) {
      const Channel& channel = pass.channels[i];
      text += fmt::format("uniform sampler{} iChannel{};\n",
                          is_cube(channel)     ? "Cube"
                          : is_volume(channel) ? "3D"
                                               : "2D",
                          i);
    }
    for (const auto& [old, now] : old_names) {
      if (lacks(old)) text += fmt::format("#define {} {}\n", old, now);
    }
    if (slot != Slot::image) return text.append(slot == Slot::cube ? cube_main : plain_main);
    return text.append(lacks("st_assert") ? asserting_main : plain_main);
  }

  /// One that no pass draws stays zero.
  std::string buffer(Slot slot) {
    const std::string name = fmt::format("buffer_{}", stem_of(slot));
    if (declared_.insert(slot).second)
      draft_.declarations.line("var {} = {}();", name, slot == Slot::cube ? "shadertoy::CubeBuffer" : "toy::Buffer");
    return name;
  }

  std::string texture(Slot slot, size_t index) {
    const Channel& channel = toy_.passes[slot].channels[index];
    if (channel.pass) return buffer(*channel.pass) + ".front";
    return add_medium(draft_, channel.medium, fmt::format("{}_{}", stem_of(slot), index));
  }

  Value sampler(Slot slot, size_t index) {
    const Channel& channel = toy_.passes[slot].channels[index];
    const Kind kind = channel.medium.kind;
    const bool mips = channel.medium.mips && kind != Kind::keyboard && kind != Kind::sound && kind != Kind::microphone;
    std::string shown = texture(slot, index);
    if (mips && channel.pass) shown = fmt::format("channels::mipmapped({})", shown);
    const std::string_view filter = channel.nearest || kind == Kind::keyboard ? ".nearest" : ".linear";
    const std::string_view wrap = channel.repeats && kind != Kind::keyboard ? ".repeat" : ".clamp";
    const auto make = [&](const std::string& type, auto... settings) {
      return Value{fmt::format("{}({}, {})", type, shown, fmt::join(std::array{settings...}, ", ")), type};
    };
    if (is_cube(channel)) return mips ? Value{shown} : make("samplers::SampledCube", filter);
    if (is_volume(channel)) return make("samplers::Sampled3d", filter, wrap);
    return mips ? make("samplers::Mipmapped", wrap) : make("samplers::Sampled", filter, wrap);
  }

  Value supply(Slot slot, const Pass& pass, const glsl::Variable& variable) {
    const auto for_each_channel = [](auto describe) {
      return Value{
          fmt::format("[{}]", fmt::join(std::array{describe(0), describe(1), describe(2), describe(3)}, ", "))};
    };
    const auto resolution = [&](size_t index) {
      return is_there(pass.channels[index]) ? fmt::format("shadertoy::resolution({})", texture(slot, index))
                                            : "vec3f()";
    };
    const std::string& name = variable.name;
    if (name == "shadertoy_direction") return {"shadertoy::direction(p.uv, face)"};
    if (name == "iResolution" && slot == Slot::cube) return {"shadertoy::cube_resolution"};
    if (const std::optional<Known> known = shadertoy_uniform(name); known && width_of(variable) == known->width)
      return {fmt::format("{}({})", variable.type, known->expression)};
    if (name == "iChannelResolution") return for_each_channel(resolution);
    if (name == "iChannelTime")
      return for_each_channel([&](size_t index) { return pass.channels[index].medium.plays() ? "env.time" : "0f"; });
    // The site never sets a uniform of the author's own. A sampler is then the first channel, and all else as it
    // starts.
    if (variable.kind != glsl::Variable::Kind::sampler)
      return {variable.initial.empty() ? type_of(variable) + "()" : variable.initial};
    size_t index = pass.channels.size() - 1;
    while (index > 0 && name != fmt::format("iChannel{}", index)) --index;
    return sampler(slot, index);
  }

  /// A bare file wants a picture in every channel, and lacks one only when it samples it.
  bool is_there(const Channel& channel) const {
    if (channel.pass || channel.medium.kind == Kind::none) return channel.pass.has_value();
    return channel.medium.kind != Kind::picture || !channel.medium.path.empty() || draft_.options.stand_ins;
  }

  Result<> add_pass(Slot slot, const Pass& pass) {
    glsl::Unit unit{.version = "300 es",
                    .pieces = toy_.common,
                    .prefix = fmt::format("{}_", stem_of(slot)),
                    .least_version = least_version};
    unit.pieces.push_back(pass.code);
    if (slot == Slot::image) unit.row_step = "-1";
    const auto supplied = [&](const glsl::Variable& variable) { return supply(slot, pass, variable); };
    LIMN_LET(const Stage stage, draft_.add_stage(std::move(unit), header(slot, pass),
                                                 slot == Slot::cube ? "mainCubemap" : "mainImage", supplied));
    glsl::Text& text = draft_.passes;
    text.origin = stage.origin;
    text.line("profile (\"{}\") {{", name_of(slot));
    text.append(stage.uniforms);
    if (slot == Slot::image) {
      text.line("shade (p, blend: .replace) {{ let at = toy::from_bottom(p, env.size);");
    } else if (slot == Slot::cube) {
      text.line("for (face in 0..6) {{ shade (p in {}.faces[face]) {{ let at = p.pos;", buffer(slot));
    } else {
      text.line("shade (p in {}.back) {{ let at = p.pos;", buffer(slot));
    }
    text.append(stage.inputs);
    const std::string color = stage.name_of("shadertoy_out_color");
    text.line("{}(); return {}; }}", stage.main,
              slot == Slot::image ? fmt::format("toy::shown({}.rgb)", color) : color);
    if (slot == Slot::cube) text.line("}}");
    if (slot != Slot::image) text.line("{}.swap();", buffer(slot));
    text.line("}}");
    return {};
  }

  Draft& draft_;
  Toy toy_;
  std::set<Slot> declared_;
};

}  // namespace

std::optional<Known> shadertoy_uniform(std::string_view name) {
  static const std::map<std::string_view, Known> all{
      {"iResolution", {"vec3f(env.size, 1)", 3}}, {"iTime", {"env.time"}},   {"iTimeDelta", {"env.delta"}},
      {"iFrameRate", {"1 / env.delta"}},          {"iFrame", {"env.frame"}}, {"iMouse", {"shadertoy::mouse", 4}},
      {"iDate", {"shadertoy::date()", 4}},        {"iSampleRate", {"44100"}}};
  const auto* old = std::ranges::find(old_names, name, &decltype(old_names)::value_type::first);
  const auto found = all.find(old != old_names.end() ? old->second : name);
  return found != all.end() ? std::optional(found->second) : std::nullopt;
}

Result<> write_shadertoy(Draft& draft, Toy toy) { return Writer(draft, std::move(toy)).run(); }

}  // namespace limn::toys
