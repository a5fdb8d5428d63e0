// The session's services, as the functions that `src/web/imports.hpp` declares.

import type { Diagnostic, MediaKind, MediaSource, Picture, Services } from "../platform/core.ts";
import { type Memory, Writer } from "./parcel.ts";
import { type Form, readDiagnostic } from "./records.ts";

export interface Shared {
  variables: Form;
  calls: Form;
  /** By their numbers. */
  sources: Map<number, MediaSource>;
  showErrors: (errors: Diagnostic[]) => void;
}

export function pageImports(memory: Memory, services: Services, { variables, calls, sources, showErrors }: Shared) {
  const nothing = new Uint8Array(0);
  let staged: Uint8Array = nothing;
  let lastSource = 0;

  function stagePicture({ width, height, deep, linear, pixels }: Picture, header: number): void {
    memory.words.set([width, height, Number(deep), Number(linear)], header >>> 2);
    staged = pixels;
  }

  return {
    file(path: number, length: number): number {
      const bytes = services.assets.bytes(memory.text(path, length));
      staged = bytes ?? nothing;
      return bytes?.length ?? -1;
    },
    picture(bytes: number, size: number, header: number): boolean {
      const picture = services.assets.picture(memory.bytes.subarray(bytes, bytes + size));
      if (picture) stagePicture(picture, header);
      return picture !== undefined;
    },
    take(target: number): void {
      memory.bytes.set(staged, target);
      staged = nothing;
    },

    openMedia(kind: MediaKind, name: number, length: number, device: number): number {
      const path = memory.text(name, length);
      const source = services.media?.open(kind, path, services.assets.bytes(path), device);
      if (source) sources.set(++lastSource, source);
      return lastSource;
    },
    takeMedia(source: number, time: number, header: number): number {
      const taken = sources.get(source)?.take(time);
      if (!taken) return 0;
      if ("pixels" in taken) {
        stagePicture(taken, header);
        return -1;
      }
      const { words } = new Writer().text(taken.id).text(taken.message);
      staged = new Uint8Array(words.buffer, 0, words.byteLength);
      return staged.length;
    },
    closeMedia(source: number): void {
      sources.get(source)?.close();
      sources.delete(source);
    },

    print(lines: number, length: number): void {
      services.print(memory.text(lines, length));
    },
    report(parcel: number): void {
      services.report(readDiagnostic(memory.read(parcel)));
    },
    showErrors(parcel: number): void {
      const from = memory.read(parcel);
      showErrors(from.list(() => readDiagnostic(from)));
    },
    showControls(parcel: number): void {
      const from = memory.read(parcel);
      variables.read(from);
      calls.read(from);
      services.showControls?.(variables.controls, calls.controls);
    },
    trace(parcel: number): void {
      const from = memory.read(parcel);
      services.trace?.(
        from.text(),
        from.list(() => from.word()),
      );
    },
  };
}
