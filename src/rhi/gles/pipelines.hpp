#pragma once

#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "rhi/gles/objects.hpp"

namespace limn::rhi::gles {

struct GlShader final : ShaderObject {
  std::map<std::string, std::string> texts;  ///< By entry point.
};

struct BindingPlace {
  uint32_t group = 0;
  uint32_t binding = 0;
};

/// GLSL has a texture and its sampler as one.
struct TextureUnit {
  BindingPlace texture;
  std::optional<BindingPlace> sampler;
};

/// The most of each that the validator lets two stages have.
inline constexpr uint32_t max_blocks = 24;
inline constexpr uint32_t max_texture_units = 32;

/// A vertex and a fragment shader, which the driver may still be linking.
class Program {
 public:
  Program(const Context& context, const std::string& vertex, const std::string& fragment);
  ~Program();
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;

  /// Whether it is linked, and the fields below are set. An error's message is only the reason.
  Result<bool> finish(bool wait);

  const GLuint name;
  std::vector<BindingPlace> blocks;  ///< By binding point.
  std::vector<TextureUnit> units;
  GLint first_instance_location = -1;
  uint32_t first_instance = 0;  ///< What that uniform holds.

 private:
  GLint query(GLenum what) const;
  Result<> reflect();
  std::string log() const;

  const Context& context_;
  std::array<GLuint, 2> shaders_{};
  std::optional<Result<>> outcome_;
};

struct GlPipeline final : Object {
  std::shared_ptr<Program> program;
  std::array<Owned<BindLayoutObject>, max_bind_groups> layouts;
  /// The program's, with each binding given as its position in the layout.
  std::vector<BindingPlace> blocks;
  std::vector<TextureUnit> units;
};

Result<Owned<ShaderObject>> make_shader(const ShaderDesc& desc);

/// In GL all but the shaders is state, so pipelines with the same shaders and flags share one program.
class Pipelines {
 public:
  explicit Pipelines(const Context& context) : context_(context) {}

  Result<Owned<Object>> start(const PipelineRecipe& recipe);
  Result<bool> finish(GlPipeline& pipeline, bool wait) const;

 private:
  const Context& context_;
  std::unordered_map<uint64_t, std::weak_ptr<Program>> programs_;  ///< By a hash of their texts.
};

}  // namespace limn::rhi::gles
