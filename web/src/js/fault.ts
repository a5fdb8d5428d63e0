// The errors that stop a program.

import type { Diagnostic } from "../platform/core.ts";

/** It is no class, since each part of the core would have a copy of its own. */
interface Fault extends Error {
  id?: string;
  place?: string;
}

/** With no place, it is shown at the author's call. */
export function fail(id: string, message: string, place?: string): never {
  throw Object.assign(new Error(message), { id, place });
}

export function given<Resource>(resource: Resource | null, what: string): Resource {
  return resource ?? fail("no-resource", `${what} was never given a value; make one and assign it first`);
}

/** An f32 as the author would have written it, for a message. */
export function roughly(value: number): number {
  return Number(value.toPrecision(7));
}

export function diagnose(id: string, message: string, place = ""): Diagnostic {
  const [, file, line, column] = /^(.*):(\d+):(\d+)$/s.exec(place) ?? [];
  const diagnostic: Diagnostic = { id, message, severity: "error" };
  if (file) diagnostic.place = { file, line: Number(line), column: Number(column), length: 0 };
  return diagnostic;
}

/** Throws it again unless the program is to blame. */
export function explain(error: unknown, caller: string): Diagnostic {
  const { id, name, message, place = caller } = error as Fault;
  if (id) return diagnose(id, message, place);
  if (name !== "RangeError" && name !== "InternalError") throw error;
  return /stack|recursion/i.test(message)
    ? diagnose("stack-overflow", "calls are nested too deep; check that the recursion ends", place)
    : diagnose("out-of-memory", message, place);
}
