// Tells a test of each call to a primitive, in the words that the VM would pass.

import type { Services } from "../platform/core.ts";
import type { Layout, Primitives, ProgramModule } from "./module.ts";
import { floatBits } from "./numbers.ts";
import type { Transit } from "./transit.ts";

/** How many more it takes from transit. */
function wordsInTransit(name: string, lanes: unknown[]): number {
  if (name === "append_push") return (lanes[0] as { layout: Layout } | null)?.layout.places.length ?? 0;
  return { buffer_write: lanes[3] as number, atomics_apply: 2, paint_shape: 16 }[name] ?? 0;
}

export function traced(
  host: Primitives,
  program: ProgramModule,
  transit: Transit,
  trace: NonNullable<Services["trace"]>,
): Primitives {
  const wrap =
    (name: string, letters: string) =>
    (...lanes: never[]) => {
      const words = lanes.map((lane: number, i) =>
        letters[i] === "f" ? floatBits(lane) : "rs".includes(letters.charAt(i)) ? 0 : lane >>> 0,
      );
      trace(name, [...words, ...transit.words.subarray(0, wordsInTransit(name, lanes))]);
      return host[name]?.(...lanes);
    };
  return Object.fromEntries(Object.entries(program.primitives).map(([name, letters]) => [name, wrap(name, letters)]));
}
