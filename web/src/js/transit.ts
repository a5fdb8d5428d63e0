// Where a program leaves a site's arguments or a buffer's element, as the VM would lay them out, and finds results.

import { bitsDouble, doubleBits, type Lanes } from "./language.ts";

export interface Transit {
  /** These two are the same memory. */
  words: Uint32Array<ArrayBuffer>;
  floats: Float32Array<ArrayBuffer>;
  /** Has the references among those words, or among the results. */
  resources: unknown[];
  results: Float64Array;
  packLanes(word: number, from: Lanes, start: number, count: number, letters: string): void;
  unpackLanes(to: Lanes, count: number, letters: string): void;
}

export function createTransit(size: number): Transit {
  const words = new Uint32Array(size);
  const floats = new Float32Array(words.buffer);
  return {
    words,
    floats,
    resources: Array<unknown>(64).fill(null),
    results: new Float64Array(16),
    packLanes(word, from, start, count, letters) {
      for (let i = 0; i < count; i++) {
        const letter = letters[i % letters.length];
        const lane = from[start + i] as number;
        if (letter === "d") words[word++] = doubleBits(lane, 0);
        (letter === "f" ? floats : words)[word++] = letter === "d" ? doubleBits(lane, 1) : lane;
      }
    },
    unpackLanes(to, count, letters) {
      for (let i = 0, word = 0; i < count; i++, word++) {
        const letter = letters[i % letters.length];
        const bits = words[word] as number;
        if (letter === "d") to[i] = bitsDouble(bits, words[++word] as number);
        else to[i] = letter === "f" ? floats[word] : letter === "i" ? bits | 0 : bits;
      }
    },
  };
}
