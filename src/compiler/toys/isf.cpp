#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>

#include "compiler/toys/formats.hpp"
#include "compiler/toys/isf_header.hpp"

namespace limn::toys {
namespace {

using namespace isf;
using Variable = glsl::Variable;

/// The outs of a draw, four numbers to each.
constexpr size_t max_varying_numbers = 64;

/// The extension lets an `int` stand for a `uint`, as in the later versions that some hosts compile with.
constexpr std::string_view both_stages = R"(
#extension GL_ARB_gpu_shader5 : enable
uniform int PASSINDEX, FRAMEINDEX;
uniform float TIME, TIMEDELTA;
uniform vec2 RENDERSIZE;
uniform vec4 DATE;
#define vv_FragNormCoord isf_FragNormCoord
#define vv_vertShaderInit isf_vertShaderInit
vec2 IMG_SIZE(sampler2D image) { return vec2(textureSize(image, 0)); }
vec4 IMG_NORM_PIXEL(sampler2D image, vec2 at) { return textureLod(image, at, 0.0); }
vec4 IMG_PIXEL(sampler2D image, vec2 at) { return IMG_NORM_PIXEL(image, at / IMG_SIZE(image)); }
#define IMG_THIS_NORM_PIXEL(image) IMG_NORM_PIXEL(image, isf_FragNormCoord)
#define IMG_THIS_PIXEL(image) IMG_NORM_PIXEL(image, isf_FragNormCoord)
)";
constexpr std::string_view vertex_stage = R"(
in vec2 isf_corner;
out vec2 isf_FragNormCoord;
void isf_vertShaderInit() {
  isf_FragNormCoord = isf_corner;
  gl_Position = vec4(2.0 * isf_corner - 1.0, 0.0, 1.0);
}
)";
constexpr std::string_view fragment_stage = "in vec2 isf_FragNormCoord;";

std::string_view glsl_type(const Input& input) {
  if (input.kind == Input::Kind::event || input.kind == Input::Kind::toggle) return "bool";
  if (input.kind == Input::Kind::integer) return "int";
  return input.value.size() == 1 ? "float" : input.value.size() == 2 ? "vec2" : "vec4";
}

/// What follows a varying's name to reach each of its numbers. None unless they are floats.
std::vector<std::string> components_of(const Variable& varying) {
  const std::string& type = varying.type;
  std::vector<uint32_t> counts;
  if (varying.length != 0) counts.push_back(varying.length);
  for (const char letter : type == "f32" ? "" : type) {
    if (letter >= '2' && letter <= '4') counts.push_back(letter - '0');
  }
  if (type != "f32" && !type.ends_with('f')) return {};
  std::vector<std::string> paths{""};
  for (const uint32_t count : counts) {
    std::vector<std::string> longer;
    for (const std::string& path : paths) {
      for (uint32_t i = 0; i < count && longer.size() <= max_varying_numbers; ++i)
        longer.push_back(fmt::format("{}[{}]", path, i));
    }
    paths = std::move(longer);
  }
  return paths;
}

/// One function runs every pass, as one program does in other hosts.
class Writer {
 public:
  Writer(Draft& draft, Header header) : draft_(draft), header_(std::move(header)) {}

  Result<> run() {
    add_inputs();
    add_targets();
    LIMN_TRY(add_vertex_stage());
    LIMN_LET(const Stage fragment,
             add_stage({ShaderStage::fragment, usual_version, {draft_.file}, {}, "fs_", "row_step"}, fragment_stage));
    const auto color = std::ranges::find(fragment.outputs, "vec4f", &Variable::type);
    if (color == fragment.outputs.end())
      return at(fragment.origin.place(), fail("no-color", "this shader never writes gl_FragColor"));
    add_pass_function(fragment, fragment.name_of(color->name) + (color->length != 0 ? "[0]" : ""));
    add_passes(fragment.origin);
    return {};
  }

 private:
  void add_uniform(std::string_view type, const std::string& name, std::string expression) {
    uniforms_ += fmt::format("uniform {} {};\n", type, name);
    values_[name] = {std::move(expression)};
  }

  /// Some files use what the first host declares beside each image.
  void add_image(const std::string& name, const std::string& texture) {
    uniforms_ += fmt::format("uniform sampler2D {};\n", name);
    values_[name] = {fmt::format("samplers::Sampled({})", texture), "samplers::Sampled"};
    const std::string stem = name.starts_with('_') ? name : '_' + name;
    add_uniform("vec4", stem + "_imgRect", fmt::format("vec4f(vec2f(), vec2f({}.size))", texture));
    add_uniform("vec2", stem + "_imgSize", fmt::format("vec2f({}.size)", texture));
    add_uniform("bool", stem + "_flip", "false");
  }

  void add_inputs() {
    if (draft_.options.has_channels())
      draft_.warn(fail("bad-setting", "an ISF file has no channels; give an input its file with --set NAME=FILE"));
    apply_settings(draft_, header_.inputs, draft_.options.settings);
    for (Input& input : header_.inputs) {
      // Filters and transitions take it that their pictures have the size that they draw.
      input.medium.fitted = !input.medium.stand_in.empty() || input.name == "inputImage" ||
                            input.name == "startImage" || input.name == "endImage";
      add_input(draft_, input);
      if (const auto sound = header_.sounds.find(input.name); sound != header_.sounds.end()) {
        draft_.declarations.line("let sound_{} = isf::sound({});", input.name, sound->second.width);
        draft_.updates.line("isf::hear(sound_{}, {}, spectrum: {});", input.name, input.variable(),
                            sound->second.spectrum);
        add_image(input.name, "sound_" + input.name);
      } else if (input.kind == Input::Kind::medium) {
        add_image(input.name, input.variable());
      } else {
        add_uniform(glsl_type(input), input.name, input.variable());
      }
    }
    for (const Input& image : header_.imported) {
      draft_.move_to(image.origin);
      add_image(image.name, add_medium(draft_, image.medium, image.name));
    }
  }

  void add_targets() {
    for (const Target& target : header_.targets) {
      draft_.move_to(target.origin);
      draft_.declarations.line("var target_{} = isf::Target({}, persistent: {});", target.name,
                               target.is_float ? ".rgba32float" : ".rgba8unorm", target.persistent);
      draft_.updates.line("target_{}.begin(vec2f({}, {}));", target.name, target.width, target.height);
      add_image(target.name, fmt::format("target_{}.picture", target.name));
    }
  }

  Result<Stage> add_stage(glsl::Unit unit, std::string_view own) {
    unit.least_version = least_version;
    const bool is_fragment = unit.stage == ShaderStage::fragment;
    const auto supply = [&](const Variable& variable) -> Result<Value> {
      if (const auto found = values_.find(variable.name); found != values_.end()) return found->second;
      if (variable.kind == Variable::Kind::input && is_fragment) return varying(variable);
      if (!variable.initial.empty()) return Value{variable.initial};
      return fail("unsupported", "nothing gives '{}' a value; list it in the header's INPUTS", variable.name);
    };
    return draft_.add_stage(std::move(unit), fmt::format("{}{}{}", both_stages, uniforms_, own), "main", supply);
  }

  Result<> add_vertex_stage() {
    const std::string path = std::filesystem::path(draft_.path).replace_extension(".vs");
    Result<std::shared_ptr<const Source>> file = draft_.context.read(path);
    if (!file) return file.error().id == "missing-file" ? Result<>() : Failure(std::move(file.error()));
    LIMN_LET(vertex_, add_stage({ShaderStage::vertex, usual_version, {*file}, path, "vs_"}, vertex_stage));
    if (std::ranges::count(vertex_->outputs, "gl_Position", &Variable::name) != 0) return {};
    return at(vertex_->origin.place(), fail("bad-isf", "this vertex shader must call isf_vertShaderInit()"));
  }

  /// A draw has only so many outs, so all varyings travel as one row of numbers.
  Result<Value> varying(const Variable& input) {
    if (!vertex_) {
      if (input.name == "isf_FragNormCoord") return Value{"at / size"};
      return fail("missing-file", "'{}' comes from a vertex shader, and there is no '{}'", input.name,
                  std::filesystem::path(draft_.file->name()).replace_extension(".vs").string());
    }
    const auto output = std::ranges::find(vertex_->outputs, input.name, &Variable::name);
    if (output == vertex_->outputs.end()) return Value{type_of(input) + "()"};
    if (type_of(*output) != type_of(input))
      return fail("bad-isf", "'{}' has another type in the vertex shader", input.name);
    const std::vector<std::string> components = components_of(input);
    if (components.empty()) return fail("unsupported", "the varying '{}' must be of floats", input.name);
    for (const std::string& each : components) varyings_.push_back(input.name + each);
    if (varyings_.size() > max_varying_numbers)
      return fail("too-large", "with '{}' the varyings have more than {} numbers", input.name, max_varying_numbers);
    return Value{type_of(input) + "()"};
  }

  void add_pass_function(const Stage& fragment, const std::string& color) {
    glsl::Text& text = draft_.declarations;
    text.origin = fragment.origin;
    text.line("var row_step: f32;");
    text.line("fn run_pass(index: i32, into: Texture) {{");
    text.line("let size = vec2f(into.size); let upright = into == canvas; row_step = upright ? -1 : 1; into.clear();");
    text.append(fragment.uniforms);
    if (vertex_) {
      text.append(vertex_->uniforms);
      text.line("draw (vertices: 4, into: into, topology: .triangle_strip, blend: .replace) {{ vertex (v) {{");
      add_vertex_body(*vertex_);
      text.line("}} fragment (p) {{");
    } else {
      text.line("shade (p in into, blend: .replace) {{");
    }
    text.line("let at = vec2f(p.pos.x, upright ? size.y - p.pos.y : p.pos.y);");
    text.append(fragment.inputs);
    for (size_t i = 0; i < varyings_.size(); ++i)
      text.line("{} = p.varying_{}[{}];", fragment.name_of(varyings_[i]), i / 4, i % 4);
    text.line("{0}(); return upright ? toy::shown({1}) : {1};", fragment.main, color);
    text.line("}} }} {}", vertex_ ? "}" : "");
  }

  void add_vertex_body(const Stage& vertex) {
    glsl::Text& text = draft_.declarations;
    text.append(vertex.inputs);
    text.line("{}();", vertex.main);
    for (size_t first = 0; first < varyings_.size(); first += 4) {
      std::array<std::string, 4> parts;
      for (size_t i = 0; i < parts.size(); ++i)
        parts[i] = first + i < varyings_.size() ? vertex.name_of(varyings_[first + i]) : "0";
      text.line("out varying_{} = vec4f({});", first / 4, fmt::to_string(fmt::join(parts, ", ")));
    }
    text.line("return isf::clip({}, upright);", vertex.name_of("gl_Position"));
  }

  /// Only the last pass shows, so an earlier one with no target does nothing.
  void add_passes(const Origin& origin) {
    glsl::Text& text = draft_.passes;
    text.origin = origin;
    for (size_t i = 0; i < header_.passes.size(); ++i) {
      const std::string& name = header_.passes[i];
      const bool is_last = i + 1 == header_.passes.size();
      if (name.empty() && is_last) text.line("profile (\"Pass {0}\") {{ run_pass({0}, canvas); }}", i);
      if (name.empty()) continue;
      text.line("profile (\"Pass {0}: {1}\") {{ run_pass({0}, target_{1}.buffer.back); target_{1}.end(); }}", i, name);
      if (is_last) text.line("profile (\"Show {0}\") {{ isf::show(target_{0}.picture); }}", name);
    }
  }

  Draft& draft_;
  Header header_;
  std::string uniforms_;  ///< GLSL for those that the header gives.
  std::map<std::string, Value> values_{{"PASSINDEX", {"index"}},
                                       {"FRAMEINDEX", {"env.frame"}},
                                       {"TIME", {"env.time"}},
                                       {"TIMEDELTA", {"env.frame == 0 ? 0 : env.delta"}},
                                       {"RENDERSIZE", {"size"}},
                                       {"DATE", {"toy::date()"}},
                                       {"isf_corner", {"vec2f(f32(v.index % 2), f32(v.index / 2))"}}};
  std::optional<Stage> vertex_;
  std::vector<std::string> varyings_;  ///< Each number that both stages use.
};

}  // namespace

Result<> write_isf(Draft& draft) {
  LIMN_LET(Header header, read_header(draft));
  return Writer(draft, std::move(header)).run();
}

}  // namespace limn::toys
