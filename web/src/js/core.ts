// The JavaScript core: runs a compiled program on WebGPU, and starts it again if the device is lost.

import { attachCanvas, closeGpu, openGpu, requestGpu, type Gpu } from "../gpu/device.ts";
import type { Core, Services } from "../platform/core.ts";
import { diagnose } from "./fault.ts";
import type { ProgramModule, Widget } from "./module.ts";
import { Run } from "./run.ts";
import { Variables } from "./variables.ts";

const mostUnfinished = 3;
// The program may be the cause of a loss, so it gets only so many restarts. As in `src/sketch/recovery.hpp`.
const mostRestarts = 2;
const framesToForgive = 600;

export async function start(services: Services, program: ProgramModule): Promise<Core> {
  let gpu = await openGpu(services.canvas);
  let run: Run;
  let variables: Variables;
  try {
    run = new Run(gpu, services, program);
    variables = new Variables(run.widgets);
    for (const [name, value] of Object.entries(services.values)) variables.set(name, value);
  } catch (error) {
    closeGpu(gpu);
    throw error;
  }

  let reopening: Promise<void> | undefined;
  let disposed = false;
  let hasDevice = true;
  let losses = 0;
  let quietFrames = 0;

  function giveUp(message: string): void {
    const error = diagnose("device-lost", message);
    services.report(error);
    services.showErrors([error]);
  }

  function restart({ device, info }: Pick<Gpu, "device" | "info">): void {
    // The canvas may be another sketch's by now.
    if (disposed) {
      device.destroy();
      return;
    }
    gpu = { device, info, ...attachCanvas(services.canvas, device) };
    const { isBuilt } = run;
    run = new Run(gpu, services, program);
    variables.moveTo(run.widgets, isBuilt);
    hasDevice = true;
    watch(gpu);
    const message = "the device was lost with all that the program had drawn and computed, so it starts again";
    services.report({ id: "device-restored", message, severity: "warning" });
    services.showErrors([]);
  }

  function recover(): void {
    if (disposed) return;
    hasDevice = false;
    run.dispose();
    losses = quietFrames > framesToForgive ? 1 : losses + 1;
    quietFrames = 0;
    if (losses > mostRestarts) {
      giveUp("the device was lost again and again, so the program stops; it may ask for too much in one frame");
      return;
    }
    reopening = requestGpu()
      .then(restart, (error: unknown) => {
        if (!disposed) giveUp(`the device was lost, and there is no other: ${(error as Error).message}`);
      })
      .finally(() => (reopening = undefined));
  }

  function watch({ device }: Gpu): void {
    void device.lost.then(recover);
    device.onuncapturederror = ({ error }) => {
      run.stop(diagnose(error instanceof GPUOutOfMemoryError ? "out-of-memory" : "device-error", error.message));
    };
  }

  function settle(widget: Widget): void {
    variables.settle(widget);
  }

  watch(gpu);
  return {
    ready: () => !reopening && (!hasDevice || run.unfinished < mostUnfinished),
    frame(input) {
      if (!hasDevice) return;
      quietFrames++;
      variables.exchange();
      run.frame(input, settle);
      variables.exchange();
      services.showControls?.(variables.controls, run.controls);
    },
    async finished() {
      await run.idle;
      await reopening;
    },
    get: (name) => variables.get(name),
    set(name, value) {
      variables.set(name, value);
    },
    dispose() {
      disposed = true;
      if (hasDevice) run.dispose();
      closeGpu(gpu);
    },
  };
}
