// Runs a core's frames, each with a snapshot of the browser's state.

import type { Core } from "./core.ts";
import { clearEvents, createInput } from "./input.ts";
import { watchKeyboard } from "./keyboard.ts";
import { onEnd } from "./lifetime.ts";
import { showFailure, type Outlets } from "./outlets.ts";
import type { Overlay } from "./overlay.ts";
import { watchPointer } from "./pointer.ts";
import { watchViewport } from "./viewport.ts";

export const usualStep = 1 / 60;
const shortestStep = 1e-6;
const longestStep = 0.1;

export interface Frames {
  /** It throws what the core throws. */
  run(core: Core, seconds: number): void;
  /** Runs one for each of the display's, until the sketch ends or the core throws. */
  animate(core: Core): void;
}

export function createFrames(life: AbortSignal, canvas: HTMLCanvasElement, overlay: Overlay, outlets: Outlets): Frames {
  const input = createInput();
  const viewport = watchViewport(life, canvas, input);
  watchPointer(life, canvas, viewport, input);
  watchKeyboard(life, canvas, overlay, input);

  function run(core: Core, seconds: number): void {
    input.step = seconds;
    viewport.measure();
    try {
      core.frame(input);
    } catch (error) {
      showFailure(outlets, "internal-error", error);
      throw error;
    }
    clearEvents(input);
  }

  function animate(core: Core): void {
    const clock = { last: NaN };
    let request = requestAnimationFrame(function tick(now) {
      if (core.ready()) {
        const elapsed = isNaN(clock.last) ? usualStep : (now - clock.last) / 1000;
        clock.last = now;
        run(core, Math.min(Math.max(elapsed, shortestStep), longestStep));
      }
      request = requestAnimationFrame(tick);
    });
    onEnd(life, () => {
      cancelAnimationFrame(request);
    });
  }

  return { run, animate };
}
