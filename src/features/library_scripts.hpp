#pragma once

#include "engine/definitions.hpp"
#include "engine/group_layout.hpp"
#include "features/runner.hpp"
#include "sites/script.hpp"

namespace limn::render {
class Host;
}

namespace limn::features {

/// The host code of a library, as one renderer runs it. A save takes effect at the first use in a frame.
class LibraryScripts final : public RenderState, sites::Services {
 public:
  /// The renderer's, which is made when it is first asked for.
  static Result<LibraryScripts*> of(render::Host& host);

  explicit LibraryScripts(render::Host& host);
  ~LibraryScripts() override;

  /// As the library has it now, outside a frame.
  Result<Callable> peek(std::string_view function) const;
  /// As this frame has it.
  Result<const Callable*> find(const RenderContext& context, std::string_view function);
  /// `view` is null for a `@pipeline` function.
  Result<> run(const Callable& function, Values arguments, uint64_t key, RenderContext& context, FeatureView* view);

  void submitted() override { end_frame(true); }
  void rolled_back() override { end_frame(false); }

 private:
  struct Version;

  Result<> call(Primitive primitive, const Word* arguments, Word* result) override;
  Result<> begin_frame(const RenderContext& context);
  Result<> take_in(std::shared_ptr<const Program> program);
  void end_frame(bool committed);
  Result<std::span<const Word>> words_for(const Callable& function, Values arguments, RenderContext& context);

  render::Host& host_;
  engine::Definitions& library_;
  uint64_t generation_ = 0;
  std::unique_ptr<sites::Executor> executor_;
  std::unique_ptr<Version> version_;
  /// Until the frame that started `version_` is submitted, since its variables may hold what that frame draws.
  std::optional<std::unique_ptr<Version>> replaced_;
  std::shared_ptr<const Program> rejected_;  ///< An initialiser of it failed.
  Environment environment_{.focused = 1, .visible = 1};
  bool in_frame_ = false;
};

}  // namespace limn::features
