// What `limn export` writes into `sketch.js`, and what a page gets from it.

import type { Assets, Control, Diagnostic, Media, Offer, Value } from "./core.ts";

export interface Program {
  /** Each source and asset by the path that the program has for it, with the address to fetch it from. */
  files: Readonly<Record<string, string | URL>>;
  /** Best first. */
  offers: readonly Offer[];
  /** Why there is no offer for WebGL2, as a clause: "it runs a compute shader". */
  noFallback?: string;
  /** These load `widgets.js`, `media.js` and `images.js`. Each is absent if the program has no use for it. */
  widgets?: () => Promise<{ createWidgets: (layer: HTMLElement) => Widgets }>;
  media?: () => Promise<{ createMedia: (audible: boolean) => MediaHost }>;
  /** A program needs it for any image, and for any model. */
  images?: () => Promise<{ decodeImages: DecodeImages }>;
}

export type Bytes = Uint8Array<ArrayBuffer>;

/**
 * Decodes the images among `files` and inside them, but for those that are `known`. With `load` it adds to `files` the
 * parts that models refer to.
 */
export type DecodeImages = (
  files: ReadonlyMap<string, Bytes | undefined>,
  load: (path: string) => Promise<void>,
  known: Assets["picture"],
) => Promise<Assets["picture"]>;

export interface Widgets {
  show(variables: readonly Control[], calls: readonly Control[]): void;
  dispose(): void;
}

export interface MediaHost extends Media {
  /** Gets a video ready, so that opening it waits for nothing. Other files are ignored. */
  prepare(bytes: Bytes): Promise<void>;
  /** Settles when each open file has its frame for so many seconds after the time that it was last given. */
  advance(seconds: number): Promise<void>;
  dispose(): void;
}

/** A file's text or bytes. With nothing, it is fetched from where the export put it. */
export type Resolver = (path: string) => Contents | Promise<Contents>;
export type Contents = string | Bytes | undefined;

export interface MountOptions {
  /** What widget variables start with. */
  values?: Readonly<Record<string, Value>>;
  resolve?: Resolver;
  /** More paths to ask of `resolve`, for files that the export did not know of. */
  paths?: readonly string[];
  /** Whether to show the widgets, and the errors, over the canvas. Both are shown by default. */
  widgets?: boolean;
  errors?: boolean;
  /** To take only this core, or only this backend. */
  core?: Offer["core"];
  backend?: Offer["backend"];
  /** Frames then run only by `step`. */
  manual?: boolean;
  /** Aborting it disposes of the sketch, also while that is still starting. */
  signal?: AbortSignal;
  /** By default, lines and messages go to the console. */
  onPrint?: (lines: string) => void;
  onDiagnostic?: (diagnostic: Diagnostic) => void;
  /** Gets the errors that stand, whenever those change. */
  onErrors?: (errors: readonly Diagnostic[]) => void;
}

export interface Sketch {
  readonly core: Offer["core"];
  readonly backend: Offer["backend"];
  get(name: string): Value;
  set(name: string, value: Value): void;
  /** Runs one frame of so many seconds, and settles when the GPU has finished it. */
  step(seconds?: number): Promise<void>;
  /** Loads these files again, and takes them in as a save. It needs the WASM core. */
  reload(paths: readonly string[]): Promise<void>;
  /** Stops for good, and gives back the device, the listeners, the elements and any camera or microphone. */
  dispose(): void;
}
