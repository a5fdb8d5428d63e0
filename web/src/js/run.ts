// One life of a program, on one device: its ticks, and the transactions that they make.

import type { Gpu } from "../gpu/device.ts";
import type { Control, Diagnostic, Input, Services } from "../platform/core.ts";
import type { Blueprint, Message } from "./blueprint.ts";
import { checkTime, startClock } from "./clock.ts";
import { Draw } from "./draw.ts";
import { explain, fail } from "./fault.ts";
import { Format } from "./formats.ts";
import { Kernel } from "./kernel.ts";
import type { Code, Instance, Primitives, ProgramModule, Runtime, Standard, Widget } from "./module.ts";
import { Recorder } from "./recorder.ts";
import { Senses } from "./senses.ts";
import { Shader } from "./shader.ts";
import { Store } from "./store.ts";
import type { Texture } from "./texture.ts";
import { traced } from "./trace.ts";
import { createTransit, type Transit } from "./transit.ts";

/** How code ended: `setup` or `frame` returned; it waits, or was an initialiser; it failed. */
export type TickEnd = "whole" | "part" | "failed";

/** What the parts of the core hear of. */
export interface Listener {
  /** Before the program's code. It may fail. */
  beginFrame?(): void;
  endTick?(end: TickEnd): void;
  /** Just before a submission. With `awaited`, all that was written so far must become readable. */
  flush?(awaited: boolean): void;
  dispose?(): void;
}

/** Enough for the sites of `std/` that the core runs. */
const standardWords = 64;

export class Run {
  readonly recorder: Recorder;
  readonly store: Store;
  readonly senses = new Senses();
  readonly transit: Transit;
  readonly host: Primitives;
  readonly standard = {} as Standard;
  readonly instance: Instance;
  readonly widgets: Widget[];
  readonly listeners: Listener[] = [];

  // Parts set these.
  /** The calls to `ui`. */
  controls: readonly Control[] = [];
  /** Gives the picture to show. */
  overlay?: () => Texture;
  /** Copies between textures of one size and any formats. */
  convert?: (from: Texture, to: Texture) => void;
  runKernel?: (kernel: Kernel) => void;
  /** Comes before each site that can report. */
  noteSite?: (messages: Message[]) => void;

  stopped = false;
  /** How many submissions the GPU has not finished. */
  unfinished = 0;
  /** Settles when it has finished them all. */
  idle: Promise<unknown> = Promise.resolve();

  readonly #gpu: Gpu;
  /** What has still to run to its end before `frame` does. */
  readonly #unbuilt: { initialize: Code; widget?: Widget }[];
  #suspended: ReturnType<Code>;
  #results: "arrived" | "wanted" | "coming" = "arrived";
  /** The canvas's memory as it was last submitted. */
  #lastPicture: GPUTexture | undefined;
  #printed = "";

  constructor(
    gpu: Gpu,
    readonly services: Services,
    readonly program: ProgramModule,
  ) {
    this.#gpu = gpu;
    this.recorder = new Recorder(gpu.device);
    this.store = new Store(this.recorder);
    this.transit = createTransit(program.transit_words);
    this.host = { ...this.#primitives(this.transit), ...this.senses.primitives(this.transit.results) };
    for (const part of program.parts) Object.assign(this.host, part(this));
    for (const instantiate of program.standard) {
      const transit = createTransit(standardWords);
      Object.assign(this.standard, instantiate(this.#runtime(transit, this.#primitives(transit))));
    }
    const host = services.trace ? traced(this.host, program, this.transit, services.trace) : this.host;
    this.instance = program.instantiate(this.#runtime(this.transit, host));
    const { variables, setup } = this.instance;
    this.widgets = variables.flatMap(({ widget }) => widget ?? []);
    this.#unbuilt = [...variables, ...(setup ? [{ initialize: setup }] : [])].reverse();
  }

  get isBuilt(): boolean {
    return this.#unbuilt.length === 0;
  }

  /** `settle` follows the initialiser of each widget variable. */
  frame(input: Input, settle: (widget: Widget) => void): void {
    const { store } = this;
    const { canvas } = store;
    try {
      if (!this.#lastPicture || input.size[0] !== canvas.size[0] || input.size[1] !== canvas.size[1]) {
        // A transaction of its own, so that a frame which fails does not undo it.
        store.resize(input.size);
        this.#submit();
      }
      this.senses.freeze(input);
      if (!this.stopped) this.#tick(settle);
    } catch (error) {
      this.#drop();
      this.stop(explain(error, this.instance.place()));
    }
    if (this.#printed) this.services.print(this.#printed);
    this.#printed = "";
    this.#present(this.overlay?.() ?? canvas);
    this.#submit();
    if (store.wantsCollection && !this.#suspended && !this.stopped) store.collect(this.instance.roots());
  }

  stop(error: Diagnostic): void {
    if (this.stopped) return;
    this.stopped = true;
    this.services.report(error);
    this.services.showErrors([error]);
  }

  dispose(): void {
    this.stopped = true;
    for (const listener of this.listeners) listener.dispose?.();
  }

  #tick(settle: (widget: Widget) => void): void {
    for (const listener of this.listeners) listener.beginFrame?.();
    const { setup, frame } = this.instance;
    for (let next; (next = this.#unbuilt.at(-1));) {
      if (!this.#advance(next.initialize, next.initialize === setup ? "whole" : "part")) return;
      if (next.widget) settle(next.widget);
      this.#unbuilt.pop();
      // An error in the first frame must not take back what the state was built with.
      if (this.isBuilt) this.#submit();
    }
    if (!frame) return;
    this.#advance(frame, "whole");
    this.senses.countFrame();
  }

  /** Starts the code, or goes on with it. Says whether it has returned. */
  #advance(code: Code, returning: TickEnd): boolean {
    startClock();
    this.#suspended ??= code();
    if (this.#suspended?.next().done) this.#suspended = undefined;
    this.#endTick(this.#suspended ? "part" : returning);
    return !this.#suspended;
  }

  #endTick(end: TickEnd): void {
    for (const listener of this.listeners) listener.endTick?.(end);
  }

  #present(picture: Texture): void {
    const memory = this.#gpu.context.getCurrentTexture();
    const surface = picture.standIn(memory, 0, [memory.width, memory.height, 1]);
    surface.format = this.#gpu.format === "bgra8unorm" ? Format.bgra8unorm : Format.rgba8unorm;
    this.standard.present(picture, surface, true, false, false, 0, 0, 0);
  }

  #submit(): void {
    const awaited = this.#results === "wanted";
    if (!this.stopped) for (const listener of this.listeners) listener.flush?.(awaited);
    this.#lastPicture = this.store.canvas.contents();
    if (awaited) this.#results = "coming";
    this.unfinished++;
    this.idle = Promise.all([this.idle, this.recorder.submit()]).then(() => {
      this.unfinished--;
      if (awaited) this.#results = "arrived";
    });
  }

  /** A program that has stopped never goes on, so only its picture has to be as it was. */
  #drop(): void {
    const { canvas } = this.store;
    this.recorder.end(false);
    this.#endTick("failed");
    if (!this.#lastPicture) return;
    canvas.front = this.#lastPicture;
    canvas.back = canvas.texels = undefined;
    canvas.clearing = canvas.mips = false;
  }

  #primitives({ results }: Transit): Primitives {
    const nothing = () => undefined;
    return {
      ...this.store.primitives(results),
      print: (line: string) => (this.#printed += line + "\n"),
      gpu_sync: () => fail("unsupported", "a browser cannot block in `gpu.sync()`; use `await gpu.finished()`"),
      gpu_request: () => (this.#results = "wanted"),
      gpu_arrived: () => this.#results === "arrived",
      profile_begin: nothing,
      profile_end: nothing,
    };
  }

  #runtime(transit: Transit, host: Primitives): Runtime {
    const shaderOf = (blueprint: Blueprint) => new Shader(this.recorder, transit, blueprint);
    const makeSite = (blueprint: Blueprint) => {
      const { as_compute, site } = blueprint;
      const kernel = site.draw ? as_compute : blueprint;
      const computed = kernel && new Kernel(this, shaderOf(kernel));
      const drawn = site.draw && new Draw(this, shaderOf(blueprint), computed);
      return () => {
        if (site.reporting) this.noteSite?.(site.reporting.messages);
        if (drawn) drawn.run();
        else this.runKernel?.(computed as Kernel);
      };
    };
    return { ...transit, env: this.senses.env, host, makeSite, checkTime };
  }
}
