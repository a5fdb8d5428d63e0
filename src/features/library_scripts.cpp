#include "features/library_scripts.hpp"

#include <algorithm>
#include <cstdio>

#include "blueprint/primitive_table.hpp"
#include "features/leased.hpp"
#include "sites/reports.hpp"
#include "sites/resets.hpp"

namespace limn::features {
namespace {

/// An endless loop in a file that is being edited must not take the application with it.
constexpr std::chrono::seconds time_limit(5);

void print_line(std::string_view line) { fmt::print("{}\n", line); }

/// Lays the parameters out as a block that is their words, so that they take values by the rules of uniforms.
engine::GroupLayout layout_of(const Callable& function) {
  Slot slot{.name = function.name};
  for (const NamedValue& each : function.parameters) {
    const auto from = static_cast<uint32_t>(slot.defaults.size());
    constexpr uint32_t word = sizeof(Word);
    slot.block.fields.push_back({each.name, each.type, UniformOrigin::declared, from * word, each.words * word, from,
                                 each.words, each.enumerators});
    slot.defaults.resize(from + each.words);
    std::ranges::copy(each.usual, slot.defaults.begin() + from);
    slot.block.plan.push_back({from, from, each.words});
    slot.block.size += each.words * word;
  }
  return {0, {&slot, 1}};
}

}  // namespace

struct LibraryScripts::Version {
  Version(sites::Executor& executor, std::shared_ptr<const Program> compiled, sites::Services& services)
      : program(std::move(compiled)),
        script(executor, program, &services),
        runner(executor, script.machine(), nullptr) {
    script.machine().set_time_limit(time_limit);
    for (const Callable& each : program->features->callables) layouts.push_back(layout_of(each));
  }

  std::shared_ptr<const Program> program;
  sites::Script script;
  Runner runner;
  std::vector<engine::GroupLayout> layouts;  ///< By callable.
};

Result<LibraryScripts*> LibraryScripts::of(render::Host& host) {
  if (!host.embedder().library) return fail("not-available", "this renderer has no library");
  if (!host.scripts()) {
    LIMN_TRY(host.embedder().library->require_sites(engine::code_for(host.graph().engine().device().adapter())));
    host.scripts() = std::make_shared<LibraryScripts>(host);
  }
  return static_cast<LibraryScripts*>(host.scripts().get());
}

LibraryScripts::LibraryScripts(render::Host& host) : host_(host), library_(*host.embedder().library) {}
LibraryScripts::~LibraryScripts() = default;

Result<Callable> LibraryScripts::peek(std::string_view function) const {
  const std::shared_ptr<const Program> program = library_.program();
  return find_callable(program->features.get(), function).map([](const Callable* found) { return *found; });
}

Result<> LibraryScripts::call(Primitive primitive, const Word* arguments, Word* result) {
  switch (primitive) {
    case Primitive::print:
      print_line(executor_->heap().string(arguments[0]));
      return {};
      LIMN_VIEW_PRIMITIVES(LIMN_PRIMITIVE_CASE)
      return version_->runner.call(primitive, arguments, result);
    case Primitive::profile_begin:
    case Primitive::profile_end: return {};
    default:
      return fail("not-available", "`{}` needs a sketch, and this program runs outside one",
                  primitive_info(primitive).name);
  }
}

Result<> LibraryScripts::begin_frame(const RenderContext& context) {
  engine::Engine& engine = host_.graph().engine();
  if (!executor_ || generation_ != engine.generation()) {
    version_.reset();
    executor_.reset();
    generation_ = engine.generation();
    LIMN_LET(executor_,
             sites::Executor::create(engine, {.size = {context.size().x, context.size().y}, .graph = &host_.graph()}));
    executor_->reports().on_print = print_line;
    executor_->hold_frame(true);
  }
  in_frame_ = true;
  LIMN_TRY(executor_->join_frame());
  const glm::vec2 size = context.size();
  LIMN_LET(const render::View* view, view_of(context));
  const float time = view->request().time;
  environment_.delta = time - std::exchange(environment_.time, time);
  environment_.size = {size.x, size.y};
  environment_.aspect = size.x / size.y;
  if (const std::shared_ptr<const Program> latest = library_.program();
      latest->features && latest != rejected_ && (!version_ || latest != version_->program)) {
    LIMN_TRY(take_in(latest));
  }
  if (version_) version_->script.machine().set_environment(environment_);
  return {};
}

/// If an initialiser fails, so does this frame, and later ones go on with the version before.
Result<> LibraryScripts::take_in(std::shared_ptr<const Program> program) {
  Version* const before = replaced_.emplace(std::move(version_)).get();
  version_ = std::make_unique<Version>(*executor_, program, static_cast<sites::Services&>(*this));
  vm::Machine& machine = version_->script.machine();
  machine.set_environment(environment_);
  const sites::ResetPlan plan =
      before ? sites::plan_resets(*before->program, *program) : sites::plan_resets({}, *program);
  for (size_t i = 0; i < plan.kept.size(); ++i) {
    const Variable& variable = program->variables[i];
    if (const std::optional<uint32_t> old = plan.kept[i]) {
      std::ranges::copy(before->script.machine().variable(before->program->variables[*old]),
                        machine.variable(variable).begin());
    } else if (Result<> ran = machine.call(variable.initializer.function); !ran) {
      if (before) rejected_ = std::move(program);
      return ran;
    }
  }
  executor_->leave_frame();
  return {};
}

void LibraryScripts::end_frame(bool committed) {
  if (!std::exchange(in_frame_, false)) return;
  executor_->end_transaction(committed);
  if (committed) ++environment_.frame;
  if (replaced_ && !committed) version_ = std::move(*replaced_);
  replaced_.reset();
}

Result<const Callable*> LibraryScripts::find(const RenderContext& context, std::string_view function) {
  LIMN_TRY(Result<>(host_.graph().status()));
  if (!in_frame_) LIMN_TRY(begin_frame(context));
  return find_callable(version_ ? version_->program->features.get() : nullptr, function);
}

Result<std::span<const Word>> LibraryScripts::words_for(const Callable& function, Values arguments,
                                                        RenderContext& context) {
  const engine::GroupLayout& layout = version_->layouts[&function - version_->program->features->callables.data()];
  const std::span<Word> words = host_.graph().arena().copy<Word>(layout.slots[0].defaults);
  for (const Value& value : arguments) {
    LIMN_LET(const engine::Variable* variable, engine::find_variable(layout.variables, value));
    if (!variable || variable->field == engine::Variable::no_field)
      return fail("unknown-name", "`{}` has no parameter `{}`", function.name, value.name.text());
    const NamedValue& parameter = function.parameters[variable->field];
    const ValueType::Kind kind = value.type.kind;
    if (parameter.is_plain) {
      LIMN_TRY(layout.check(*variable, value));
      layout.write(*variable, value, std::as_writable_bytes(words).data());
      continue;
    }
    if (!parameter.is_texture ||
        (kind != ValueType::Kind::target && kind != ValueType::Kind::picture && kind != ValueType::Kind::texture)) {
      return fail("wrong-type", "`{}` has the type {}, which C++ cannot give so", parameter.name, parameter.type);
    }
    const Target target = kind == ValueType::Kind::target    ? *static_cast<const Target*>(value.data)
                          : kind == ValueType::Kind::picture ? context.import(*static_cast<const Picture*>(value.data))
                                                             : context.import(*static_cast<const Texture*>(value.data));
    LIMN_LET(const graph::Texture texture,
             view_of(context).and_then([&](render::View* view) { return view->texture(target); }));
    LIMN_LET(words[variable->offset / sizeof(Word)], version_->runner.textures().lend(texture));
  }
  for (const NamedValue& parameter : function.parameters) {
    const auto names_it = [&](const Value& value) { return value.name.text() == parameter.name; };
    if (parameter.usual.empty() && std::ranges::none_of(arguments, names_it))
      return fail("argument-count", "`{}` also needs a value for `{}`", function.name, parameter.name);
  }
  return words;
}

Result<> LibraryScripts::run(const Callable& function, Values arguments, uint64_t key, RenderContext& context,
                             FeatureView* view) {
  if (!view) LIMN_TRY(check_kind(function, CallKind::pipeline));
  Runner& runner = version_->runner;
  const size_t loans = runner.textures().loans();
  Result<> ran = words_for(function, arguments, context).and_then([&](std::span<const Word> words) {
    return view ? runner.run({&function, words, key}, *view) : runner.run({&function, words, key}, context);
  });
  runner.textures().end_loans(loans);
  executor_->leave_frame();
  return ran;
}

}  // namespace limn::features
