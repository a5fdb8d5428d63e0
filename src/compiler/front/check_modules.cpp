#include <fmt/format.h>

#include <algorithm>

#include "base/hash.hpp"
#include "compiler/front/checker.hpp"

namespace limn::front {
namespace {

constexpr size_t max_modules = 1000;

/// The file of a module, less its extension.
std::string file_stem(std::span<const std::string_view> path) {
  std::string stem;
  for (const std::string_view segment : path.subspan(1)) (stem += stem.empty() ? "" : "/") += segment;
  return stem;
}

std::string module_key(std::span<const std::string_view> path) { return std::string(path[0]) + ':' + file_stem(path); }

Diagnostic too_large(const std::string& name) {
  return {"too-large", fmt::format("a source file may hold at most {} bytes", ModuleStore::max_source_bytes), {name}};
}

}  // namespace

SourceModule* Checker::open_entry() {
  wgsl_ = open_module(std::array<std::string_view, 2>{"std", "wgsl"});
  prelude_ = open_module(std::array<std::string_view, 2>{"std", "prelude"});
  const std::string entry(inputs_.entry);
  const std::shared_ptr<const ast::File> file =
      inputs_.resolver != nullptr ? read_entry_file(entry) : inputs_.store.standard_file(entry);
  if (!file) return nullptr;
  std::vector<std::string_view> path{inputs_.resolver != nullptr ? "package" : "std"};
  std::string_view rest = inputs_.entry.substr(0, inputs_.entry.rfind('.'));
  for (size_t slash = rest.find('/'); slash != std::string_view::npos; slash = rest.find('/')) {
    path.push_back(rest.substr(0, slash));
    rest.remove_prefix(slash + 1);
  }
  path.push_back(rest);
  // `package::name` also finds what the entry file declares.
  return entry_ = modules_by_path_["package:"] = add_module(std::move(path), file);
}

void Checker::open_additions() {
  for (const Addition& each : inputs_.options.additions) {
    inputs_.hash = hash_text(each.text, inputs_.hash);
    if (each.text.size() > ModuleStore::max_source_bytes) return diagnostics_.add(too_large(each.name));
    inputs_.additions.push_back(inputs_.store.parse(each.name, each.text));
    additions_.push_back(add_module(entry_->path, inputs_.additions.back(), entry_));
  }
}

void Checker::open_wanted_modules() {
  for (const std::string& name : inputs_.options.modules) {
    std::vector<std::string_view> path;
    for (size_t start = 0, end = 0; end != std::string::npos; start = end + 2) {
      end = name.find("::", start);
      path.push_back(text(inputs_.store.symbols.intern(std::string_view(name).substr(start, end - start))));
    }
    if (path[0] != "std" || open_module(path) == nullptr)
      diagnostics_.add({"unknown-module", fmt::format("std has no module '{}'", name)});
  }
}

std::shared_ptr<const ast::File> Checker::read_standard_file(const std::string& path) {
  const std::string& folder = inputs_.options.standard_folder;
  if (!folder.empty() && (path.starts_with("render/") || path.starts_with("effects"))) {
    if (auto file = read_file(fmt::format("{}/{}", folder, path), false)) return file;
  }
  return inputs_.store.standard_file(path);
}

/// The compile depends on the path from then on, whether or not there is such a file.
Result<std::shared_ptr<const Source>> Checker::read_source(const std::string& path) {
  const auto [known, is_new] = read_.try_emplace(path);
  if (!is_new) return known->second;
  inputs_.paths.push_back(path);
  const std::string name = inputs_.resolver->display_name(path);
  Result<std::string> bytes = inputs_.resolver->read(path);
  inputs_.hash = hash_text(bytes ? std::string_view(*bytes) : bytes.error().id, hash_text(path, inputs_.hash));
  if (bytes && bytes->size() > ModuleStore::max_source_bytes) bytes = tl::unexpected(too_large(name));
  if (bytes) return known->second = std::make_shared<const Source>(name, std::move(*bytes), false);
  bytes.error().place.file = name;
  return known->second = tl::unexpected(std::move(bytes.error()));
}

/// Null if the file is not there, which is an error only if it is `required`.
std::shared_ptr<const ast::File> Checker::read_file(const std::string& path, bool required) {
  Result<std::shared_ptr<const Source>> source = read_source(path);
  if (source) return inputs_.store.user_file(std::move(*source));
  if (required || source.error().id != "missing-file") diagnostics_.add(std::move(source.error()));
  return nullptr;
}

SourceModule* Checker::open_module(std::span<const std::string_view> path) {
  const auto [known, is_new] = modules_by_path_.try_emplace(module_key(path));
  if (!is_new || modules_.size() > max_modules) return known->second;
  const std::string stem = file_stem(path);
  std::shared_ptr<const ast::File> file;
  if (path[0] == "std") {
    file = read_standard_file(stem + ".limn");
  } else {
    file = read_file(stem + ".limn", false);
    if (!file) file = read_file(stem + ".wgsl", false);
    if (!file) file = read_glsl_functions(stem + ".glsl");
    if (!file) file = read_glsl_stages(stem);
  }
  return file ? add_module({path.begin(), path.end()}, std::move(file)) : nullptr;
}

SourceModule* Checker::add_module(std::vector<std::string_view> path, std::shared_ptr<const ast::File> file,
                                  SourceModule* home) {
  const uint32_t base = inputs_.sources.add(file->source);
  SourceModule& module = modules_.emplace_back(std::move(path), std::move(file), base);
  module.home = home != nullptr ? home : &module;
  if (home == nullptr) modules_by_path_[module_key(module.path)] = &module;
  const Locals scope(*this, &module, {});
  for (const SyntaxError& each : module.file->errors) diagnostics_.add(at(each.span), each.id, each.message);
  if (module.file->lost_track) return &module;
  directives(module);

  const std::span<Entity> entities = arena_.make_array<Entity>(module.file->declarations.size());
  module.names.reserve(entities.size());
  size_t count = 0;
  for (const ast::Decl& decl : module.file->declarations) {
    if (!decl.damaged && !enabled(decl.attributes)) continue;
    Entity& entity = entities[count++];
    entity.decl = &decl;
    entity.module = &module;
    if (decl.damaged) entity.state = Entity::State::failed;
    if (decl.name) add_entity(module, entity);
  }
  module.entities = entities.first(count);
  return &module;
}

void Checker::add_entity(SourceModule& module, Entity& entity) {
  const auto [slot, is_new] = module.home->names.emplace(entity.decl->name.symbol, &entity);
  entity.first_declared = is_new ? at(entity.decl->name.span).start : slot->second->first_declared;
  if (is_new) return;
  Entity* last = slot->second;
  if (last->module != &module) {
    for (; last != nullptr; last = last->next_overload) last->replaced = true;
    module.home->names[entity.decl->name.symbol] = &entity;
    return;
  }
  if (strict() || last->decl->kind != ast::DeclKind::function || entity.decl->kind != ast::DeclKind::function) {
    error(at(entity.decl->name.span), "redeclared", "'{}' is already declared", text(entity.decl->name.symbol));
    diagnostics_.note(at(last->decl->name.span), "first declared here");
    return;
  }
  while (last->next_overload != nullptr) last = last->next_overload;
  last->next_overload = &entity;
}

bool Checker::enabled(ast::List<ast::Attribute> attributes) {
  return std::ranges::all_of(attributes, [&](const ast::Attribute& each) {
    if (each.name.symbol != Symbol::kw_if) return true;
    if (each.arguments.size() == 1) return flag_holds(*each.arguments[0].value);
    error(at(each.name.span), "bad-attribute", "@if takes one condition");
    return true;
  });
}

bool Checker::flag_holds(const ast::Expr& condition) {
  if (const auto* name = condition.as_if<ast::Name>()) {
    return std::ranges::count(inputs_.options.flags, text(name->symbol)) != 0;
  }
  if (const auto* node = condition.as_if<ast::Literal>(); node && node->scalar == ScalarKind::boolean) {
    return node->integer != 0;
  }
  if (const auto* node = condition.as_if<ast::Unary>(); node && node->op == Tok::bang)
    return !flag_holds(*node->operand);
  if (const auto* node = condition.as_if<ast::Binary>()) {
    if (node->op == Tok::and_and) return flag_holds(*node->left) && flag_holds(*node->right);
    if (node->op == Tok::or_or) return flag_holds(*node->left) || flag_holds(*node->right);
  }
  error(at(condition.span), "bad-attribute", "@if takes the names of flags, joined by '!', '&&' and '||'");
  return true;
}

void Checker::check_module(SourceModule& module) {
  if (std::exchange(module.checked, true)) return;
  for (Entity& entity : module.entities) {
    if (entity.replaced || !resolve(entity, {})) continue;
    if (entity.call_kind) callable(entity);
    if (entity.instances == nullptr || !entity.decl->type_parameters.empty()) continue;
    function_of(*entity.instances);
    if (entity.stage && !takes_arguments(*entity.instances)) entry_point(entity);
  }
}

Meaning Checker::follow(Entity* entity) {
  if (entity->decl->kind != ast::DeclKind::import) return {.entity = entity};
  return resolve(*entity, {}) ? entity->imported : Meaning{.failed = true};
}

/// What a module declares itself. Only `std/` sees its `@internal` functions, so they never stand in for a user's.
Meaning Checker::find_in(SourceModule& module, Symbol symbol) {
  const auto found = module.names.find(symbol);
  if (found == module.names.end()) return {.failed = module.file->lost_track};
  const ast::Decl& decl = *found->second->decl;
  const bool hidden = !scope_.module->standard() && attribute(decl, "internal") != nullptr;
  return hidden || decl.kind == ast::DeclKind::import ? Meaning() : Meaning{.entity = found->second};
}

Meaning Checker::find_global(Symbol symbol) {
  const auto& own = scope_.module->home->names;
  if (const auto found = own.find(symbol); found != own.end()) return follow(found->second);
  if (const Builtin* builtin = inputs_.store.predeclared.find(symbol)) {
    return builtin->in_wgsl || !strict() ? Meaning{.builtin = builtin} : Meaning();
  }
  if (const auto found = wgsl_->names.find(symbol); found != wgsl_->names.end()) return follow(found->second);
  const auto found = prelude_->names.find(symbol);
  return found == prelude_->names.end() || strict() ? Meaning() : follow(found->second);
}

Meaning Checker::find_path(ast::List<ast::Identifier> qualifiers, ast::Identifier last) {
  const ast::Identifier root = qualifiers.empty() ? last : qualifiers[0];
  const auto fail = [&](Span span, std::string_view id, const std::string& message) {
    error(at(span), id, "{}", message);
    return Meaning{.failed = true};
  };
  std::vector<std::string_view> path;
  if (root.symbol == Symbol::super) {
    for (path = scope_.module->path; !qualifiers.empty() && qualifiers[0].symbol == Symbol::super; path.pop_back()) {
      if (path.size() == 1) return fail(qualifiers[0].span, "unknown-module", "this leaves the entry file's folder");
      qualifiers = qualifiers.subspan(1);
    }
  } else if (!qualifiers.empty()) {
    const bool absolute = root.symbol == Symbol::package || root.symbol == Symbol::standard;
    const Meaning start = absolute ? Meaning() : find_global(root.symbol);
    if (start.failed) return start;
    if (absolute) path = {text(root.symbol)};
    if (start.module != nullptr) path = start.module->path;
    qualifiers = qualifiers.subspan(1);
  }
  if (path.empty()) {
    return fail(root.span, "unknown-module",
                "a path starts with 'package::', 'super::', 'std::' or an imported module");
  }
  for (const ast::Identifier& segment : qualifiers) path.push_back(text(segment.symbol));

  const auto use = [&](SourceModule* module) {
    std::vector<SourceModule*>& uses = scope_.module->home->uses;
    if (module != nullptr && std::ranges::count(uses, module) == 0) uses.push_back(module);
    return module;
  };
  SourceModule* parent = use(open_module(path));
  if (parent != nullptr) {
    if (const Meaning item = find_in(*parent, last.symbol); item.entity != nullptr || item.failed) return item;
  }
  const std::string parent_stem = file_stem(path);
  path.push_back(text(last.symbol));
  if (SourceModule* module = use(open_module(path))) return {.module = module};

  const Span whole{root.span.start, last.span.start + last.span.length - root.span.start};
  if (modules_.size() > max_modules) return fail(whole, "too-large", fmt::format("more than {} modules", max_modules));
  if (parent == nullptr || parent_stem.empty()) {
    const std::string stem = parent_stem.empty() ? file_stem(path) : parent_stem;
    if (path[0] == "std") return fail(whole, "unknown-module", fmt::format("std has no module '{}'", stem));
    return fail(whole, "missing-file",
                fmt::format("there is no file '{}', nor a '.wgsl', '.glsl', '.vert' or '.frag' of that name",
                            inputs_.resolver->display_name(stem + ".limn")));
  }
  std::vector<std::string_view> known;
  for (const auto& [symbol, entity] : parent->names) known.push_back(text(symbol));
  return fail(last.span, "unknown-name",
              fmt::format("{} does not declare '{}'{}", parent->file->source->name(), path.back(),
                          suggest(path.back(), known)));
}

Meaning Checker::resolve_name(const ast::Name& name) {
  if (!name.qualifiers.empty()) {
    const Span before = name.qualifiers.back().span;
    const auto length = static_cast<uint32_t>(text(name.symbol).size());
    return find_path(name.qualifiers, {name.symbol, {before.start + before.length + 2, length}});
  }
  const Meaning meaning = find_global(name.symbol);
  if (meaning.entity != nullptr || meaning.builtin != nullptr || meaning.module != nullptr || meaning.failed) {
    return meaning;
  }
  unknown_name(name);
  return {.failed = true};
}

void Checker::unknown_name(const ast::Name& name) {
  if (prelude_->names.contains(name.symbol) || inputs_.store.predeclared.find(name.symbol) != nullptr) {
    error(at(name.span), "not-wgsl", "WGSL does not have '{}'; a '.limn' file may", text(name.symbol));
    return;
  }
  std::vector<std::string_view> known;
  for (size_t i = locals_.size(); i > scope_.first_local; --i) known.push_back(text(locals_[i - 1].symbol));
  for (const SourceModule* module : {scope_.module, scope_.module->home, wgsl_, prelude_}) {
    for (const Entity& entity : module->entities) known.push_back(text(entity.decl->name.symbol));
  }
  for (const Symbol symbol : inputs_.store.predeclared.names()) known.push_back(text(symbol));
  error(at(name.span), "unknown-name", "nothing is named '{}'{}", text(name.symbol), suggest(text(name.symbol), known));
}

Entity* Checker::standard(std::string_view module, std::string_view name) {
  const std::array<std::string_view, 2> path{"std", module};
  return open_module(path)->names.at(inputs_.store.symbols.intern(name));
}

/// With its module's path, unless that is the entry file.
std::string_view Checker::full_name(const Entity& entity) {
  const std::string_view name = text(entity.decl->name.symbol);
  if (entity.module->home == entry_) return name;
  const std::string full = fmt::format("{}::{}", fmt::join(entity.module->path, "::"), name);
  return {arena_.copy(std::span(full)).data(), full.size()};
}

}  // namespace limn::front
