#pragma once

// What the user does, and what the program shows them over its canvas.
// clang-format off
#define LIMN_INPUT_PRIMITIVES(X)                                                                                 \
  X(key_down, 1, 1, query)                /* (name) -> bool */                                                   \
  X(key_pressed, 1, 1, query)             /* (name) -> bool, true for one frame */                               \
  X(typed_text, 0, 1, query)              /* () -> string */                                                     \
  X(touches, 0, 1, query)                 /* () -> list<TouchRecord> */                                          \
  X(other_buttons, 0, 2, query)           /* () -> vec2<bool>: right, middle */                                  \
  X(pinch, 0, 6, query)                   /* () -> PinchRecord */                                                \
  X(calendar, 0, 4, query)                /* () -> vec4f: year, month and day from 1, seconds of the day */      \
  X(ui_control, 12, 4, acts)              /* (ControlRecord) -> vec4u: its value, or what the user made it */    \
  X(ui_text, 2, 1, acts)                  /* (label, string) -> string */                                        \
  X(ui_plot, 4, 0, acts)                  /* (label, list<f32>, range: vec2f) */                                 \
  X(paint_shape, 17, 0, writes)           /* (Paint, MarkRecord) */                                              \
  X(paint_curve, 7, 1, writes)            /* (Paint, CurveRecord) -> i32: its number, for an outline */          \
  X(paint_text, 13, 0, writes)            /* (Paint, string, TextRecord) */                                      \
  X(text_size, 3, 2, query)               /* (string, size: f32, wrap: f32) -> vec2f */
// clang-format on
