// For a C++ application that links the library: gives it both backends, and holds `main` back until WebGPU has answered.

import { openWebGl2 } from "./webgl2.ts";
import { openWebGpu } from "./webgpu.ts";

// This runs inside Emscripten's script, which has these.
declare const Module: { canvas?: HTMLCanvasElement; limn?: object; preRun?: (() => void) | (() => void)[] };
declare function addRunDependency(name: string): void;
declare function removeRunDependency(name: string): void;

const canvas = Module.canvas ?? document.querySelector("canvas");
if (!canvas) throw new Error("Limn draws on `Module.canvas`, or else the page's first canvas, and there is neither");

const webgpu = openWebGpu(canvas, console.error);
// Without WebGPU, it is for the application to ask for that backend and be refused.
const answered = Promise.allSettled([webgpu.opened]);

Module.limn = {
  ...webgpu.imports,
  ...openWebGl2(canvas).imports,
  canvas: () => ({ width: () => canvas.width, height: () => canvas.height }),
};
Module.preRun = [Module.preRun ?? []].flat().concat(() => {
  addRunDependency("limn");
  void answered.then(() => {
    removeRunDependency("limn");
  });
});
