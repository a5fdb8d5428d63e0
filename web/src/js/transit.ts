// Where a program leaves a site's arguments or a buffer's element, as the VM would lay them out, and finds results.

export interface Transit {
  /** These two are the same memory. */
  words: Uint32Array<ArrayBuffer>;
  floats: Float32Array<ArrayBuffer>;
  /** Has the references among those words, or among the results. */
  resources: unknown[];
  results: Float64Array;
}

export function createTransit(size: number): Transit {
  const words = new Uint32Array(size);
  const resources = Array<unknown>(64).fill(null);
  return { words, floats: new Float32Array(words.buffer), resources, results: new Float64Array(16) };
}
