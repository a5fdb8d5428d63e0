#include <algorithm>

#include "base/hash.hpp"
#include "compiler/front/checker.hpp"
#include "compiler/glsl/modules.hpp"
#include "compiler/toys/toys.hpp"

namespace limn::front {
namespace {

constexpr std::array<std::pair<std::string_view, ShaderStage>, 2> stage_extensions{
    {{".vert", ShaderStage::vertex}, {".frag", ShaderStage::fragment}}};

uint64_t hash_of(const Result<std::shared_ptr<const Source>>& source) {
  return hash_text(source ? std::string_view((*source)->text()) : source.error().id);
}

}  // namespace

/// glslang takes far longer than all the rest, so a translation is kept for as long as what it read stays the same.
std::shared_ptr<const ast::File> Checker::translated(const std::string& key, Translate translate) {
  ModuleStore::Translation& kept = inputs_.store.translation(key);
  const auto is_same = [&](const auto& read) { return hash_of(read_source(read.first)) == read.second; };
  const CompileOptions& options = inputs_.options;
  if (!kept.file || kept.flags != options.flags || kept.toy != options.toy ||
      !std::ranges::all_of(kept.reads, is_same)) {
    kept = {.flags = options.flags, .toy = options.toy};
    const auto read = [&](const std::string& path) {
      Result<std::shared_ptr<const Source>> source = read_source(path);
      kept.reads.emplace_back(path, hash_of(source));
      if (source && std::string_view((*source)->text()).substr(0, 4).find('\0') != std::string_view::npos) {
        source = tl::unexpected(
            Diagnostic{"not-utf8", "this is UTF-16, or no text; save the file as UTF-8", {(*source)->name()}});
      }
      return source;
    };
    glsl::Context context{read, options.flags};
    if (std::shared_ptr<const Source> text = translate(context))
      kept.file = inputs_.store.parse_translation(std::move(text));
    kept.diagnostics = std::move(context.diagnostics);
  }
  for (const Diagnostic& each : kept.diagnostics) diagnostics_.add(each);
  return kept.file || kept.diagnostics.empty() ? kept.file : inputs_.store.broken_file();
}

std::shared_ptr<const ast::File> Checker::read_glsl_functions(const std::string& path) {
  return translated(inputs_.resolver->display_name(path), [&](glsl::Context& context) -> std::shared_ptr<const Source> {
    Result<std::shared_ptr<const Source>> file = context.read(path);
    if (file) return glsl::translate_functions(path, *file, context);
    if (file.error().id != "missing-file") context.diagnostics.push_back(std::move(file.error()));
    return nullptr;
  });
}

std::shared_ptr<const ast::File> Checker::read_glsl_stages(const std::string& stem, std::string_view required) {
  return translated(inputs_.resolver->display_name(stem), [&](glsl::Context& context) -> std::shared_ptr<const Source> {
    std::vector<glsl::Unit> units;
    for (const auto& [extension, stage] : stage_extensions) {
      const std::string path = stem + std::string(extension);
      Result<std::shared_ptr<const Source>> file = context.read(path);
      if (file) {
        units.push_back({stage, glsl::lenient_version, {std::move(*file)}, path});
      } else if (path == required || file.error().id != "missing-file") {
        context.diagnostics.push_back(std::move(file.error()));
      }
    }
    return units.empty() || !context.diagnostics.empty() ? nullptr : glsl::translate_stages(units, context);
  });
}

std::shared_ptr<const ast::File> Checker::read_entry_file(const std::string& path) {
  // For a library, a fragment shader is a stage. For a command it is a program, as `limn run` has it.
  if (path.ends_with(".vert") || (path.ends_with(".frag") && inputs_.options.open_ended))
    return read_glsl_stages(path.substr(0, path.rfind('.')), path);
  if (!toys::is_toy(path)) return read_file(path, true);
  // The same file may also be imported, and is then translated otherwise.
  return translated("entry " + inputs_.resolver->display_name(path),
                    [&](glsl::Context& context) -> std::shared_ptr<const Source> {
                      Result<std::shared_ptr<const Source>> file = context.read(path);
                      if (file) return toys::translate(path, *file, inputs_.options.toy, context);
                      context.diagnostics.push_back(std::move(file.error()));
                      return nullptr;
                    });
}

}  // namespace limn::front
