// A program's buffer, of any of the four kinds.

import type { Writes } from "./blueprint.ts";
import { Mirror, type Bytes, type Range, type Touched } from "./mirror.ts";
import type { Layout } from "./module.ts";
import type { Recorder } from "./recorder.ts";
import type { Storage } from "./shader.ts";
import type { Resource } from "./store.ts";

export const enum BufferKind {
  buffer,
  workspace,
  atomics,
  appendList,
}

/** The words that come before the elements of an append list. */
export const enum Header {
  count,
  overflow,
  capacity,
  words = 8,
}

/** A buffer's elements, or a list's header. */
export class Words extends Mirror {
  /** Hears of each snapshot. */
  onSnapshot: (() => void) | undefined;
  #words: Uint32Array<ArrayBuffer> | undefined;

  constructor(
    readonly whole: Buffer,
    touched: Touched,
    readonly start: number,
    count: number,
  ) {
    super(whole.recorder, touched, count, 4);
  }

  words(): Uint32Array<ArrayBuffer> {
    const { buffer } = this.bytes();
    return (this.#words ??= new Uint32Array(buffer));
  }

  protected upload(ranges: Range[], bytes: Bytes): void {
    const target = this.whole.cleared();
    for (const [first, end] of ranges) {
      const { buffer, offset } = this.recorder.stage(bytes.subarray(4 * first, 4 * end));
      this.recorder.commands().copyBufferToBuffer(buffer, offset, target, 4 * (this.start + first), 4 * (end - first));
    }
  }

  protected download(deliver: (fill: (bytes: Bytes) => void) => void): void {
    const source = this.whole.contents();
    const target = this.recorder.readBack(4 * this.units, (snapshot) => {
      deliver((bytes) => {
        bytes.set(new Uint8Array(snapshot));
      });
      this.onSnapshot?.();
    });
    this.recorder.commands().copyBufferToBuffer(source, 4 * this.start, target, 0, 4 * this.units);
  }
}

export class Buffer implements Resource, Storage {
  readonly bytes: number;
  readonly header: Words | undefined;
  readonly items: Words;
  /** The device is owed zeros. */
  clearing = true;

  #front: GPUBuffer | undefined;
  #back: GPUBuffer | undefined;

  constructor(
    readonly recorder: Recorder,
    touched: Touched,
    readonly kind: BufferKind,
    readonly layout: Layout,
    readonly length: number,
    readonly serial: number,
  ) {
    const start = kind === BufferKind.appendList ? Header.words : 0;
    // No device has a buffer of no bytes.
    this.items = new Words(this, touched, start, layout.stride * Math.max(length, 1));
    this.header = start ? new Words(this, touched, 0, start) : undefined;
    this.bytes = 4 * (start + this.items.units);
  }

  /** Zeroes the elements, or empties a list. */
  clear(): void {
    if (this.header) {
      this.header.words().fill(0)[Header.capacity] = this.length;
      this.header.write(0, Header.words);
    } else {
      this.clearing = true;
      this.items.noteClear();
    }
  }

  /** Its memory, which has still to get the CPU's writes. */
  cleared(): GPUBuffer {
    this.#front ??= this.#allocate();
    if (this.clearing) this.recorder.commands().clearBuffer(this.#front);
    this.clearing = false;
    return this.#front;
  }

  contents(beforeWrite = false): GPUBuffer {
    this.header?.send(beforeWrite);
    this.items.send(beforeWrite);
    return this.cleared();
  }

  beginWrite({ own_only, fills, pushes }: Writes, flips: boolean, first: number, end: number | undefined): GPUBuffer {
    const old = this.contents(true);
    const { length } = this;
    const bounded = own_only && end !== undefined;
    const from = bounded ? Math.max(first, 0) : 0;
    const to = bounded ? Math.min(end, length) : length;
    if (pushes) this.header?.noteGpuWrite();
    this.items.noteGpuWrite(from * this.layout.stride, to * this.layout.stride);
    if (!flips) return old;
    const next = (this.#front = this.#back ?? this.#allocate());
    this.#back = old;
    const covers = fills && end !== undefined && to - from === length;
    if (!covers) this.recorder.commands().copyBufferToBuffer(old, 0, next, 0, this.bytes);
    return next;
  }

  free(): void {
    this.recorder.pool.release(this.#front, this.#back);
  }

  #allocate(): GPUBuffer {
    const { STORAGE, INDIRECT, COPY_SRC, COPY_DST } = GPUBufferUsage;
    return this.recorder.pool.buffer(this.bytes, STORAGE | INDIRECT | COPY_SRC | COPY_DST);
  }
}
