#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "compiler/compiler.hpp"

namespace limn {

/// A program for the JavaScript core. There is a `text` unless the compilation failed or there is a `refusal`.
struct JavaScript {
  /// For WGSL alone, whatever targets were asked for.
  Compilation compilation;
  /// Why the JavaScript core cannot run the program, as a clause: "it draws a scene".
  std::string refusal;
  /// An ES module.
  std::string text;
  /// The parts of the core that it imports: "js-paint" stands for `./limn/js-paint.js`.
  std::vector<std::string> imports;
  /// It paints or measures text, and so needs the asset `<font>`.
  bool needs_font = false;
  /// It reads what the user types, so its strings may hold characters that `text` does not.
  bool takes_text = false;
};

JavaScript compile_javascript(Resolver& resolver, std::string_view entry, const CompileOptions& options = {});

}  // namespace limn
