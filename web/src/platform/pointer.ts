// The mouse, the pen, the wheel and fingers.

import type { Input } from "./core.ts";
import { borrowStyle, listen } from "./lifetime.ts";
import type { Viewport } from "./viewport.ts";

/** How far a wheel's notch goes in pixels, in lines and in pages. */
const notch = [100, 3, 1];

export function watchPointer(life: AbortSignal, canvas: HTMLCanvasElement, viewport: Viewport, input: Input): void {
  const { touches } = input;

  function followPointer(event: PointerEvent): void {
    // A drag belongs to whatever it began on, and one that began here has been captured.
    const buttons = canvas.hasPointerCapture(event.pointerId) ? event.buttons : 0;
    const down = (buttons & 1) !== 0;
    input.pointerPressed ||= down && !input.pointerDown;
    input.pointerDown = down;
    input.rightDown = (buttons & 2) !== 0;
    input.middleDown = (buttons & 4) !== 0;
  }

  function follow(event: PointerEvent, ended?: boolean): void {
    const touch = touches.find(({ id }) => id === event.pointerId);
    if (touch && ended) touches.splice(touches.indexOf(touch), 1);
    else if (touch) viewport.locate(event, touch.position);
    if (!event.isPrimary) return;
    followPointer(event);
    if (!ended) viewport.locate(event, input.pointer);
  }

  borrowStyle(life, canvas, "touch-action", "none");
  listen(life, canvas, "pointerdown", (event) => {
    canvas.setPointerCapture(event.pointerId);
    if (event.pointerType === "touch") touches.push({ id: event.pointerId, position: [0, 0] });
    follow(event);
  });
  listen(life, canvas, "pointermove", follow);
  for (const type of ["pointerup", "pointercancel", "lostpointercapture"] as const) {
    listen(life, canvas, type, (event) => {
      follow(event, true);
    });
  }
  listen(life, canvas, "wheel", (event) => {
    input.wheel -= event.deltaY / (notch[event.deltaMode] ?? 1);
  });
  // These would scroll the page, select its text, take the focus or open a menu.
  for (const type of ["wheel", "mousedown", "contextmenu"] as const) {
    listen(life, canvas, type, (event) => {
      event.preventDefault();
    });
  }
}
