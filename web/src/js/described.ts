import type { TickEnd } from "./run.ts";

/**
 * What a program describes anew in each tick, and what shows until it does. A tick that describes nothing empties it
 * only by ending a call that has described nothing at all, so an `await` does not make it flicker.
 */
export class Described<List extends { length: number }> {
  next: List;
  shown: List;
  #describedInCall = false;

  constructor(create: () => List) {
    this.next = create();
    this.shown = create();
  }

  endTick(end: TickEnd): void {
    const described = end !== "failed" && this.next.length > 0;
    if (end === "failed") this.next.length = 0;
    if (described || (end === "whole" && !this.#describedInCall)) [this.next, this.shown] = [this.shown, this.next];
    this.#describedInCall = end === "part" && (this.#describedInCall || described);
    this.next.length = 0;
  }
}
