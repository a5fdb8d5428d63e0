// What `limn export` writes into `sketch.js`, and what a page gets from it.

import type { Control, Diagnostic, Media, Offer, Value } from "./core.ts";

export interface Program {
  /** Each source and asset by the path that the program has for it, with the address to fetch it from. */
  files: Readonly<Record<string, string | URL>>;
  /** Best first. */
  offers: readonly Offer[];
  /** Why there is no offer for WebGL2, as a clause: "it runs a compute shader". */
  noFallback?: string;
  /** These load the modules `widgets.js` and `media.js`. Each is absent if the program has no use for it. */
  widgets?: () => Promise<{ createWidgets: (canvas: HTMLCanvasElement) => Widgets }>;
  media?: () => Promise<{ createMedia: () => MediaHost }>;
}

export interface Widgets {
  show(variables: readonly Control[], calls: readonly Control[]): void;
  dispose(): void;
}

export interface MediaHost extends Media {
  /** Gets a video or a sound ready, so that opening it waits for nothing. Other files are ignored. */
  prepare(bytes: Uint8Array<ArrayBuffer>, path: string): Promise<void>;
  /** Settles when each open file has its frame for that time. */
  seek(time: number): Promise<void>;
  dispose(): void;
}

/** A file's text or bytes. With nothing, it is fetched from where the export put it. */
export type Resolver = (path: string) => Contents | Promise<Contents>;
export type Contents = string | Uint8Array<ArrayBuffer> | undefined;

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
