#include "compiler/glsl/glslang.hpp"

#include <glslang/Public/ResourceLimits.h>
#include <glslang/Public/ShaderLang.h>
#include <glslang/SPIRV/GlslangToSpv.h>

#include <charconv>
#include <deque>

#include "base/numbers.hpp"

namespace limn::glsl::library {
namespace {

constexpr int unused_default_version = 100;

/// Takes `start` off the front of `text`, if it is there.
bool take(std::string_view& text, std::string_view start) {
  const bool there = text.starts_with(start);
  if (there) text.remove_prefix(start.size());
  return there;
}

uint32_t take_number(std::string_view& text) {
  uint32_t number = 0;
  text.remove_prefix(std::from_chars(text.data(), text.data() + text.size(), number).ptr - text.data());
  return number;
}

/// `f(vf2; calling g(` becomes `f() calling g()`.
std::string without_signatures(std::string text) {
  for (size_t open = 0; (open = text.find('(', open)) != std::string::npos; ++open)
    text.replace(open + 1, std::min(text.find(' ', open), text.size()) - open - 1, ")");
  return text;
}

/// An error is `ERROR: file:line: 'token' : message` or `ERROR: Linking ... stage: message`. Indented lines go on with
/// it.
void read_log(std::string_view log, std::vector<Error>& errors) {
  bool goes_on = false;
  for (size_t end = 0; (end = log.find('\n')) != std::string_view::npos; log.remove_prefix(end + 1)) {
    std::string_view line = log.substr(0, end);
    if (goes_on && line.starts_with(' ')) {
      errors.back().message += ' ' + without_signatures(std::string(trim(line)));
      continue;
    }
    goes_on = take(line, "ERROR: ") && line.find("No code generated") == std::string_view::npos &&
              line.find("compilation terminated") == std::string_view::npos;
    if (!goes_on) continue;
    Error& error = errors.emplace_back();
    if (take(line, "Linking ")) line.remove_prefix(line.find(':') + 1);
    error.file = take_number(line);
    if (take(line, ":")) error.line = take_number(line);
    if (const size_t close = line.find("' :", 3); take(line, ": '") && close != std::string_view::npos) {
      error.token = line.substr(0, close - 3);
      line.remove_prefix(close);
    }
    error.message = trim(line);
    if (error.message.starts_with("No function definition")) error.message = "there is no body for";
    if (error.message == "memory exhausted") error.message = "statements nest too deeply, counting each 'else if'";
    if (error.message.starts_with("Recursion detected")) error.message = "GLSL has no recursion, but there is";
  }
}

class Includer final : public glslang::TShader::Includer {
 public:
  explicit Includer(Include include) : include_(include) {}

  IncludeResult* includeLocal(const char* name, const char* includer, size_t depth) override {
    std::string_view from = includer;
    std::optional<Included> found = include_(name, take_number(from), depth);
    // Without one, glslang would ask for a system header too, and then report it again.
    const Included& kept = texts_.emplace_back(std::move(found).value_or(Included{}));
    return &results_.emplace_back(std::to_string(kept.file), kept.text.data(), kept.text.size(), nullptr);
  }
  IncludeResult* includeSystem(const char* name, const char* includer, size_t depth) override {
    return includeLocal(name, includer, depth);
  }
  void releaseInclude(IncludeResult* /*result*/) override {}

 private:
  Include include_;
  std::deque<Included> texts_;
  std::deque<IncludeResult> results_;
};

/// glslang keeps pointers to its text and its length.
class Stage {
 public:
  explicit Stage(Input input)
      : text_(input.text.data()),
        length_(static_cast<int>(input.text.size())),
        vulkan_(input.vulkan),
        shader_(language_of(input.stage)) {
    shader_.setStringsWithLengths(&text_, &length_, 1);
    if (!vulkan_) return;
    shader_.setEnvInput(glslang::EShSourceGlsl, shader_.getStage(), glslang::EShClientVulkan, 100);
    shader_.setEnvClient(glslang::EShClientVulkan, glslang::EShTargetVulkan_1_0);
    shader_.setEnvTarget(glslang::EShTargetSpv, glslang::EShTargetSpv_1_0);
  }

  glslang::TShader& shader() { return shader_; }
  /// Relaxed errors are those that drivers let pass, such as a global whose first value is no constant.
  EShMessages rules(unsigned more = 0) const {
    return static_cast<EShMessages>(more | EShMsgRelaxedErrors | EShMsgSuppressWarnings | EShMsgCascadingErrors |
                                    (vulkan_ ? EShMsgSpvRules | EShMsgVulkanRules : 0));
  }

 private:
  /// Also starts glslang, which only a program that has GLSL should pay for.
  static EShLanguage language_of(ShaderStage stage) {
    [[maybe_unused]] static const bool started = glslang::InitializeProcess();
    return stage == ShaderStage::vertex ? EShLangVertex : EShLangFragment;
  }

  const char* text_;
  int length_;
  bool vulkan_;
  glslang::TShader shader_;
};

}  // namespace

std::optional<std::string> preprocess(Input input, Include include, std::vector<Error>& errors) {
  Stage stage(input);
  Includer includer(include);
  std::string text;
  if (stage.shader().preprocess(GetDefaultResources(), unused_default_version, ENoProfile, false, false, stage.rules(),
                                &text, includer)) {
    return text;
  }
  read_log(stage.shader().getInfoLog(), errors);
  return std::nullopt;
}

std::optional<std::vector<uint32_t>> compile(Input input, bool keep_uncalled, std::vector<Error>& errors) {
  Stage stage(input);
  if (!stage.shader().parse(GetDefaultResources(), unused_default_version, false, stage.rules())) {
    read_log(stage.shader().getInfoLog(), errors);
    return std::nullopt;
  }
  glslang::TProgram program;
  program.addShader(&stage.shader());
  if (!program.link(stage.rules(keep_uncalled ? EShMsgKeepUncalled : EShMsgDefault))) {
    read_log(program.getInfoLog(), errors);
    return std::nullopt;
  }
  glslang::SpvOptions options;
  options.generateDebugInfo = true;
  spv::SpvBuildLogger logger;
  std::vector<uint32_t> words;
  glslang::GlslangToSpv(*program.getIntermediate(stage.shader().getStage()), words, &logger, &options);
  const std::string gaps = logger.getAllMessages();
  if (gaps.find("Missing functionality") == std::string::npos) return words;
  errors.push_back({.message = gaps.substr(0, gaps.find('\n'))});
  return std::nullopt;
}

}  // namespace limn::glsl::library
