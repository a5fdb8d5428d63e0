// Between the lanes of a value and its words, which are in transit.

import type { Lanes } from "./lanes.ts";
import { bitsDouble, doubleBits } from "./numbers.ts";
import type { Transit } from "./transit.ts";

export function packLanes(to: Transit, word: number, from: Lanes, start: number, count: number, letters: string): void {
  const { words, floats } = to;
  for (let i = 0; i < count; i++) {
    const letter = letters[i % letters.length];
    const lane = from[start + i] as number;
    if (letter === "d") words[word++] = doubleBits(lane, 0);
    (letter === "f" ? floats : words)[word++] = letter === "d" ? doubleBits(lane, 1) : lane;
  }
}

export function unpackLanes({ words, floats }: Transit, to: Lanes, count: number, letters: string): void {
  for (let i = 0, word = 0; i < count; i++, word++) {
    const letter = letters[i % letters.length];
    const bits = words[word] as number;
    if (letter === "d") to[i] = bitsDouble(bits, words[++word] as number);
    else to[i] = letter === "f" ? floats[word] : letter === "i" ? bits | 0 : bits;
  }
}
