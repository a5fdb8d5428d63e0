// The page's half of the GLES backend. Emscripten's own library passes the calls on to the context that this gives it.

import type { Backend } from "./backend.ts";

/** The part of Emscripten's `GL` that is used. */
interface Contexts {
  registerContext(context: WebGL2RenderingContext, attributes: { majorVersion: number }): number;
  makeContextCurrent(handle: number): void;
}

const pollMilliseconds = 1;
const attributes: WebGLContextAttributes = {
  alpha: false,
  antialias: false,
  depth: false,
  powerPreference: "high-performance",
};

/** The canvas gets its context only when C++ asks for one. */
export function openWebGl2(canvas: HTMLCanvasElement): Backend {
  let gl: WebGL2RenderingContext | null = null;
  /** Counts from 1, and goes up with each loss. */
  let life = 1;
  const listening = new AbortController();
  const onLoss = (event: Event) => {
    event.preventDefault(); // Otherwise the browser does not restore it.
    life += 1;
  };
  canvas.addEventListener("webglcontextlost", onLoss, { signal: listening.signal });
  const ready = () => !gl?.isContextLost();
  const until = async (done: () => boolean) => {
    while (!listening.signal.aborted && !done()) await new Promise((wake) => setTimeout(wake, pollMilliseconds));
  };

  return {
    imports: {
      gl: (contexts: Contexts) => ({
        open(): number {
          gl = canvas.getContext("webgl2", attributes);
          if (!gl || !ready()) return 0;
          contexts.makeContextCurrent(contexts.registerContext(gl, { majorVersion: 2 }));
          return life;
        },
        lost: (context: number) => context !== life || !ready(),
      }),
    },
    opened: Promise.resolve(),
    ready,
    async finished() {
      const context = gl;
      const fence = context?.fenceSync(context.SYNC_GPU_COMMANDS_COMPLETE, 0);
      if (context && fence) {
        context.flush();
        const started = life;
        await until(() => life !== started || context.clientWaitSync(fence, 0, 0) !== context.TIMEOUT_EXPIRED);
        if (life === started) context.deleteSync(fence);
      }
      await until(ready);
    },
    dispose() {
      listening.abort();
    },
  };
}
