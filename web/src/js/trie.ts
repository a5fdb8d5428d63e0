/** Finds a value by a run of keys, and makes no garbage in doing so. One that has an object for a key goes with it. */
export class Trie<Value> {
  value: Value | undefined;
  #byNumber: Map<number, Trie<Value>> | undefined;
  #byObject: WeakMap<object, Trie<Value>> | undefined;

  at(key: number | object): Trie<Value> {
    const children = (
      typeof key === "number" ? (this.#byNumber ??= new Map()) : (this.#byObject ??= new WeakMap())
    ) as Map<unknown, Trie<Value>>;
    let child = children.get(key);
    if (!child) children.set(key, (child = new Trie()));
    return child;
  }
}
