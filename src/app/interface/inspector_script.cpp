#include "app/interface/inspector_script.hpp"

#include "compiler/compiler.hpp"
#include "sites/recorder.hpp"

namespace limn::app {

InspectorScript::InspectorScript(sites::Executor& executor)
    : executor_(executor), script_(executor, Compiler().compile_standard("inspector", executor.targets())) {}

InspectorScript::~InspectorScript() {
  for (const Ref texture : pinned_) executor_.heap().unpin(texture);
}

Result<> InspectorScript::keep_texture(Ref& texture, rhi::Extent size, TextureFormat format) {
  sites::Store& store = executor_.store();
  const sites::Texture* kept = store.texture(texture);
  if (kept && kept->shape.size() == size && kept->shape.format == format) return {};
  executor_.recorder().forget_setups();
  LIMN_LET(const Ref made, store.make_blank_texture(size.width, size.height, static_cast<Word>(format)));
  if (std::erase(pinned_, texture) != 0) executor_.heap().unpin(texture);
  executor_.heap().pin(texture = pinned_.emplace_back(made));
  return {};
}

Result<> InspectorScript::run(std::string_view name, std::span<const Word> arguments, std::span<Word> answer) {
  return script_.machine().call(script_.program().find_export(name).value(), arguments, answer);
}

}  // namespace limn::app
