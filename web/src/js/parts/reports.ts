// What GPU code prints, and the faults that it finds. docs/targets.md describes the buffer.

import type { Message } from "../blueprint.ts";
import { diagnose } from "../fault.ts";
import type { Primitives } from "../module.ts";
import type { Run } from "../run.ts";
import type { Storage } from "../shader.ts";

// As `ReportBuffer` in `src/blueprint/reports.hpp`.
const firstFault = 8;
const firstLine = 4096;
const allWords = firstLine + 65536;

/** What the numbers in one submission's records stand for. */
interface Batch {
  runs: Message[][];
  strings: string[];
}

interface Report {
  message: Message;
  run: number;
  order: number;
  values: Uint32Array;
}

function findReports(area: Uint32Array, { runs }: Batch): Report[] {
  const reports: Report[] = [];
  for (let at = 0; ;) {
    const [number = 0, run = 0, order = 0] = area.subarray(at, (at += 3));
    const message = runs[run]?.[number - 1];
    const words = message?.pieces.reduce((sum, piece) => sum + piece.words, 0) ?? 0;
    if (!message || at + words > area.length) break;
    reports.push({ message, run, order, values: area.subarray(at, (at += words)) });
  }
  // After a loop was cut short, an assertion may fail for no fault of its own.
  const isLoop = ({ message }: Report) => +(message.kind === "endless-loop");
  return reports.sort((a, b) => a.run - b.run || isLoop(b) - isLoop(a) || a.order - b.order);
}

function placeOf({ message: { file, line, column } }: Report): string {
  return `${file}:${line}:${column}`;
}

export default function reports(run: Run): Primitives {
  const { recorder, transit, services } = run;
  const { STORAGE, COPY_SRC, COPY_DST } = GPUBufferUsage;
  const buffer = recorder.pool.buffer(4 * allWords, STORAGE | COPY_SRC | COPY_DST);
  const storage: Storage = { bytes: buffer.size, contents: () => buffer, beginWrite: () => buffer };
  let open: Batch = { runs: [], strings: [] };
  /** What follows a fault is of a program that should have stopped. */
  let isSilent = false;

  function format({ message, values }: Report, { strings }: Batch): string {
    let at = 0;
    const pieces = message.pieces.map(({ kind, text, words }) => {
      const own = values.subarray(at, (at += words));
      if (kind !== "value") return kind === "text" ? text : strings[own[0] as number];
      transit.words.set(own);
      return String(run.instance.formats?.[text]?.());
    });
    return pieces.join("");
  }

  function read(words: Uint32Array, batch: Batch): void {
    const [fault] = findReports(words.subarray(firstFault, firstLine), batch);
    const isAssertion = fault?.message.kind === "assertion";
    const lines = findReports(words.subarray(firstLine), batch);
    const precedesFault = (line: Report) =>
      !fault || line.run < fault.run || (line.run === fault.run && (!isAssertion || line.order <= fault.order));
    const printed = lines.filter(precedesFault).map((line) => format(line, batch) + "\n");
    if (printed.length > 0) services.print(printed.join(""));

    const last = lines.at(-1);
    const dropped = (words[0] as number) - lines.length;
    if (last && dropped > 0) {
      const count = `${dropped} more ${dropped > 1 ? "lines" : "line"}`;
      const message = `${count} from GPU code found no room; print from fewer invocations`;
      services.report({ ...diagnose("print-overflow", message, placeOf(last)), severity: "warning" });
    }
    if (!fault) return;
    isSilent = true;
    run.stop(diagnose(isAssertion ? "assertion" : "loop-budget", format(fault, batch), placeOf(fault)));
  }

  run.noteSite = (messages) => {
    if (open.runs.push(messages) === 1) recorder.commands().clearBuffer(buffer);
  };
  run.listeners.push({
    flush() {
      const batch = open;
      if (batch.runs.length === 0) return;
      open = { runs: [], strings: [] };
      const prints = batch.runs.some((messages) => messages.some(({ kind }) => kind === "print"));
      const bytes = 4 * (prints ? allWords : firstLine);
      const copy = recorder.readBack(bytes, (words) => {
        if (!isSilent) read(new Uint32Array(words), batch);
      });
      recorder.commands().copyBufferToBuffer(buffer, 0, copy, 0, bytes);
    },
    dispose() {
      isSilent = true;
    },
  });

  return {
    reports() {
      transit.resources[0] = storage;
      transit.results[1] = open.runs.length;
    },
    report_string: (text: string) => (open.strings.at(-1) === text ? open.strings.length : open.strings.push(text)) - 1,
  };
}
