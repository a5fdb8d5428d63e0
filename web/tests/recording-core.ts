// A core that draws nothing and notes all that its session does, for tests of the session alone. It runs in the page.

import type { Control, Core, Input, Offer, Services, Value } from "../src/platform/core.ts";
import type { MountOptions, Program } from "../src/platform/program.ts";
import { start } from "../src/platform/session.ts";

export class Recorder implements Core {
  readonly frames: Input[] = [];
  readonly saves: (readonly string[])[] = [];
  readonly values: Record<string, Value>;
  disposals = 0;
  busy = false;
  variables: Control[] = [];
  calls: Control[] = [];
  onFrame = (input: Input) => void this.frames.push(structuredClone(input));

  constructor(readonly services: Services) {
    this.values = { ...services.values };
  }

  ready = () => !this.busy;
  finished = async () => {};
  get = (name: string) => this.values[name]!;
  set = (name: string, value: Value) => void (this.values[name] = value);
  changed = (paths: readonly string[]) => void this.saves.push(paths);
  dispose = () => void this.disposals++;

  frame(input: Input): void {
    this.onFrame(input);
    this.services.showControls?.(this.variables, this.calls);
  }
}

/** Every core that has started in the page. */
export const cores: Recorder[] = [];

export function offer(differences: Partial<Offer> = {}): Offer {
  const start = async (services: Services) => cores[cores.push(new Recorder(services)) - 1]!;
  return { core: "wasm", backend: "webgl2", needs: [], start, ...differences };
}

/** A test may change it before it mounts. */
export const program: { -readonly [Key in keyof Program]: Program[Key] } = {
  files: {},
  offers: [offer()],
  widgets: () => import("../src/platform/widgets.ts"),
  media: () => import("../src/platform/media.ts"),
  images: () => import("../src/platform/images.ts"),
};

export function mount(canvas: HTMLCanvasElement, options?: MountOptions) {
  return start(canvas, program, options);
}
