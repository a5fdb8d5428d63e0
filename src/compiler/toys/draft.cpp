#include "compiler/toys/draft.hpp"

#include <algorithm>
#include <filesystem>

namespace limn::toys {
namespace {

using Kind = glsl::Variable::Kind;

std::optional<Value> built_in_input(std::string_view name) {
  if (name == "gl_FragCoord") return Value{"vec4f(at, 0.5, 1)"};
  if (name == "gl_FrontFacing") return Value{"true"};
  if (name == "gl_PointCoord") return Value{"vec2f()"};
  return std::nullopt;
}

}  // namespace

Draft::Draft(const std::string& path, std::shared_ptr<const Source> file, const Options& options,
             glsl::Context& context)
    : path(path), file(std::move(file)), options(options), context(context) {
  declarations.origin = updates.origin = passes.origin = {this->file};
  declarations.line("import std::{{channels, isf, samplers, shadertoy, stand_ins, toy}};");
}

Result<Stage> Draft::add_stage(glsl::Unit unit, std::string header, std::string_view main, Supply supply) {
  Stage stage;
  stage.origin = {unit.pieces.back()};
  stage.prefix = unit.prefix;
  unit.pieces.insert(unit.pieces.begin(), std::make_shared<const Source>("<header>", std::move(header), true));
  if (unit.path.empty()) unit.path = path;

  std::vector<glsl::Variable> variables;
  const std::optional<glsl::Lifted> lifted = glsl::lift(unit, context, [&](const glsl::Variable& variable) {
    return stage.name_of(variables.emplace_back(variable).name);
  });
  if (!lifted) return fail(reported, "");
  declarations.append(lifted->text);
  stage.main = lifted->main;
  const auto written = std::ranges::find(lifted->functions, main, &glsl::Lifted::Function::name);
  if (written != lifted->functions.end()) stage.origin = written->origin;

  for (glsl::Variable& variable : variables) {
    const std::string name = stage.name_of(variable.name);
    move_to(variable.origin);
    if (variable.kind == Kind::output) {
      declarations.line("var<private> {}: {};", name, type_of(variable));
      stage.outputs.push_back(std::move(variable));
      continue;
    }
    const std::optional<Value> built_in = built_in_input(variable.name);
    const Result<Value> value = built_in ? *built_in : supply(variable);
    if (!value)
      return at(variable.origin.file->place_in_line(variable.origin.line, variable.name), Failure(value.error()));
    const bool is_input = variable.kind == Kind::input;
    declarations.line("var{} {}: {};", is_input ? "<private>" : "", name,
                      value->type.empty() ? type_of(variable) : value->type);
    glsl::Text& text = is_input ? stage.inputs : stage.uniforms;
    text.origin = variable.origin;
    text.line("{} = {};", name, value->expression);
  }
  move_to({file});
  return stage;
}

std::pair<std::string, bool> Draft::add_shared(const std::string& name, const std::string& initializer) {
  const auto [entry, is_new] = shared_.try_emplace(initializer, name);
  if (is_new) declarations.line("var {} = {};", entry->second, initializer);
  return {entry->second, is_new};
}

std::string Draft::from_user(std::string_view given) const {
  return (std::filesystem::path(options.folder) / given).lexically_normal().string();
}

void Draft::warn(Failure failure, const Place& place) {
  Diagnostic& warning = context.diagnostics.emplace_back(std::move(failure.value()));
  warning.severity = Severity::warning;
  warning.place = place;
}

Place Draft::find(std::string_view text) const {
  const size_t start = file->text().find(text);
  if (text.empty() || start == std::string::npos) return {file->name()};
  return file->place(static_cast<uint32_t>(start), static_cast<uint32_t>(text.size()));
}

std::shared_ptr<const Source> Draft::finish() && {
  declarations.origin = {file};
  declarations.line("fn frame() {{");
  declarations.append(updates);
  declarations.append(passes);
  declarations.line("}}");
  return std::move(declarations).finish(file->name());
}

std::string type_of(const glsl::Variable& variable) {
  return variable.length == 0 ? variable.type : fmt::format("array<{}, {}>", variable.type, variable.length);
}

size_t width_of(const glsl::Variable& variable) {
  const std::string& type = variable.type;
  if (variable.length != 0) return 0;
  if (type == "vec2f" || type == "vec3f" || type == "vec4f") return type[3] - '0';
  return type == "f32" || type == "i32" || type == "bool" ? 1 : 0;
}

Failure at(Place place, Failure failure) {
  failure.value().place = std::move(place);
  return failure;
}

std::string number(double value) { return fmt::format("f32({:.8e})", value); }

}  // namespace limn::toys
