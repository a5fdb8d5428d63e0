#include "sketch/sources.hpp"

#include <algorithm>

#include "base/fail.hpp"
#include "base/function_ref.hpp"
#include "base/hash.hpp"
#include "base/parts.hpp"

namespace limn::sketch {
namespace {

constexpr std::string_view no_file = "<no file>.limn";

/// Serves each file as it was when it was first read.
class KeptFiles final : public Resolver {
 public:
  KeptFiles(Resolver& resolver, Texts& texts) : resolver_(resolver), texts_(texts) {}

  Result<std::string> read(std::string_view path) override {
    if (path == no_file) return std::string();
    const std::scoped_lock lock(mutex_);
    if (const auto kept = texts_.find(path); kept != texts_.end()) return kept->second;
    Result<std::string> text = resolver_.read(path);
    if (text) texts_.emplace(path, *text);
    return text;
  }
  std::string display_name(std::string_view path) const override { return resolver_.display_name(path); }

 private:
  Resolver& resolver_;
  std::mutex mutex_;
  Texts& texts_;
};

/// Serves a pack's sources and nothing else. Messages treat the pack as their folder.
class PackedFiles final : public Resolver {
 public:
  PackedFiles(const assets::Pack& pack, std::string name) : pack_(pack), name_(std::move(name)) {}

  Result<std::string> read(std::string_view path) override {
    if (const auto found = pack_.sources.find(path); found != pack_.sources.end()) return found->second;
    return fail("missing-file", "there is no file '{}'", display_name(path));
  }
  std::string display_name(std::string_view path) const override { return fmt::format("{}/{}", name_, path); }

 private:
  const assets::Pack& pack_;
  std::string name_;
};

Diagnostic as_warning(Diagnostic diagnostic) {
  diagnostic.severity = Severity::warning;
  return diagnostic;
}

/// Takes out the definitions that `goes` picks, with a warning for each. Returns whether there were any.
bool drop_if(std::vector<Addition>& definitions, FunctionRef<bool(const Addition&)> goes, std::string_view why,
             std::vector<Diagnostic>& warnings) {
  const auto drop = [&](const Addition& definition) {
    if (!goes(definition)) return false;
    warnings.push_back(as_warning(fail("definition-dropped", "this is no longer in force: {}", why).value()));
    warnings.back().place = Source(definition.name, definition.text, false).place(0, 0);
    return true;
  };
  return std::erase_if(definitions, drop) != 0;
}

/// The names that the two texts do not declare alike.
PathSet edited_names(const std::string& before, const std::string& after) {
  std::map<std::string, uint64_t> differences;
  const auto items_of = [](const std::string& text) { return outline_of(Source({}, text, false).text()).items; };
  for (const Item& item : items_of(before)) differences[item.name] += item.hash;
  for (const Item& item : items_of(after)) differences[item.name] -= item.hash;
  PathSet names;
  for (const auto& [name, difference] : differences) {
    if (difference != 0 && !name.empty()) names.insert(name);
  }
  return names;
}

/// A program's stages are typed one at a time, so for a while they may not fit each other.
void warn_of_misfits(Compilation& compilation, CodeTargets targets) {
  for (const Shaders::Named& program : compilation.shaders->programs()) {
    Result<Blueprint> linked = compilation.shaders->link(program.name, targets);
    if (!linked) compilation.diagnostics.push_back(as_warning(std::move(linked.error())));
  }
}

bool has_error_in(const Compilation& compilation, std::string_view file) {
  return std::ranges::any_of(compilation.diagnostics, [&](const Diagnostic& each) {
    return each.severity == Severity::error && each.place.file == file;
  });
}

bool has(const std::vector<Diagnostic>& all, const Diagnostic& wanted) {
  return std::ranges::any_of(all, [&](const Diagnostic& each) {
    return each.id == wanted.id && each.message == wanted.message && each.place == wanted.place;
  });
}

}  // namespace

CompiledFile compile_file(Compiler& compiler, Resolver& resolver, std::string_view file,
                          const CompileOptions& options) {
  CompiledFile result;
  if (in_browser || !assets::is_pack(file)) {  // An export holds a pack's sources as files.
    result.pack.entry = file;
    KeptFiles kept(resolver, result.pack.sources);
    result.compilation = compiler.compile(kept, file, options);
    return result;
  }
  const std::string name = resolver.display_name(file);
  const Result<std::string> bytes = resolver.read(file);
  Result<assets::Pack> pack = bytes.and_then([&](std::string_view text) { return assets::decode_pack(text, name); });
  if (pack) {
    result.pack = std::move(*pack);
    PackedFiles files(result.pack, name);
    result.compilation = compiler.compile(files, result.pack.entry, options);
  } else {
    pack.error().place.file = name;
    result.compilation = {.diagnostics = {std::move(pack.error())}, .input_hash = hash_text(bytes.value_or(""))};
  }
  result.compilation.paths = {std::string(file)};
  return result;
}

Sources SourceCompiler::compile(Texts texts, std::vector<Addition> definitions, const Addition* statements) {
  CompileOptions options{.targets = options_.targets, .standard_folder = options_.standard_folder, .toy = options_.toy};
  options.additions = definitions;
  if (statements) options.additions.push_back(*statements);
  // A program that does not name the canvas has no variable for it, and one that gains that variable starts from black.
  if (options_.interactive) {
    options.additions.push_back({"<canvas>", "@export fn limn_keep_canvas() { _ = std::texture::canvas; }"});
  }

  Sources sources{.texts = std::move(texts)};
  KeptFiles kept(resolver_, sources.texts);
  NotingResolver noting(kept);
  sources.compilation =
      compile_file(compiler_, noting, options_.entry.empty() ? no_file : options_.entry, options).compilation;
  sources.readings = noting.take_readings();
  sources.readings.erase(std::string(no_file));
  if (sources.compilation.failed()) return sources;

  if (options_.interactive && !statements) warn_of_misfits(sources.compilation, options_.targets);
  for (size_t i = 0; i < definitions.size(); ++i) {
    if (sources.compilation.additions_in_force[i]) sources.definitions.push_back(std::move(definitions[i]));
  }
  return sources;
}

SharedSources SourceCompiler::compile_files(const Sources* in_force) {
  Texts texts;
  std::vector<Addition> definitions = in_force ? in_force->definitions : std::vector<Addition>();
  std::vector<Diagnostic> warnings;
  if (!definitions.empty() && !options_.entry.empty()) {
    const std::string entry = KeptFiles(resolver_, texts).read(options_.entry).value_or("");
    const PathSet edited = edited_names(in_force->texts.at(options_.entry), entry);
    const auto is_edited = [&](const Addition& definition) {
      return std::ranges::any_of(outline_of(definition.text).items,
                                 [&](const Item& item) { return edited.contains(item.name); });
    };
    drop_if(definitions, is_edited, "the file has a newer definition", warnings);
  }

  Sources sources = compile_fitting(std::move(texts), std::move(definitions), warnings);
  sources.messages = sources.compilation.diagnostics;
  if (!sources.compilation.failed()) sources.messages.insert(sources.messages.end(), warnings.begin(), warnings.end());
  return std::make_shared<Sources>(std::move(sources));
}

/// Leaves out the definitions that have errors, and then all of them, if that is what makes the files compile.
Sources SourceCompiler::compile_fitting(Texts texts, std::vector<Addition> definitions,
                                        std::vector<Diagnostic>& warnings) {
  constexpr std::string_view why = "it does not fit what was saved";
  Sources whole = compile(std::move(texts), definitions);
  std::optional<Sources> reduced;
  for (const Sources* last = &whole; last->compilation.failed() && !definitions.empty(); last = &*reduced) {
    const auto has_error = [&](const Addition& definition) { return has_error_in(last->compilation, definition.name); };
    if (!drop_if(definitions, has_error, why, warnings)) {
      drop_if(definitions, [](const Addition&) { return true; }, why, warnings);
    }
    reduced = compile(last->texts, definitions);
  }
  if (!reduced || reduced->compilation.failed()) return whole;

  // A file that only typed definitions import is still watched, and an error in it is that file's to mend.
  for (const auto& [path, reading] : whole.readings) {
    const bool only_for_typed = reduced->readings.emplace(path, reading).second;
    if (only_for_typed && has_error_in(whole.compilation, resolver_.display_name(path))) return whole;
  }
  return std::move(*reduced);
}

SharedSources SourceCompiler::compile_typed(Typed typed, const Sources* in_force) {
  static const Sources nothing;
  const Sources& base = in_force ? *in_force : nothing;
  TypedCode code(std::move(typed));
  std::vector<Addition> definitions = base.definitions;
  if (code.is_definition()) definitions.push_back(code.addition());
  const auto attempt = [&](const TypedCode& form) {
    return compile(base.texts, definitions, form.is_definition() ? nullptr : &form.addition());
  };

  Sources sources = attempt(code);
  if (TypedCode statement = code; sources.compilation.failed() && statement.stop_printing()) {
    // What does not parse as a statement was no call, so the expression's errors stand.
    Sources unprinted = attempt(statement);
    if (std::ranges::count(unprinted.compilation.diagnostics, std::string_view("syntax"), &Diagnostic::id) == 0) {
      sources = std::move(unprinted);
      code = std::move(statement);
    }
  }
  for (const Diagnostic& each : sources.compilation.diagnostics) {
    if (!has(base.compilation.diagnostics, each)) code.show_as_typed(sources.messages.emplace_back(each));
  }
  sources.typed = std::move(code);
  return std::make_shared<Sources>(std::move(sources));
}

}  // namespace limn::sketch
