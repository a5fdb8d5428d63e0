#pragma once

#include "sketch/feeds.hpp"
#include "sketch/painter.hpp"
#include "sketch/scene_renderer.hpp"
#include "sketch/scenes.hpp"
#include "sketch/senses.hpp"
#include "sketch/sketch.hpp"

namespace limn::sketch {

/// What every version of one sketch's program runs with.
struct Context {
  sites::Executor& executor;
  Resolver& resolver;
  Jobs& jobs;
  SketchOptions options;
  Senses senses;
  Feeds feeds{*this};
  std::string printed;  ///< Lines that the embedder has not been given yet.
  Painter painter{executor};
  Scenes scenes{executor};
  SceneRenderer renderer{*this};

  /// For those of `LIMN_INPUT_PRIMITIVES`.
  Result<> serve(Primitive primitive, const Word* arguments, Word* result);
  /// Follows each run of the program's code, and settles which paint and widgets show.
  void end_tick(TickEnd end);

  void print(std::string_view line);
  void flush_printed() {
    if (!printed.empty() && options.on_print) options.on_print(printed);
    printed.clear();
  }

  /// What the program printed before it comes first.
  void report(const Diagnostic& diagnostic) {
    flush_printed();
    if (options.on_diagnostic) options.on_diagnostic(diagnostic);
  }
};

}  // namespace limn::sketch
