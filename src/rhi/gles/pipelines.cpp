#include "rhi/gles/pipelines.hpp"

#include <algorithm>
#include <cstdio>

#include "base/hash.hpp"

namespace limn::rhi::gles {
namespace {

constexpr std::string_view version_line = "#version 300 es\n";
constexpr uint32_t max_stride = 255;

Result<std::string> specialise(const RecipeStage& stage, std::string_view definitions) {
  const auto& shader = static_cast<const GlShader&>(*stage.shader);
  const auto text = shader.texts.find(stage.entry);
  if (text == shader.texts.end()) {
    return fail("missing-entry-point", "'{}' has no entry point '{}'", shader.label, stage.entry);
  }
  return std::string(text->second).insert(version_line.size(), definitions);
}

}  // namespace

Program::Program(const Context& context, const std::string& vertex, const std::string& fragment)
    : name(context.gl.CreateProgram()), context_(context) {
  const Functions& gl = context.gl;
  const auto compile = [&](GLenum stage, const char* text) {
    const GLuint shader = gl.CreateShader(stage);
    gl.ShaderSource(shader, 1, &text, nullptr);
    gl.CompileShader(shader);
    gl.AttachShader(name, shader);
    return shader;
  };
  // Asking how the compiles went would wait for them. If one fails, so does the link.
  shaders_ = {compile(GL_VERTEX_SHADER, vertex.c_str()), compile(GL_FRAGMENT_SHADER, fragment.c_str())};
  gl.LinkProgram(name);
}

Program::~Program() {
  if (!context_.enter()) return;
  for (const GLuint shader : shaders_) context_.gl.DeleteShader(shader);
  context_.gl.DeleteProgram(name);
}

GLint Program::query(GLenum what) const {
  GLint value = 0;
  context_.gl.GetProgramiv(name, what, &value);
  return value;
}

Result<bool> Program::finish(bool wait) {
  if (!outcome_) {
    if (!wait && context_.extensions.parallel_compile && !query(GL_COMPLETION_STATUS_KHR)) return false;
    outcome_ = query(GL_LINK_STATUS) ? reflect() : fail_system("pipeline-failed", "{}", log());
  }
  return outcome_->map([] { return true; });
}

std::string Program::log() const {
  std::string text;
  const auto append = [&](auto get, GLuint object) {
    std::array<char, 2048> part{};
    get(object, part.size(), nullptr, part.data());
    text += part.data();
  };
  for (const GLuint shader : shaders_) append(context_.gl.GetShaderInfoLog, shader);
  append(context_.gl.GetProgramInfoLog, name);
  return text;
}

// NOLINTBEGIN(bugprone-unchecked-string-to-number-conversion): the compiler wrote these numbers.
Result<> Program::reflect() {
  const Functions& gl = context_.gl;
  std::array<char, 64> word{};
  blocks.resize(query(GL_ACTIVE_UNIFORM_BLOCKS));
  for (GLuint i = 0; i < blocks.size(); ++i) {
    gl.GetActiveUniformBlockName(name, i, word.size(), nullptr, word.data());
    if (std::sscanf(word.data(), "limn_block_%u_%u", &blocks[i].group, &blocks[i].binding) != 2) {
      return fail("bad-shader", "the name of block '{}' gives no binding", word.data());
    }
    gl.UniformBlockBinding(name, i, i);
  }

  gl.UseProgram(name);
  for (GLint i = 0, count = query(GL_ACTIVE_UNIFORMS); i < count; ++i) {
    GLint elements = 0;
    GLenum type = 0;
    gl.GetActiveUniform(name, i, word.size(), nullptr, &elements, &type, word.data());
    BindingPlace texture;
    BindingPlace sampler;
    const int numbers = std::sscanf(word.data(), "limn_texture_%u_%u_%u_%u", &texture.group, &texture.binding,
                                    &sampler.group, &sampler.binding);
    if (numbers < 2) continue;
    gl.Uniform1i(gl.GetUniformLocation(name, word.data()), units.size());
    units.push_back({texture, numbers == 4 ? std::optional(sampler) : std::nullopt});
  }
  first_instance_location = gl.GetUniformLocation(name, "limn_first_instance");
  if (blocks.size() > max_blocks || units.size() > max_texture_units) {
    return fail("too-many-bindings", "OpenGL ES takes at most {} blocks, and {} pairs of a texture and a sampler",
                max_blocks, max_texture_units);
  }
  return context_.check("link");
}
// NOLINTEND(bugprone-unchecked-string-to-number-conversion)

Result<Owned<ShaderObject>> make_shader(const ShaderDesc& desc) {
  if (desc.glsl.empty()) return fail("bad-shader", "'{}' has no GLSL, which OpenGL ES needs", desc.label);
  auto shader = std::make_shared<GlShader>();
  for (const auto& [entry, text] : desc.glsl) {
    if (!text.starts_with(version_line)) return fail("bad-shader", "'{}' is not GLSL ES 3.00", desc.label);
    shader->texts.emplace(entry, text);
  }
  return shader;
}

Result<Owned<Object>> Pipelines::start(const PipelineRecipe& recipe) {
  LIMN_TRY(context_.enter());
  if (std::ranges::any_of(recipe.vertex_buffers, [](const auto& buffer) { return buffer.stride > max_stride; })) {
    return fail("bad-vertex-layout", "'{}': on OpenGL ES a stride can be at most {}", recipe.label, max_stride);
  }
  std::string definitions = context_.extensions.clip_control ? "#define LIMN_CLIP_CONTROL\n" : "";
  for (const uint32_t flag : recipe.flags) definitions += fmt::format("#define LIMN_FLAG_{}\n", flag);
  LIMN_LET(const std::string vertex, specialise(recipe.stages[0], definitions));
  LIMN_LET(const std::string fragment, recipe.stages.size() > 1 ? specialise(recipe.stages[1], definitions)
                                                                : fmt::format("{}void main() {{}}\n", version_line));

  std::erase_if(programs_, [](const auto& entry) { return entry.second.expired(); });
  std::weak_ptr<Program>& shared = programs_[hash_text(fragment, hash_text(vertex))];
  auto pipeline = std::make_shared<GlPipeline>();
  pipeline->label = recipe.label;
  pipeline->layouts = recipe.layouts;
  pipeline->program = shared.expired() ? std::make_shared<Program>(context_, vertex, fragment) : shared.lock();
  shared = pipeline->program;
  return pipeline;
}

Result<bool> Pipelines::finish(GlPipeline& pipeline, bool wait) const {
  LIMN_TRY(context_.enter());
  Result<bool> linked = pipeline.program->finish(wait);
  if (!linked) linked.error().message.insert(0, fmt::format("cannot build '{}': ", pipeline.label));
  if (!linked || !*linked) return linked;

  const auto locate = [&](BindingPlace& place, BindingType first, BindingType last) -> Result<> {
    const BindLayoutObject* layout = place.group < max_bind_groups ? pipeline.layouts[place.group].get() : nullptr;
    for (uint32_t position = 0; layout && position < layout->entries.size(); ++position) {
      const BindingType type = layout->entries[position].type;
      if (layout->numbers[position] != place.binding || type < first || type > last) continue;
      place.binding = position;
      return {};
    }
    return fail("layout-mismatch", "'{}' uses binding {} of group {} as its layout does not allow", pipeline.label,
                place.binding, place.group);
  };
  using enum BindingType;
  pipeline.blocks = pipeline.program->blocks;
  pipeline.units = pipeline.program->units;
  for (BindingPlace& block : pipeline.blocks) LIMN_TRY(locate(block, uniform_buffer, uniform_buffer));
  for (TextureUnit& unit : pipeline.units) {
    LIMN_TRY(locate(unit.texture, texture, texture));
    if (unit.sampler) LIMN_TRY(locate(*unit.sampler, sampler, comparison_sampler));
  }
  return true;
}

}  // namespace limn::rhi::gles
