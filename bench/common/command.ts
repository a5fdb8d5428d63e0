// What the commands have in common.

import { join } from "node:path";
import { parseArgs } from "node:util";

/** Of the repository. */
export const root = join(import.meta.dirname, "../../..");

export const builtLimn = join(root, "build/release/limn");

export interface Call<Option extends string> {
  folder: string;
  names: string[];
  options: Partial<Record<Option, string>>;
}

/** Reads `FOLDER [NAME...]` and options that each take a value. After a wrong call it shows `usage` and exits. */
export function readCall<Option extends string>(usage: string, ...known: Option[]): Call<Option> {
  try {
    const options = Object.fromEntries(known.map((name) => [name, { type: "string" } as const]));
    const { values, positionals } = parseArgs({ allowPositionals: true, options });
    const [folder, ...names] = positionals;
    if (folder === undefined) throw new Error("the first argument is missing");
    return { folder, names, options: values as Call<Option>["options"] };
  } catch (error) {
    console.error(`${String(error)}\n\n${usage}`);
    return process.exit(2);
  }
}
