// Values that lie in arrays, with a lane for each number or reference: large ones, lists and `@reference` structs.
//
// `letters` gives the kinds of a value's lanes, or of a run that they repeat: b for a bool, which is held as 0 or 1,
// i, u, f and d for numbers, s for a string and r for any other reference, which is null for none.

import { fail } from "./fault.ts";

/** An array, typed or plain. */
export interface Lanes {
  [index: number]: unknown;
  fill(value: number, start: number, end: number): unknown;
}

/** It never shrinks or moves, so a pointer into it stays good, and a list that is refilled makes no garbage. */
export interface List<Lane = unknown> extends Array<Lane> {
  count: number;
  stride: number;
  letters: string;
}

const mostLanes = 2 ** 26;

export function zeroLanes(lanes: Lanes, start: number, count: number, letters: string): void {
  if (!/[rs]/.test(letters)) {
    lanes.fill(0, start, start + count);
    return;
  }
  for (let i = 0; i < count; i++) {
    const letter = letters[i % letters.length];
    lanes[start + i] = letter === "r" ? null : letter === "s" ? "" : 0;
  }
}

export function newLanes(count: number, letters: string): unknown[] {
  const lanes = Array<unknown>(count);
  zeroLanes(lanes, 0, count, letters);
  return lanes;
}

export function copyLanes(to: Lanes, start: number, from: Lanes, first: number, count: number): void {
  for (let i = 0; i < count; i++) to[start + i] = from[first + i];
}

export function newBox(from: Lanes, first: number, count: number): unknown[] {
  const box: unknown[] = [];
  copyLanes(box, 0, from, first, count);
  return box;
}

export function checkBox(box: unknown, place?: string): asserts box {
  if (box === null) {
    fail("none-reference", "this list or reference was never given a value; assign one before using it", place);
  }
}

export function checkIndex(index: number, length: number, place?: string): void {
  if (index >>> 0 >= length) fail("out-of-range", `index ${index} is out of range for a length of ${length}`, place);
}

export function newList(stride: number, letters: string): List {
  const list = [] as unknown as List;
  list.count = 0;
  list.stride = stride;
  list.letters = letters;
  return list;
}

export function lengthOf(list: List | null): number {
  return list ? list.count : 0;
}

export function checkItem(list: List | null, index: number, place?: string): void {
  checkBox(list, place);
  checkIndex(index, list.count, place);
}

function checkRoom(lanes: number, place?: string): void {
  if (lanes > mostLanes) fail("out-of-memory", `a list cannot grow past ${mostLanes} numbers`, place);
}

/** Adds an element, which the caller fills in order, and gives its start. */
export function growList(list: List | null, place?: string): number {
  checkBox(list, place);
  checkRoom((list.count + 1) * list.stride, place);
  return list.count++ * list.stride;
}

export function resizeList(list: List | null, length: number, place?: string): void {
  checkBox(list, place);
  const { count, stride, letters } = list;
  checkRoom(length * stride, place);
  if (length * stride > list.length) list.length = length * stride;
  // What is cut off must not keep a resource alive.
  if (length > count || letters.includes("r")) {
    zeroLanes(list, Math.min(count, length) * stride, Math.abs(length - count) * stride, letters);
  }
  list.count = length;
}
