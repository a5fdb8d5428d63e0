// What the CPU knows of a buffer or a texture: its own writes, over the latest snapshot of what the GPU wrote.
//
// The GPU may or may not write over what the CPU has just written. Snapshots tell which units it does take over in that
// way. Only for those, and after a clear, does the snapshot show again once the GPU has run.

import type { Recorder } from "./recorder.ts";
import type { Run } from "./run.ts";

export type Bytes = Uint8Array<ArrayBuffer>;
export type Range = [first: number, end: number];

/** A change that the device has got, in the transaction numbered `time`. */
interface Change {
  time: number;
  first: number;
  end: number;
  /** None for a clear. */
  values?: Bytes;
  /** What the GPU may have written over it since. */
  exposed?: Range;
}

/** The mirrors that the open transaction has changed or read. */
export type Touched = Mirror[];

/** `all` gives every mirror that the program may go on to read. */
export function keepMirrors(run: Run, all: () => Mirror[]): Touched {
  const touched: Touched = [];
  run.listeners.push({
    flush(awaited) {
      if (awaited) for (const mirror of all()) mirror.watch();
      for (const mirror of touched) mirror.flush();
      touched.length = 0;
    },
  });
  return touched;
}

/** Ranges count units, which are words or texels. */
export abstract class Mirror {
  /** The GPU has written nothing that this does not show. */
  known = true;
  /** One unit, which a clear repeats. None for zeros. */
  protected fill: Bytes | undefined;

  /** It takes no memory until the CPU uses it. */
  #shown: Bytes | undefined;
  /** The latest snapshot, with the changes that no later one is needed to judge. */
  #base: Bytes | undefined;
  /** `#shown` has to be made again from that and the changes. */
  #stale = false;
  #changes: Change[] = [];
  #unsent: Range[] = [];
  #takenOver: Uint8Array | undefined;
  /** When the GPU last wrote, and when the last snapshot was asked for and taken. */
  #written = 0;
  #requested = 0;
  #received = 0;
  #isTouched = false;
  #isWatched = false;

  constructor(
    readonly recorder: Recorder,
    readonly touched: Touched,
    readonly units: number,
    readonly unitBytes: number,
  ) {}

  protected abstract upload(ranges: Range[], bytes: Bytes): void;
  /** When the snapshot has come, `deliver` gets a function that copies it out, with no padding. */
  protected abstract download(deliver: (fill: (bytes: Bytes) => void) => void): void;

  get hasWrites(): boolean {
    return this.#unsent.length > 0;
  }

  bytes(): Bytes {
    if (!this.#shown) {
      this.#shown = new Uint8Array(this.units * this.unitBytes);
      if (this.fill) this.#repeat(this.#shown, 0, this.units);
    }
    if (this.#stale) this.#compose(this.#shown, this.#base as Bytes);
    return this.#shown;
  }

  /** Asks for a snapshot at the end of the transaction. */
  watch(): void {
    this.#isWatched = true;
    this.#touch();
  }

  /** The caller then fills that range of `bytes()`. */
  write(first: number, end: number): void {
    const last = this.#unsent.at(-1);
    if (last && first <= last[1] && end >= last[0]) {
      first = last[0] = Math.min(first, last[0]);
      end = last[1] = Math.max(end, last[1]);
    } else {
      this.#unsent.push([first, end]);
    }
    this.known ||= end - first === this.units;
    this.#touch();
  }

  noteClear(): void {
    if (this.#shown) this.#repeat(this.#shown, 0, this.units);
    this.#changes = this.#written ? [{ time: this.recorder.serial, first: 0, end: this.units }] : [];
    this.#unsent.length = 0;
    this.#stale = false;
    this.known = true;
    this.#touch();
  }

  /** The CPU's writes have been sent. */
  noteGpuWrite(first = 0, end = this.units): void {
    if (first >= end) return;
    const time = (this.#written = this.recorder.serial);
    this.known = false;
    for (const change of this.#changes) {
      if (change.time < time) continue;
      const [from, to] = change.exposed ?? [first, end];
      change.exposed = [Math.min(from, first), Math.max(to, end)];
      this.#stale = !!this.#base;
    }
  }

  /** Writes are remembered only once the GPU has written too, or with `remembers` if it is about to. */
  send(remembers = false): void {
    if (!this.hasWrites) return;
    const bytes = this.bytes();
    const ranges: Range[] = [];
    for (const range of this.#unsent.sort((a, b) => a[0] - b[0])) {
      const last = ranges.at(-1);
      if (last && range[0] <= last[1]) last[1] = Math.max(last[1], range[1]);
      else ranges.push(range);
    }
    this.#unsent.length = 0;
    this.upload(ranges, bytes);
    for (const [first, end] of remembers || this.#written ? ranges : []) {
      const values = bytes.slice(first * this.unitBytes, end * this.unitBytes);
      this.#changes.push({ time: this.recorder.serial, first, end, values });
    }
  }

  /** Ends its transaction. */
  flush(): void {
    this.send();
    const time = this.recorder.serial;
    if (this.#isWatched && !this.known && this.#written > this.#requested) {
      this.#requested = time;
      this.download((fill) => {
        this.#receive(time, fill);
      });
    }
    this.#isWatched = this.#isTouched = false;
    if (this.#requested > this.#received) return;
    for (const { first, end } of this.#base ? this.#changes : []) {
      this.#base?.set(this.bytes().subarray(first * this.unitBytes, end * this.unitBytes), first * this.unitBytes);
    }
    this.#changes.length = 0;
  }

  #touch(): void {
    if (!this.#isTouched) this.touched.push(this);
    this.#isTouched = true;
  }

  #repeat(bytes: Bytes, first: number, end: number): void {
    const run = bytes.subarray(first * this.unitBytes, end * this.unitBytes);
    if (!this.fill || first >= end) {
      run.fill(0);
      return;
    }
    run.set(this.fill);
    for (let done = this.unitBytes; done < run.length; done *= 2) run.copyWithin(done, 0, done);
  }

  #receive(time: number, fill: (bytes: Bytes) => void): void {
    if (time < this.#received) return;
    const { unitBytes } = this;
    const base = (this.#base ??= new Uint8Array(this.units * unitBytes));
    fill(base);
    for (const { time: sent, first, end, values } of this.#changes) {
      if (sent > time || !values) continue;
      const takenOver = (this.#takenOver ??= new Uint8Array(this.units)).fill(0, first, end);
      for (let i = 0; i < values.length; i++) {
        if (values[i] !== base[first * unitBytes + i]) takenOver[first + Math.floor(i / unitBytes)] = 1;
      }
    }
    this.#changes = this.#changes.filter((change) => change.time > time);
    this.#received = time;
    this.#stale = true;
    this.known ||= this.#written <= time;
  }

  #compose(shown: Bytes, base: Bytes): void {
    const { unitBytes } = this;
    const showBase = (first: number, end: number) => {
      shown.set(base.subarray(first * unitBytes, end * unitBytes), first * unitBytes);
    };
    this.#stale = false;
    shown.set(base);
    for (const { first, end, values, exposed: [from, to] = [0, 0] } of this.#changes) {
      if (values) {
        shown.set(values, first * unitBytes);
        for (let unit = Math.max(first, from); unit < Math.min(end, to); unit++) {
          if (this.#takenOver?.[unit]) showBase(unit, unit + 1);
        }
      } else {
        this.#repeat(shown, first, end);
        showBase(from, to);
      }
    }
  }
}
