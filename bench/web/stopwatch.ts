// Runs in a page before any engine, and times its frame callbacks from outside, alike for all.

interface WebGpuContext {
  getConfiguration(): { device: { queue: { onSubmittedWorkDone(): Promise<void> } } };
}

declare const GPUCanvasContext: { prototype: object };
declare const GPUQueue: { prototype: { submit: (this: unknown, commands: unknown[]) => void } };

const nextDisplayFrame = requestAnimationFrame.bind(window);
const callbacks = new Map<number, FrameRequestCallback>();
let requests = 0;
let drawn = 0;

window.requestAnimationFrame = (callback) => {
  callbacks.set(++requests, callback);
  return requests;
};
window.cancelAnimationFrame = (request) => callbacks.delete(request);

/** These are called only a few times in a frame, and never in one that an engine skips. */
function countCalls(prototype: object, name: string): void {
  const methods = prototype as Record<string, (...parameters: unknown[]) => unknown>;
  const method = methods[name];
  methods[name] = function (...parameters) {
    drawn += 1;
    return method?.apply(this, parameters);
  };
}
countCalls(GPUCanvasContext.prototype, "getCurrentTexture");
for (const name of ["clear", "viewport"]) countCalls(WebGL2RenderingContext.prototype, name);

/** Every call still goes to the GPU's process, but WebGPU's commands do not run, and WebGL's draws are one triangle. */
export function spareTheGpu(): void {
  const queue = GPUQueue.prototype;
  const { submit } = queue;
  queue.submit = function () {
    submit.call(this, []);
  };
  const gl = WebGL2RenderingContext.prototype;
  // eslint-disable-next-line @typescript-eslint/unbound-method -- Each is called with its context.
  const { drawArrays, drawArraysInstanced, drawElements, drawElementsInstanced } = gl;
  gl.drawArrays = function (mode, first, count) {
    drawArrays.call(this, mode, first, Math.min(count, 3));
  };
  gl.drawArraysInstanced = function (mode, first, count) {
    drawArraysInstanced.call(this, mode, first, Math.min(count, 3), 1);
  };
  gl.drawElements = function (mode, count, type, offset) {
    drawElements.call(this, mode, Math.min(count, 3), type, offset);
  };
  gl.drawElementsInstanced = function (mode, count, type, offset) {
    drawElementsInstanced.call(this, mode, Math.min(count, 3), type, offset, 1);
  };
}

const pause = () => new Promise((resolve) => setTimeout(resolve, 1));

/** A software GPU is slow, and a callback that had to wait for it would be timed for that. */
async function gpuFinished(canvas: HTMLCanvasElement, backend: string): Promise<void> {
  const context = canvas.getContext(backend);
  if (!context) throw new Error(`the engine did not take ${backend}`);
  if (context instanceof WebGL2RenderingContext) {
    const fence = context.fenceSync(context.SYNC_GPU_COMMANDS_COMPLETE, 0);
    context.flush();
    while (fence && context.getSyncParameter(fence, context.SYNC_STATUS) === context.UNSIGNALED) await pause();
    context.deleteSync(fence);
  } else {
    await (context as unknown as WebGpuContext).getConfiguration().device.queue.onSubmittedWorkDone();
  }
  await pause();
}

function timeCallbacks(): Promise<number> {
  return new Promise((resolve) => {
    nextDisplayFrame((now) => {
      const due = [...callbacks.values()];
      callbacks.clear();
      const start = performance.now();
      for (const callback of due) callback(now);
      resolve(performance.now() - start);
    });
  });
}

const mostSkipped = 600;

/** Gives the milliseconds of each of so many frames that drew. */
export async function timeFrames(canvas: HTMLCanvasElement, backend: string, count: number): Promise<number[]> {
  const times: number[] = [];
  for (let skipped = 0; times.length < count;) {
    const before = drawn;
    const time = await timeCallbacks();
    if (drawn > before) times.push(time);
    else if (++skipped > mostSkipped) throw new Error("the engine draws nothing");
    await gpuFinished(canvas, backend);
  }
  return times;
}
