// Fetches and decodes a program's files ahead of the frames that read them.

import type { Assets, Diagnostic } from "./core.ts";
import type { Bytes, Program, Resolver } from "./program.ts";

export interface Files {
  assets: Assets;
  /** Gives a function that puts all the new contents in `assets` at once. Loads must not overlap. */
  load(paths: readonly string[], cache: RequestCache, prepare: (bytes: Bytes) => unknown): Promise<() => void>;
}

export function createFiles(
  life: AbortSignal,
  program: Program,
  resolve: Resolver | undefined,
  report: (diagnostic: Diagnostic) => void,
): Files {
  const addresses = new Map([program, ...program.offers].flatMap((each) => Object.entries(each.files ?? {})));
  let files = new Map<string, Bytes | undefined>();
  let pictures: Assets["picture"] = () => undefined;

  async function read(path: string, cache: RequestCache): Promise<Bytes | undefined> {
    const given = await resolve?.(path);
    if (given !== undefined) return typeof given === "string" ? new TextEncoder().encode(given) : given;
    const address = addresses.get(path);
    const response = address && (await fetch(address, { cache, signal: life }));
    return response && response.ok ? new Uint8Array(await response.arrayBuffer()) : undefined;
  }

  return {
    assets: { bytes: (path) => files.get(path), picture: (bytes) => pictures(bytes) },
    async load(paths, cache, prepare) {
      const next = new Map(files);
      async function loadOne(path: string): Promise<void> {
        const bytes = await read(path, cache).catch((error: unknown) => {
          report({ id: "unreadable-file", severity: "warning", message: `cannot read '${path}': ${String(error)}` });
          return undefined;
        });
        next.set(path, bytes);
        if (bytes) await prepare(bytes);
      }
      const [images] = await Promise.all([program.images?.(), ...[...new Set(paths)].map(loadOne)]);
      const decoded = (await images?.decodeImages(next, loadOne, pictures)) ?? pictures;
      return () => {
        files = next;
        pictures = decoded;
      };
    },
  };
}
