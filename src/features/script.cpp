#include "limn/script.hpp"

#include <atomic>

#include "base/hash.hpp"
#include "features/leased.hpp"
#include "features/library_scripts.hpp"

namespace limn {
namespace {

using features::LibraryScripts;

/// What the device lacks is found when the renderer is made, as far as the library is then.
Result<LibraryScripts*> scripts_for(const PipelineSetup& setup, std::string_view name) {
  const auto host = render::Access::host(setup);
  LIMN_LET(LibraryScripts* const scripts, LibraryScripts::of(*host));
  LIMN_LET(const Callable function, scripts->peek(name));
  LIMN_TRY(features::check_device(function, [&](ShaderFeature feature) { return setup.supports(feature); }));
  return scripts;
}

class ScriptFeature final : public FeatureRuntime {
 public:
  ScriptFeature(LibraryScripts& scripts, std::string name, Arguments arguments)
      : scripts_(scripts), name_(std::move(name)), arguments_(std::move(arguments)) {}

  void plan(RenderContext& context, Needs& needs) override {
    Result<const Callable*> found = scripts_.find(context, name_);
    function_ = found.value_or(nullptr);
    if (!found) return context.fail(std::move(found.error()));
    const Needs own = features::Runner::needs_of(*function_);
    needs = {needs.color || own.color, needs.depth || own.depth, needs.split || own.split, needs.scale};
  }

  Hook hook(Hook stated) const override { return function_ ? static_cast<Hook>(function_->hook) : stated; }

  void record(FeatureView& view) override {
    if (!function_) return;
    Result<> ran = scripts_.run(*function_, arguments_.values(), key_, view.context(), &view);
    if (!ran) view.context().fail(std::move(ran.error()));
  }

 private:
  static inline std::atomic<uint64_t> made = 0;

  LibraryScripts& scripts_;
  std::string name_;
  Arguments arguments_;
  uint64_t key_ = ++made;
  const Callable* function_ = nullptr;
};

}  // namespace

Feature script_feature(std::string function, Arguments arguments) {
  return {.create = [function = std::move(function), arguments = std::move(arguments)](const PipelineSetup& setup) {
    return scripts_for(setup, function).map([&](LibraryScripts* scripts) -> std::shared_ptr<FeatureRuntime> {
      return std::make_shared<ScriptFeature>(*scripts, function, arguments);
    });
  }};
}

PipelineFactory script_pipeline(std::string function, Arguments arguments) {
  const PipelineFactory recording =
      PipelineFactory::of([function, arguments = std::move(arguments)](RenderContext& context) {
        run_script(context, function, arguments.values());
      });
  return {
      [function = std::move(function), recording](const PipelineSetup& setup, const PipelineFactory::Deliver& deliver) {
        Result<LibraryScripts*> scripts = scripts_for(setup, function);
        scripts ? recording.create(setup, deliver) : deliver(Failure(std::move(scripts.error())));
      }};
}

void run_script(RenderContext& context, std::string_view function, Values arguments) {
  const auto run = [&](render::Host& host) -> Result<> {
    LIMN_TRY(features::view_of(context));
    LIMN_LET(LibraryScripts* const scripts, LibraryScripts::of(host));
    LIMN_LET(const Callable* found, scripts->find(context, function));
    return scripts->run(*found, arguments, hash_text(function), context, nullptr);
  };
  const auto host = render::Access::host(context);
  if (!host) return;
  if (Result<> ran = run(*host); !ran) context.fail(std::move(ran.error()));
}

}  // namespace limn
