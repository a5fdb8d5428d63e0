#include "render/programs.hpp"
#include "engine/code.hpp"

#include <algorithm>
#include <future>

#include "base/jobs.hpp"
#include "base/succeed.hpp"
#include "compiler/shaders.hpp"
#include "render/geometry.hpp"
#include "render/material_records.hpp"

namespace limn::render {
namespace {

using Linked = Result<std::shared_ptr<const engine::LinkedProgram>>;

/// A program that no frame has used for so many edits is not linked again until one does.
constexpr uint64_t idle_adoptions = 2;

struct Recipe {
  std::string name;
  Variant variant;
};

Linked link(const Shaders& shaders, const Recipe& recipe, CodeTargets targets) {
  const bool is_program = shaders.has_program(recipe.name);
  const std::array<std::string, 2> stages{"std::render::screen::cover", recipe.name};
  Result<Blueprint> blueprint =
      is_program ? shaders.link(recipe.name, targets, recipe.variant) : shaders.link(stages, targets, recipe.variant);
  if (blueprint) {
    blueprint->label = recipe.name;
  } else if (blueprint.error().id == "unknown-entry-point") {
    return fail("unknown-program", "there is no program or fragment stage `{}`", recipe.name);
  }
  return std::move(blueprint).and_then(engine::LinkedProgram::create);
}

void add_names(uint64_t bits, std::span<const std::string_view> names, std::vector<std::string>& flags) {
  for (; bits != 0; bits &= bits - 1) flags.emplace_back(names[std::countr_zero(bits)]);
}

PipelineOptions options_for(const engine::TargetLayout& targets, const RasterState& state) {
  return {.colors = {targets.formats.begin(), targets.formats.begin() + targets.count},
          .blend = state.blend,
          .depth = targets.depth ? DepthConvention::reversed : DepthConvention::none,
          .compare = targets.depth ? state.compare : Compare::always,
          .write_depth = targets.depth && state.write_depth,
          .cull = state.cull,
          .topology = state.topology,
          .samples = targets.samples,
          .vertex_buffers = vertex_layouts(state.streams),
          .raster = state.raster};
}

}  // namespace

/// One blueprint, which many variants may come to, and its pipelines.
struct Programs::Code {
  struct Pipeline {
    engine::TargetLayout targets;
    RasterState state;
    std::unique_ptr<engine::Build> build;
  };

  std::shared_ptr<const engine::LinkedProgram> linked;
  std::vector<Pipeline> pipelines;
};

struct Programs::Program {
  Recipe recipe;
  std::shared_ptr<Code> code;
  std::optional<Diagnostic> warning;  ///< Until it is next used.
  uint64_t last_use = 0;
  uint64_t sources = 0;  ///< As of its first link.
};

struct Programs::Offer {
  std::shared_ptr<const Shaders> shaders;
  std::vector<uint64_t> keys;
  std::future<std::vector<Linked>> links;  ///< Until `codes` is made from them.
  std::vector<Result<std::shared_ptr<Code>>> codes;
};

Programs::Programs(engine::Engine& engine, std::shared_ptr<const Shaders> shaders, Jobs* jobs, OnDiagnostic warn)
    : engine_(engine), jobs_(jobs), warn_(std::move(warn)) {
  targets_ = engine::only(engine::code_for(engine.device().adapter()));
  take_shaders(std::move(shaders));
}

Programs::~Programs() = default;

void Programs::take_shaders(std::shared_ptr<const Shaders> shaders) {
  if (shaders == shaders_) return;
  shaders_ = std::move(shaders);
  ++sources_;
  declared_.clear();
  for (const Shaders::Variable& variable : shaders_->variables()) declared_.insert(Name(variable.name).hash());
}

Variants Programs::variant(std::string_view name) {
  const auto bit = static_cast<size_t>(std::ranges::find(variants_, name) - variants_.begin());
  if (bit == variants_.size()) variants_.push_back(name);
  LIMN_CHECK(bit < 64);
  return {.others = uint64_t{1} << bit};
}

Result<> Programs::check_name(const Value& value) const {
  if (declared_.contains(value.name.hash())) return succeed();
  return fail("unknown-name", "no shader has a uniform, texture, sampler or buffer called `{}`", value.name.text());
}

bool Programs::is_parameter(std::string_view function, std::string_view name) const {
  if (function.empty()) return false;
  const Result<const Shaders::Chainable*> found = shaders_->find_chainable(function);
  return !found || std::ranges::count((*found)->parameters, name, &Shaders::Chainable::Parameter::name) != 0;
}

bool Programs::moves_vertices(std::string_view surface) const {
  if (surface.empty()) return false;
  const Result<const Shaders::Chainable*> found = shaders_->find_chainable(surface);
  return !found || (*found)->moves_vertices;
}

bool Programs::needs_fragments(std::string_view effect) {
  const uint64_t name = Name(effect).hash();
  if (const Result<const Shaders::Chainable*> found = shaders_->find_chainable(effect))
    (*found)->needs_fragments ? void(fragment_effects_.insert(name)) : void(fragment_effects_.erase(name));
  return fragment_effects_.contains(name);
}

std::shared_ptr<Programs::Code> Programs::code_for(std::shared_ptr<const engine::LinkedProgram> linked) {
  std::weak_ptr<Code>& known = codes_[linked->blueprint.hash];
  std::shared_ptr<Code> code = known.lock();
  if (!code) known = code = std::make_shared<Code>(Code{std::move(linked)});
  return code;
}

Result<Programs::Program*> Programs::find(const ProgramRequest& request) {
  uint64_t key = hash_mix(hash_text(request.name, request.variants.material), request.variants.others);
  for (const std::string_view function : request.chain) key = hash_text(function, key);
  if (const auto known = programs_.find(key); known != programs_.end()) return known->second.get();

  Recipe recipe{std::string(request.name), {.chain = {request.chain.begin(), request.chain.end()}}};
  add_names(request.variants.material, material_flag_names(), recipe.variant.flags);
  add_names(request.variants.others, variants_, recipe.variant.flags);
  LIMN_LET(auto linked, link(*shaders_, recipe, targets_));
  Program program{.recipe = std::move(recipe), .code = code_for(std::move(linked)), .sources = sources_};
  return (programs_[key] = std::make_unique<Program>(std::move(program))).get();
}

Result<const engine::Build*> Programs::build(Code& code, const engine::TargetLayout& targets,
                                             const RasterState& state) {
  for (const Code::Pipeline& pipeline : code.pipelines) {
    if (pipeline.state == state && pipeline.targets == targets) return pipeline.build.get();
  }
  const std::shared_ptr<engine::Engine> unowned(std::shared_ptr<void>(), &engine_);
  auto started = std::make_unique<engine::Build>(unowned, code.linked, options_for(targets, state));
  if (Result<> good = targets == engine::TargetLayout() ? started->start_kernel() : started->start(); !good) {
    if (good.error().place.file.empty()) good.error().place = code.linked->blueprint.place;
    return Failure(std::move(good.error()));
  }
  ++builds_;
  return code.pipelines.emplace_back(Code::Pipeline{targets, state, std::move(started)}).build.get();
}

Result<const engine::Build*> Programs::pipeline(const ProgramRequest& request, const engine::TargetLayout& targets,
                                                const RasterState& state) {
  LIMN_LET(Program* const program, find(request));
  program->last_use = adoptions_;
  if (program->warning && warn_) warn_(*std::exchange(program->warning, std::nullopt));
  const uint64_t before = builds_;
  LIMN_LET(const engine::Build* found, build(*program->code, targets, state));
  if (builds_ != before) unfinished_.emplace_back(program->code, found);
  return found;
}

Result<> Programs::wait() {
  for (; !unfinished_.empty(); unfinished_.pop_back()) {
    Result<> built = engine_.device().wait(unfinished_.back().second->handle);
    if (built) continue;
    const auto [code, unbuilt] = std::move(unfinished_.back());
    unfinished_.pop_back();
    // So that the next frame tries again. This one has failed, and will not look at it.
    std::erase_if(code->pipelines, [failed = unbuilt](const auto& each) { return each.build.get() == failed; });
    built.error().place = code->linked->blueprint.place;
    return built;
  }
  return succeed();
}

void Programs::offer(std::shared_ptr<const Shaders> shaders) {
  offer_ = std::make_shared<Offer>(Offer{shaders});
  std::vector<Recipe> recipes;
  for (const auto& [key, program] : programs_) {
    if (program->last_use + idle_adoptions < adoptions_) continue;
    offer_->keys.push_back(key);
    recipes.push_back(program->recipe);
  }
  auto task = std::make_shared<std::packaged_task<std::vector<Linked>()>>(
      [shaders = std::move(shaders), recipes = std::move(recipes), targets = targets_] {
        std::vector<Linked> links;
        links.reserve(recipes.size());
        for (const Recipe& recipe : recipes) links.push_back(link(*shaders, recipe, targets));
        return links;
      });
  offer_->links = task->get_future();
  jobs_ ? jobs_->run([task] { (*task)(); }) : (*task)();
}

void Programs::use_offer_for_new() {
  if (offer_) take_shaders(offer_->shaders);
}

void Programs::start_offered_builds() {
  for (Linked& linked : offer_->links.get()) {
    const std::shared_ptr<Code> old = programs_.at(offer_->keys[offer_->codes.size()])->code;
    auto& code = offer_->codes.emplace_back(std::move(linked).map(std::bind_front(&Programs::code_for, this)));
    for (size_t i = 0; code && *code != old && i < old->pipelines.size(); ++i) {
      Result<const engine::Build*> started = build(**code, old->pipelines[i].targets, old->pipelines[i].state);
      if (!started) code = Failure(std::move(started.error()));
    }
  }
}

bool Programs::ready() {
  if (!offer_) return true;
  if (offer_->links.valid()) {
    if (offer_->links.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return false;
    start_offered_builds();
  }
  const auto settled = [&](const Code::Pipeline& each) {
    return engine_.device().poll(each.build->handle).value_or(true);
  };
  return std::ranges::all_of(
      offer_->codes, [&](const auto& code) { return !code || std::ranges::all_of((*code)->pipelines, settled); });
}

void Programs::adopt() {
  if (!offer_) return;
  if (offer_->links.valid()) start_offered_builds();
  const std::shared_ptr<Offer> offer = std::move(offer_);
  decltype(programs_) kept;
  bool changed = false;
  for (size_t i = 0; i < offer->keys.size(); ++i) {
    Result<std::shared_ptr<Code>>& code = offer->codes[i];
    for (size_t at = 0; code && at < (*code)->pipelines.size(); ++at) {
      if (Result<> built = engine_.device().wait((*code)->pipelines[at].build->handle); !built)
        code = Failure(std::move(built.error()));
    }
    Program& program = *(kept[offer->keys[i]] = std::move(programs_.at(offer->keys[i])));
    program.warning.reset();
    if (code) {
      changed |= std::exchange(program.code, *code) != *code;
      continue;
    }
    const Diagnostic& why = code.error();
    program.warning = {"not-rebuilt", fmt::format("`{}` draws as it did before: {}", program.recipe.name, why.message),
                       why.place, why.notes, Severity::warning};
  }
  for (auto& [key, program] : programs_) {
    if (!program) continue;
    const bool is_current = shaders_ == offer->shaders && program->sources == sources_;
    changed |= !is_current;
    if (is_current) kept[key] = std::move(program);
  }
  programs_ = std::move(kept);
  std::erase_if(codes_, [](const auto& entry) { return entry.second.expired(); });
  take_shaders(offer->shaders);
  ++adoptions_;
  if (changed) ++revision_;
}

}  // namespace limn::render
