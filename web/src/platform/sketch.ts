// Brings a core, its files and its services together.

import type { Services } from "./core.ts";
import { createFiles } from "./files.ts";
import { createFrames, usualStep } from "./frames.ts";
import { onEnd } from "./lifetime.ts";
import { startCore } from "./offers.ts";
import { createOutlets } from "./outlets.ts";
import type { Overlay } from "./overlay.ts";
import type { Bytes, MountOptions, Program, Sketch } from "./program.ts";

/** A core that was given up while it started still has the canvas's context, until it can be disposed of. */
const startups = new WeakMap<HTMLCanvasElement, Promise<unknown>>();

export async function createSketch(
  life: AbortSignal,
  canvas: HTMLCanvasElement,
  overlay: Overlay,
  program: Program,
  options: MountOptions,
): Promise<Omit<Sketch, "dispose">> {
  function own<Owned extends { dispose(): void }>(owned: Owned): Owned {
    onEnd(life, () => {
      owned.dispose();
    });
    return owned;
  }
  const ended = new Promise<never>((_, reject) => {
    onEnd(life, () => {
      reject(life.reason as Error);
    });
  });

  const outlets = createOutlets(life, overlay, options);
  const frames = createFrames(life, canvas, overlay, outlets);
  const files = createFiles(life, program, options.resolve, outlets.report);

  // All is fetched at once. A core uses these services no sooner than its first frame.
  const loadWidgets = options.widgets === false ? undefined : program.widgets;
  const widgetsLoaded = loadWidgets?.().then((module) => own(module.createWidgets(overlay.add("div", ""))));
  const mediaLoaded = program.media?.().then((module) => own(module.createMedia(!options.manual)));
  const prepare = async (bytes: Bytes) => (await mediaLoaded)?.prepare(bytes);
  const filesLoaded = files.load([...Object.keys(program.files), ...(options.paths ?? [])], "default", prepare);
  const services: Services = {
    ...outlets,
    canvas,
    assets: files.assets,
    values: options.values ?? {},
    media: mediaLoaded && { open: (...request) => (media as NonNullable<typeof media>).open(...request) },
    showControls: widgetsLoaded && ((variables, calls) => widgets?.show(variables, calls)),
  };
  const started = Promise.allSettled([startups.get(canvas)]).then(async () => {
    const [offer, core] = await startCore(life, program, options, services);
    return [offer, own(core)] as const;
  });
  startups.set(canvas, Promise.allSettled([started]).then(Boolean));

  const loaded = Promise.all([started, widgetsLoaded, mediaLoaded, filesLoaded]);
  const [[offer, core], widgets, media, takeFiles] = await Promise.race([ended, loaded]);
  takeFiles();
  if (offer.files) (await Promise.race([ended, files.load(Object.keys(offer.files), "default", prepare)]))();
  life.throwIfAborted();
  if (!options.manual) frames.animate(core);

  function living(): typeof core {
    life.throwIfAborted();
    return core;
  }
  let queue: Promise<unknown> = loaded;
  /** Steps and reloads happen in the order that they were asked for. Disposal settles those that are left. */
  function inTurn(task: () => Promise<void>): Promise<void> {
    const done = Promise.race([ended, queue.then(task)]).catch((error: unknown) => {
      if (!life.aborted) throw error;
    });
    queue = done.catch(Boolean);
    return done;
  }

  return {
    core: offer.core,
    backend: offer.backend,
    get: (name) => living().get(name),
    set(name, value) {
      living().set(name, value);
    },
    step: (seconds = usualStep) =>
      inTurn(async () => {
        if (!(seconds >= 0 && seconds < Infinity)) throw new RangeError(`a step cannot last ${seconds} seconds`);
        await media?.advance(seconds);
        if (!living().ready()) await core.finished();
        frames.run(living(), seconds);
        await core.finished();
      }),
    reload: (paths) =>
      inTurn(async () => {
        if (!living().changed) throw new TypeError("only the WASM core can reload");
        (await files.load(paths, "no-cache", prepare))();
        living().changed?.(paths);
      }),
  };
}
