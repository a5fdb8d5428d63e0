// The one snapshot that a session keeps up to date.

import type { Input } from "./core.ts";

export function createInput(): Input {
  return {
    step: 0,
    size: [1, 1],
    pointer: [0, 0],
    pointerDown: false,
    rightDown: false,
    middleDown: false,
    keys: [],
    touches: [],
    focused: false,
    visible: true,
    pointerPressed: false,
    wheel: 0,
    keysPressed: [],
    text: "",
  };
}

export function clearEvents(input: Input): void {
  input.pointerPressed = false;
  input.wheel = input.keysPressed.length = 0;
  input.text = "";
}
