// Runs `limn` on a shader, and says how it went wrong.

import { execFile } from "node:child_process";

export interface Fault {
  /** The same for faults that look alike. */
  kind: string;
  detail: string;
}

/** A message without the names and numbers that set it apart from others like it. */
export function kindOf(message: string): string {
  return message.replace(/'[^']*'|`[^`]*`/g, "'_'").replace(/\b\d+\b/g, "N").slice(0, 110);
}

export function runLimn(program: string, words: string[], seconds: number): Promise<Fault | undefined> {
  const limits = { timeout: seconds * 1000, killSignal: "SIGKILL", maxBuffer: Infinity } as const;
  return new Promise((resolve, reject) => {
    execFile(program, words, limits, (error, _, said) => {
      const step = `limn ${words[0] ?? ""}`;
      const detail = said.split("\n").find((line) => line.includes("error")) ?? said.trim();
      if (error === null) resolve(undefined);
      else if (typeof error.code === "string") reject(new Error(error.message));
      else if (error.killed) resolve({ kind: `${step} hangs`, detail: `no end in ${String(seconds)} s` });
      else if (error.signal) resolve({ kind: `${step} crashes`, detail: `${error.signal} ${detail}` });
      else resolve({ kind: `${step}: ${kindOf(detail.replace(/^.*?error/, "error"))}`, detail });
    });
  });
}
