// What the compiler writes into `program.js`, and what that takes from the core. See docs/javascript.md.

import type { Point } from "../platform/core.ts";
import type { Blueprint } from "./blueprint.ts";
import type { Run } from "./run.ts";
import type { Text } from "./strings.ts";
import type { Texture } from "./texture.ts";
import type { Transit } from "./transit.ts";

/**
 * By the names in `src/blueprint/primitives/`. Each takes the lanes of its arguments. It returns a result of one lane,
 * and leaves any other in `Transit.results`.
 */
export type Primitives = Record<string, (...lanes: never[]) => unknown>;

export interface Runtime extends Transit {
  /** The lanes of `Environment` in `std/environment.limn`. */
  env: Float64Array;
  host: Primitives;
  /** Gives a function that runs the site with the arguments that are in transit. */
  makeSite: (blueprint: Blueprint) => () => void;
  /** For each turn of a loop that may never end. */
  checkTime: (place?: string) => void;
}

/** Code that can `await` is a generator. */
export type Code = () => Generator<undefined, undefined> | undefined;

export interface Widget {
  name: string;
  kind: "slider" | "toggle" | "color";
  integer: boolean;
  range: Point;
  /** The variable itself. */
  lanes: Float32Array | Int32Array;
}

export interface Instance {
  /** In the order in which they are initialised. */
  variables: { initialize: Code; widget?: Widget }[];
  setup?: Code;
  frame?: Code;
  /** Each writes a value that GPU code has reported, from the words in transit. */
  formats?: Record<string, () => Text>;
  /** What the module's variables hold, of all that may lead to a resource. */
  roots(): unknown[];
  /** Of the author's latest call that can fail, as "file:line:column". */
  place(): string;
}

type Resample = (source: Texture, strip: Texture, ...job: number[]) => void;

/** What the core runs of `std/`. A module has only those that its program may need. */
export interface Standard {
  present(picture: Texture, surface: Texture, ...settings: (boolean | number)[]): void;
  fill_samples(source: Texture, samples: Texture): void;
  paint_over(source: Texture, picture: Texture, sheet: Texture, marks: number, firstCurve: number): void;
  flat: Resample;
  layers: Resample;
  volume: Resample;
}

/** As `ElementLayout` in `src/blueprint/buffers.hpp`. */
export interface Layout {
  id: [number, number];
  name: string;
  stride: number;
  places: number[];
  first_lane: string;
}

/** Primitives that few programs need. Each part is a file of its own, which imports only types from the core. */
export type Part = (run: Run) => Primitives;

export interface ProgramModule {
  instantiate(runtime: Runtime): Instance;
  /** Those that it calls, each with the letters of its arguments' lanes. */
  primitives: Record<string, string>;
  layouts: Layout[];
  transit_words: number;
  parts: Part[];
  standard: ((runtime: Runtime) => Partial<Standard>)[];
}
