// All that passes between a page's session and a core, be that generated JavaScript or the C++ runtime in WASM.

/** In canvas pixels, from the top left. */
export type Point = [x: number, y: number];

/** What the session knows as a frame begins. It is one object for all frames, so a core copies what it keeps. */
export interface Input {
  /** Seconds since the last frame. */
  step: number;
  /** Of the canvas, in pixels. Neither side is zero. */
  size: Point;
  pointer: Point;
  /** The left button, or the first finger. */
  pointerDown: boolean;
  rightDown: boolean;
  middleDown: boolean;
  /** Those that are held, in lower case: "a", "7", "space", "enter", "left", "shift" and so on. */
  keys: string[];
  touches: { id: number; position: Point }[];
  focused: boolean;
  visible: boolean;
  // What has happened since the last frame, so that a press shorter than a frame is not missed.
  pointerPressed: boolean;
  /** Notches, positive away from the user. */
  wheel: number;
  keysPressed: string[];
  text: string;
}

export interface Diagnostic {
  /** Stable and in kebab case, such as "missing-file". */
  id: string;
  message: string;
  severity: "error" | "warning";
  /** Lines and columns count from 1, columns and `length` in code points; 0 means unknown. */
  place?: { file: string; line: number; column: number; length: number };
  /** As the command line shows it, with the source line and any notes. */
  text?: string;
}

/** Tight rows from the top, with straight alpha. */
export interface Picture {
  width: number;
  height: number;
  /** Whether a channel is an f32, and not a byte. */
  deep: boolean;
  /** The values need no decoding to be used as colour. */
  linear: boolean;
  pixels: Uint8Array<ArrayBuffer>;
}

/** Files are fetched and decoded before a core starts, and before it hears of a change, so that no frame waits. */
export interface Assets {
  /** Paths are as the program has them. */
  bytes(path: string): Uint8Array<ArrayBuffer> | undefined;
  /** For the bytes of an image file, or of an image inside a model. Nothing if they could not be decoded. */
  picture(bytes: Uint8Array): Picture | undefined;
}

/** As `Kind` in `std/media.limn`. */
export const enum MediaKind {
  video,
  sound,
  camera,
  microphone,
}

export interface MediaSource {
  /**
   * The newest frame, if it is newer than the last that was taken. It is sRGB unless it is `linear`, and lasts until the
   * next call. `time` is the program's. A failure is final.
   */
  take(time: number): Picture | Diagnostic | undefined;
  close(): void;
}

export interface Media {
  /** Returns at once. `bytes` are a file's, as `Assets` gave them; a file's first frame can then be taken straight away. */
  open(kind: MediaKind, name: string, bytes: Uint8Array | undefined, device: number): MediaSource;
}

/** As in `std/ui.limn`, which has primitives of their own for the last two. */
export const enum ControlKind {
  label,
  heading,
  sameLine,
  button,
  toggle,
  slider,
  number,
  color,
  choice,
  progress,
  history,
  plot,
  text,
}

/** One widget, as the program last described it. A core keeps one object for as long as the program keeps the widget. */
export interface Control {
  kind: ControlKind;
  label: string;
  /** One to four numbers. A button's or a toggle's is 0 or 1, a choice's is an index, and a colour is linear. */
  value: number[];
  integer: boolean;
  logarithmic: boolean;
  /** A slider's or a plot's ends; a number's step, twice. */
  range: Point;
  /** What a text field holds, or a choice's options, each ended by a line feed. */
  text: string;
  /** What a plot or a history shows. */
  series: ArrayLike<number>;
  /** Whoever changes `value` or `text` sets this. The core gives the program the change, once, and unsets it. */
  edited: boolean;
}

/** What the session does for a core. None of it calls back into the core. */
export interface Services {
  canvas: HTMLCanvasElement;
  assets: Assets;
  /** Absent if the program opens none. */
  media?: Media;
  /** Follows each frame, with the widget variables first and then the calls to `ui`. Absent if there are none to show. */
  showControls?: (variables: readonly Control[], calls: readonly Control[]) => void;
  /** Whole lines, each ended by a line feed. */
  print: (lines: string) => void;
  /** Gets each error and warning once. */
  report: (diagnostic: Diagnostic) => void;
  /** Gets the errors that stand, whenever those change: why a save did not take effect, then why the program stopped. */
  showErrors: (errors: readonly Diagnostic[]) => void;
  /** What widget variables get in place of their initialisers' values. */
  values: Readonly<Record<string, Value>>;
  /** Set only by tests. It hears of each call from the program to a host primitive, with the words of its arguments. */
  trace?: (primitive: string, words: number[]) => void;
}

/** Of a widget variable: a slider's number, a toggle's state, or a colour's three or four linear components. */
export type Value = number | boolean | readonly number[];

export interface Core {
  /** False while the GPU is too far behind, or a lost device is being replaced. The session then skips the frame. */
  ready(): boolean;
  /** Runs one tick of the program and shows the canvas. The first also runs the initialisers and `setup`. */
  frame(input: Input): void;
  /** Settles when all that was submitted has finished and its results have come, and the core is `ready`. */
  finished(): Promise<void>;
  /** These throw a `TypeError` if there is no such widget variable, or the value does not suit it. */
  get(name: string): Value;
  set(name: string, value: Value): void;
  /** Says that `Assets` has new bytes, or none, for these paths. Only a core with the compiler has it. */
  changed?(paths: readonly string[]): void;
  /** Frees the device and closes all media. Nothing is called afterwards. */
  dispose(): void;
}

/** A core that can run a program. The session takes the first whose needs the browser meets. */
export interface Offer {
  core: "js" | "wasm";
  backend: "webgpu" | "webgl2";
  /** The features of WebGPU, or the extensions of WebGL2, that the program cannot do without. */
  needs: readonly string[];
  /** As the program's `files`, for those that are fetched only if this offer is taken. */
  files?: Readonly<Record<string, string | URL>>;
  /** Fetches the core and opens its device. It may run while the assets load: it is `frame` that first reads them. */
  start(services: Services): Promise<Core>;
}
