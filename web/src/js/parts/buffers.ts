// Buffers of all four kinds, as in `src/sites/buffer_calls.cpp`.

import { Buffer, BufferKind, Header, type Words } from "../buffer.ts";
import { fail, given } from "../fault.ts";
import type { List } from "../lanes.ts";
import { Lineages, type Lineage } from "../lineages.ts";
import { keepMirrors } from "../mirror.ts";
import type { Layout, Primitives } from "../module.ts";
import { packLanes } from "../packing.ts";
import type { Run } from "../run.ts";

const kindNames = ["Buffer", "Workspace", "Atomics", "AppendList"];

/** By `AtomicOp`, up to `compare_exchange`. The array that takes the result wraps or rounds it. */
const atomicOps: ((old: number, value: number) => number)[] = [
  (old, value) => old + value,
  (old, value) => old - value,
  (old, value) => (value < old ? value : old),
  (old, value) => (old < value ? value : old),
  (old, value) => old & value,
  (old, value) => old | value,
  (old, value) => old ^ value,
  (_, value) => value,
];

type Given = Buffer | null;

export default function buffers(run: Run): Primitives {
  const { recorder, store, program } = run;
  const { words, floats } = run.transit;
  const integers = new Int32Array(words.buffer);
  const readsItems = "buffer_read" in program.primitives || "atomics_apply" in program.primitives;
  const touched = keepMirrors(run, () =>
    store
      .all()
      .flatMap((each) => (each instanceof Buffer ? [each.header ?? [], readsItems ? each.items : []].flat() : [])),
  );
  const lineages = new Lineages();
  const lineageOf = new WeakMap<Buffer, Lineage>();
  const givenBack: Buffer[] = [];
  let made = 0;
  let madeBeforeFrame = 0;
  run.listeners.push({
    beginFrame() {
      madeBeforeFrame = made;
      givenBack.length = 0; // The last frame's may have been freed.
      lineages.beginFrame();
    },
  });

  function layoutOf(low: number, high: number): Layout {
    return program.layouts.find(({ id }) => id[0] === low && id[1] === high) as Layout;
  }

  function make(kind: BufferKind, low: number, high: number, length: number): Buffer {
    const layout = layoutOf(low, high);
    const name = `a ${kindNames[kind] ?? ""}<${layout.name}>`;
    if (length < 0) fail("bad-size", `${name} cannot have ${length} elements`);
    const buffer = new Buffer(recorder, touched, kind, layout, length, made++);
    const { maxBufferSize, maxStorageBufferBindingSize } = recorder.device.limits;
    const limit = Math.min(maxBufferSize, maxStorageBufferBindingSize);
    if (buffer.bytes > limit) {
      const size = `${buffer.bytes} bytes, at ${4 * layout.stride} each`;
      fail("too-large", `${name} of ${length} elements takes ${size}; this device's limit is ${limit}`);
    }
    if (buffer.header) buffer.clear();
    return store.add(buffer);
  }

  function read(part: Words): Uint32Array {
    part.watch();
    const lineage = lineageOf.get(part.whole);
    if (lineage) lineage.isRead = true;
    return part.words();
  }

  /** Whoever reads a list's count may go on to read that many elements, which must then be as new. */
  function readHeader(list: Buffer, word: Header): number {
    if (readsItems) list.items.watch();
    return (read(list.header as Words)[word] as number) | 0;
  }

  function checked(named: Given, index: number): Buffer {
    const buffer = given(named, "the buffer");
    const length = buffer.header ? readHeader(buffer, Header.count) : buffer.length;
    if (index >>> 0 < length) return buffer;
    fail("out-of-range", `index ${index | 0} is out of range for a ${buffer.header ? "count" : "length"} of ${length}`);
  }

  /** Takes the words in transit. Padding goes with the word before it, so that writes in a row make one range. */
  function write({ items, layout }: Buffer, index: number, first: number, count: number): void {
    const { places, stride } = layout;
    const start = index * stride;
    const target = items.words();
    for (let i = 0; i < count; i++) target[start + (places[first + i] as number)] = words[i] as number;
    items.write(start + (places[first] as number), start + (places[first + count] ?? stride));
  }

  return {
    buffer_create: make,
    buffer_scratch(kind: BufferKind, low: number, high: number, length: number) {
      const layout = layoutOf(low, high);
      const index = givenBack.findIndex((each) => each.layout === layout && each.length === length);
      const buffer = index < 0 ? make(kind, low, high, length) : (givenBack.splice(index, 1)[0] as Buffer);
      buffer.clearing = false;
      return buffer;
    },
    buffer_give_back(buffer: Buffer) {
      givenBack.push(buffer);
    },
    buffer_result(low: number, high: number, source: number, purpose: number) {
      const result = make(BufferKind.buffer, low, high, 1);
      const call = `${run.instance.place()} ${low} ${purpose}`;
      const lineage = lineages.find(call, source < madeBeforeFrame ? source : undefined);
      lineageOf.set(result, lineage);
      result.items.words().set(lineage.latest ?? []);
      result.items.onSnapshot = () => (lineage.latest = result.items.words().slice());
      if (lineage.isRead) result.items.watch();
      return result;
    },
    buffer_in_place: (buffer: Given) => given(buffer, "the buffer"),
    buffer_serial: (buffer: Given) => given(buffer, "the buffer").serial,
    buffer_length: (buffer: Given) => given(buffer, "the buffer").length,
    buffer_is_known(named: Given) {
      const { header, items } = given(named, "the buffer");
      return (header ?? items).known;
    },
    buffer_clear(buffer: Given) {
      given(buffer, "the buffer").clear();
    },
    buffer_fill(buffer: Buffer, list: List<number> | null) {
      for (let index = 0; list && index < buffer.length; index++) {
        packLanes(run.transit, 0, list, index * list.stride, list.stride, list.letters);
        write(buffer, index, 0, buffer.layout.places.length);
      }
    },
    buffer_read(named: Given, index: number, first: number, count: number) {
      const { items, layout } = checked(named, index);
      const source = read(items);
      const start = index * layout.stride;
      for (let i = 0; i < count; i++) words[i] = source[start + (layout.places[first + i] as number)] as number;
    },
    buffer_write(named: Given, index: number, first: number, count: number) {
      write(checked(named, index), index, first, count);
    },
    /** The value and what is expected come in transit, where the old value goes. */
    atomics_apply(named: Given, op: number, index: number) {
      const buffer = checked(named, index);
      const { first_lane } = buffer.layout;
      const numbers = first_lane === "f" ? floats : first_lane === "i" ? integers : words;
      const old = (words[2] = buffer.items.words()[index] as number);
      const apply = atomicOps[op];
      if (apply) numbers[0] = apply(numbers[2] as number, numbers[0] as number);
      if (apply || old === words[1]) write(buffer, index, 0, 1);
      words[0] = old;
    },
    append_push(named: Given) {
      const list = given(named, "the buffer");
      const header = list.header as Words;
      const counters = header.words();
      const count = counters[Header.count] as number;
      if (count < list.length) write(list, count, 0, list.layout.places.length);
      const counter: number = count < list.length ? Header.count : Header.overflow;
      (counters[counter] as number)++;
      header.write(counter, counter + 1);
    },
    append_header: (list: Given, word: Header) => readHeader(given(list, "the buffer"), word),
  };
}
