// Runs a program on a canvas, for as long as the page wants it there.

import { createOutlets, showFailure } from "./outlets.ts";
import { createOverlay } from "./overlay.ts";
import type { MountOptions, Program, Sketch } from "./program.ts";
import { createSketch } from "./sketch.ts";

/** What ends each canvas's last session. A start that failed leaves one too, which only shows why. */
const endings = new WeakMap<HTMLCanvasElement, () => void>();

function takeOver(canvas: HTMLCanvasElement, signal: AbortSignal | undefined) {
  const controller = new AbortController();
  const life = signal ? AbortSignal.any([signal, controller.signal]) : controller.signal;
  function dispose(): void {
    controller.abort();
  }
  endings.get(canvas)?.();
  endings.set(canvas, dispose);
  return { life, overlay: createOverlay(life, canvas), dispose };
}

/** Any sketch that the canvas has already is disposed of. */
export async function start(canvas: HTMLCanvasElement, program: Program, options: MountOptions = {}): Promise<Sketch> {
  options.signal?.throwIfAborted();
  const { life, overlay, dispose } = takeOver(canvas, options.signal);
  try {
    return { ...(await createSketch(life, canvas, overlay, program, options)), dispose };
  } catch (error) {
    life.throwIfAborted();
    const notice = takeOver(canvas, options.signal);
    showFailure(createOutlets(notice.life, notice.overlay, options), "cannot-start", error);
    throw error;
  }
}
