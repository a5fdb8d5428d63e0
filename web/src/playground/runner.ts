// Runs the text on the WASM core, which has the compiler.

import type { Diagnostic, Offer } from "../platform/core.ts";
import type { Program, Sketch } from "../platform/program.ts";
import { start } from "../platform/session.ts";
import type * as WasmCore from "../wasm/core.ts";

export const entry = "main.limn";

export interface Listeners {
  onPrint: (lines: string) => void;
  /** There is no backend until the sketch has started, and none if it cannot. */
  onState: (backend: Offer["backend"] | undefined, problems: readonly Diagnostic[]) => void;
}

export interface Runner {
  /** From time 0, with new state. */
  restart: () => void;
  /** Takes the text in as a save, which keeps the state. */
  save: () => void;
}

const folder = new URL("limn/", import.meta.url);

function offer(backend: Offer["backend"]): Offer {
  return {
    core: "wasm",
    backend,
    needs: [],
    async start(services) {
      const core = (await import(new URL("wasm-core.js", folder).href)) as typeof WasmCore;
      return core.start(services, { backend, entry, folder });
    },
  };
}

const program: Program = {
  files: { "<font.ttf>": new URL("font.ttf", folder) },
  offers: [offer("webgpu"), offer("webgl2")],
  widgets: () => import("../platform/widgets.ts"),
  media: () => import("../platform/media.ts"),
};

export function createRunner(stage: HTMLElement, text: () => string, { onPrint, onState }: Listeners): Runner {
  let running: AbortController | undefined;
  let sketch: Sketch | undefined;
  let compiled: string | undefined;
  let errors: readonly Diagnostic[] = [];
  let warnings: Diagnostic[] = [];

  function tell(): void {
    onState(sketch?.backend, [...errors, ...warnings]);
  }

  function save(): void {
    if (!sketch) return;
    if (compiled === text()) {
      tell();
    } else {
      warnings = [];
      void sketch.reload([entry]).then(tell);
    }
  }

  function restart(): void {
    running?.abort();
    running = new AbortController();
    sketch = undefined;
    errors = warnings = [];
    tell();

    // A canvas keeps its first kind of context for life, and this start may take another backend.
    const canvas = Object.assign(document.createElement("canvas"), { ariaLabel: "Picture" });
    stage.replaceChildren(canvas);
    start(canvas, program, {
      signal: running.signal,
      paths: [entry],
      resolve: (path) => (path === entry ? (compiled = text()) : undefined),
      errors: false,
      onPrint,
      onDiagnostic(diagnostic) {
        if (diagnostic.severity !== "warning") return;
        warnings = [...warnings, diagnostic];
        tell();
      },
      onErrors(standing) {
        errors = standing;
        tell();
      },
    }).then(
      (started) => {
        sketch = started;
        save();
      },
      // It was replaced, or `onErrors` has heard why it failed.
      () => undefined,
    );
  }

  return { restart, save };
}
