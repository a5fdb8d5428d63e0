#pragma once

#include <limn/renderer.hpp>
#include <span>

#include "common.hpp"

/// Three things on a floor at y = 0, in the sun. Their nodes are called "ring", "ball", "block" and "floor".
limn::Scene still_life();

/// Circles the origin.
limn::Camera camera_at(float seconds);

/// Circles the scene in a window, and follows edits to the shaders. If the program was given a path, it writes one
/// frame there as a PNG instead. In a browser it draws on the page's canvas. Returns the program's exit status.
int show(std::span<char*> arguments, const char* shaders, const limn::Scene& scene,
         const limn::PipelineFactory& pipeline);
