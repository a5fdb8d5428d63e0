#include "app/export/sources.hpp"

#include <algorithm>

#include "app/export/translation.hpp"
#include "base/fail.hpp"
#include "compiler/compiler.hpp"
#include "compiler/glsl/modules.hpp"
#include "compiler/toys/toys.hpp"

namespace limn::app {
namespace {

using SharedSource = std::shared_ptr<const Source>;

constexpr std::string_view wgsl = ".wgsl";

bool is_ours(std::string_view path) { return path.ends_with(".limn") || path.ends_with(wgsl); }

class Translator {
 public:
  Translator(const assets::Pack& pack, Files& files) : sources_(pack), files_(files) {}

  void add_toy(const std::string& path, const toys::Options& options) {
    if (const Result<SharedSource> file = read(path))
      add(path, [&](glsl::Context& context) { return toys::translate(path, *file, options, context); });
  }

  /// The compiler looks for a module in GLSL just where it has found none in WGSL. Other GLSL was only included.
  void add_imports(const std::string& entry) {
    for (const std::string& path : Compiler().compile(sources_, entry, {.check_only = true}).paths) {
      if (path.ends_with(wgsl) && !sources_.read(path)) add_module(path.substr(0, path.size() - wgsl.size()));
    }
  }

 private:
  void add_module(const std::string& stem) {
    if (const std::string path = stem + ".glsl"; const Result<SharedSource> file = read(path))
      return add(path, [&](glsl::Context& context) { return glsl::translate_functions(path, *file, context); });
    std::vector<glsl::Unit> units;
    for (const auto& [path, stage] :
         {std::pair(stem + ".vert", ShaderStage::vertex), std::pair(stem + ".frag", ShaderStage::fragment)}) {
      if (const Result<SharedSource> file = read(path)) units.push_back({stage, glsl::lenient_version, {*file}, path});
    }
    if (!units.empty())
      add(units.front().path, [&](glsl::Context& context) { return glsl::translate_stages(units, context); });
  }

  void add(const std::string& path, FunctionRef<SharedSource(glsl::Context&)> translate) {
    const auto read_more = [&](const std::string& other) { return read(other); };
    glsl::Context context{read_more};
    const SharedSource translation = translate(context);
    files_[path] = share(encode_translation(translation.get(), context.diagnostics));
  }

  Result<SharedSource> read(const std::string& path) {
    LIMN_LET(std::string text, sources_.read(path));
    return std::make_shared<const Source>(path, std::move(text), false);
  }

  BareSources sources_;
  Files& files_;
};

}  // namespace

Result<std::string> BareSources::read(std::string_view path) {
  if (const auto found = pack_.sources.find(path); found != pack_.sources.end()) return found->second;
  return fail("missing-file", "there is no file '{}'", path);
}

Files ship_sources(const assets::Pack& pack, const toys::Options& toy) {
  Files files;
  Translator translator(pack, files);
  if (toys::is_toy(pack.entry)) {
    translator.add_toy(pack.entry, toy);
    return files;
  }
  for (const auto& [path, text] : pack.sources) {
    if (is_ours(path)) files[path] = share(text);
  }
  if (files.size() != pack.sources.size()) translator.add_imports(pack.entry);
  return files;
}

}  // namespace limn::app
