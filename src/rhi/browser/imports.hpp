#pragma once

#include <cstdint>

extern "C" {

// From `web/src/wasm/application.ts`.
uint32_t limn_canvas_width();
uint32_t limn_canvas_height();

// From `web/src/wasm/webgl2.ts`.
/// Makes the canvas's context current, and gives a number for it until it is lost. Zero means that there is none.
uint32_t limn_gl_open();
bool limn_gl_lost(uint32_t context);
}
