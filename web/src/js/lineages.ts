// The results that one `sum`, or the like, gives frame after frame. Each is a new buffer, and starts out showing what
// the last to be read back held.

export interface Lineage {
  /** The serial of the buffer that it was last worked out from, or nothing if that was made in the same frame. */
  source?: number;
  latest?: Uint32Array;
  isRead?: boolean;
}

interface Turns {
  /** The last to be used come first, in their order. */
  all: Lineage[];
  used: number;
}

/** How many that the last frame passed over are kept, in case their buffers come back. */
const spareTurns = 64;

export class Lineages {
  readonly #byCall = new Map<string, Turns>();

  beginFrame(): void {
    for (const turns of this.#byCall.values()) {
      turns.all.length = Math.min(turns.all.length, turns.used + spareTurns);
      turns.used = 0;
    }
  }

  /** The turns of one call in a frame are told apart by their sources, or by their order if those are new. */
  find(call: string, source: number | undefined): Lineage {
    const turns = this.#byCall.get(call) ?? { all: [], used: 0 };
    this.#byCall.set(call, turns);
    const { all } = turns;
    const turn = turns.used++;
    const unused = all.slice(turn);
    const found =
      unused.find((each) => each.source === source) ??
      unused.find((each) => all.length === 1 || each.source === undefined);
    const lineage = found ? (all.splice(all.indexOf(found), 1)[0] as Lineage) : {};
    all.splice(turn, 0, lineage);
    lineage.source = source;
    return lineage;
  }
}
