#include "sites/presenter.hpp"

#include <bit>

#include "compiler/compiler.hpp"

namespace limn::sites {

Presenter::Presenter(Executor& executor, Store& store, graph::Graph& graph)
    : executor_(executor),
      store_(store),
      graph_(graph),
      script_(executor, Compiler().compile_standard("present", executor.targets())) {}

Result<Ref> Presenter::present(graph::Texture target, bool keep_alpha, std::array<float, 3> background) {
  LIMN_TRY(graph_.status());
  const engine::Shape shape = graph_.shape(target);
  const FormatInfo& format = format_info(shape.format);
  const bool bytes = format.bytes <= format.channels;  // A surface of floats takes linear light.
  store_.lend(surface_, target, shape);
  const auto [red, green, blue] = std::bit_cast<std::array<Word, 3>>(background);
  LIMN_TRY(call("present", {executor_.picture(), surface_, bytes, format.srgb, keep_alpha, red, green, blue}));
  return surface_;
}

Result<> Presenter::fill_samples(Ref source, graph::Texture target) {
  LIMN_TRY(graph_.status());
  store_.lend(samples_, target, graph_.shape(target));
  return call("fill_samples", {source, samples_});
}

Result<> Presenter::call(std::string_view name, std::initializer_list<Word> arguments) {
  return script_.machine().call(*script_.program().find_export(name), arguments);
}

}  // namespace limn::sites
