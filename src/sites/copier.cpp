#include "sites/copier.hpp"

#include "compiler/compiler.hpp"
#include "graph/passes.hpp"

namespace limn::sites {

Copier::~Copier() {
  if (shader_) graph_.engine().pipelines().release(shader_);
}

graph::Texture Copier::convert(graph::Texture source, graph::Texture target) {
  if (!shader_)
    shader_ = graph_.engine().pipelines().acquire(Compiler().compile_standard("convert", targets_)->blueprints.front());
  const graph::Input input{source};
  return add_fullscreen_pass(graph_, {.name = "convert format", .tag = graph::PassTag::transfer},
                             {shader_, {}, {&input, 1}, target});
}

}  // namespace limn::sites
