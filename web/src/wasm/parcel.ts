// How records cross between TypeScript and C++: see `src/base/parcel.hpp`.

const decoder = new TextDecoder();
const encoder = new TextEncoder();

/** A module's memory. Its views die whenever it grows, so none is kept across a call into the module. */
export class Memory {
  #bytes = new Uint8Array(0);
  #words = new Uint32Array(0);
  #reals = new Float32Array(0);

  constructor(private readonly buffer: () => ArrayBuffer) {}

  get bytes(): Uint8Array<ArrayBuffer> {
    if (this.#bytes.length === 0) this.#bytes = new Uint8Array(this.buffer());
    return this.#bytes;
  }
  get words(): Uint32Array<ArrayBuffer> {
    if (this.#words.length === 0) this.#words = new Uint32Array(this.buffer());
    return this.#words;
  }
  get reals(): Float32Array {
    if (this.#reals.length === 0) this.#reals = new Float32Array(this.buffer());
    return this.#reals;
  }

  text(address: number, length: number): string {
    return length === 0 ? "" : decoder.decode(this.bytes.subarray(address, address + length));
  }
  /** As much as fits. */
  putText(text: string, address: number, room: number): void {
    encoder.encodeInto(text, this.bytes.subarray(address, address + room));
  }
  read(address: number): Reader {
    return new Reader(this, address >>> 2);
  }
}

export class Reader {
  constructor(
    private readonly memory: Memory,
    private next: number,
  ) {}

  word(): number {
    return this.memory.words[this.next++] as number;
  }
  integer(): number {
    return this.word() | 0;
  }
  flag(): boolean {
    return this.word() !== 0;
  }
  real(): number {
    return this.memory.reals[this.next++] as number;
  }
  /** The entry that the next word is the index of. */
  pick<Entry>(table: readonly Entry[]): Entry {
    return table[this.word()] as Entry;
  }
  text(): string {
    const length = this.word();
    const text = this.memory.text(this.next * 4, length);
    this.next += (length + 3) >>> 2;
    return text;
  }
  list<Item>(item: () => Item): Item[] {
    const items: Item[] = [];
    for (let left = this.word(); left > 0; left--) items.push(item());
    return items;
  }
}

export class Writer {
  length = 0;
  #words = new Uint32Array(64);
  #reals = new Float32Array(this.#words.buffer);

  get words(): Uint32Array<ArrayBuffer> {
    return this.#words.subarray(0, this.length);
  }

  word(value: number | boolean): this {
    this.#reserve(1);
    this.#words[this.length++] = Number(value);
    return this;
  }
  real(value: number): this {
    this.#reserve(1);
    this.#reals[this.length++] = value;
    return this;
  }
  text(text: string): this {
    if (text === "") return this.word(0);
    this.#reserve(1 + text.length);
    const { written } = encoder.encodeInto(text, new Uint8Array(this.#words.buffer, 4 * (this.length + 1)));
    this.word(written).length += (written + 3) >>> 2;
    return this;
  }
  texts(texts: readonly string[]): this {
    this.word(texts.length);
    for (const text of texts) this.text(text);
    return this;
  }

  #reserve(words: number): void {
    if (this.length + words <= this.#words.length) return;
    const old = this.#words;
    this.#words = new Uint32Array(2 * (this.length + words));
    this.#words.set(old);
    this.#reals = new Float32Array(this.#words.buffer);
  }
}
