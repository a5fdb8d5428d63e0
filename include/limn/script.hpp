#pragma once

#include <string>
#include <string_view>

#include "limn/forward.hpp"

// The `@feature` and `@pipeline` functions of a renderer's library. They follow each save. Each renderer has its own
// copy of the library's variables, which a save keeps as it does in a sketch.
namespace limn {

/// A `@feature` or `@pixel_effect` function, whose code gives the hook and the needs. A `Texture` takes a `Picture`.
Feature script_feature(std::string function, Arguments arguments = {});

/// A `@pipeline` function.
PipelineFactory script_pipeline(std::string function, Arguments arguments = {});

/// Runs a `@pipeline` function as a part of this view: its sites and kernels become passes. A `Texture` takes a
/// `Target` too, which it may read and write.
void run_script(RenderContext& context, std::string_view function, Values arguments = {});

}  // namespace limn
