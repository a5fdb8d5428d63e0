// Where a program's printing and its errors go.

import type { Diagnostic, Services } from "./core.ts";
import { describe, type Overlay } from "./overlay.ts";
import type { MountOptions } from "./program.ts";

export type Outlets = Pick<Services, "print" | "report" | "showErrors">;

function logLines(lines: string): void {
  console.log(lines.slice(0, -1));
}

function logDiagnostic(diagnostic: Diagnostic): void {
  console[diagnostic.severity === "error" ? "error" : "warn"](describe(diagnostic));
}

export function createOutlets(life: AbortSignal, overlay: Overlay, options: MountOptions): Outlets {
  /** The page hears once the core has returned, so its listeners may throw, and may use or dispose of the sketch. */
  function tell<News>(listener: ((news: News) => void) | undefined, news: News): void {
    if (listener && !life.aborted) void Promise.resolve(news).then(listener);
  }

  return {
    print(lines) {
      tell(options.onPrint ?? logLines, lines);
    },
    report(diagnostic) {
      tell(options.onDiagnostic ?? logDiagnostic, diagnostic);
    },
    showErrors(errors) {
      if (options.errors !== false) overlay.showErrors(errors);
      tell(options.onErrors, [...errors]);
    },
  };
}

/** For an error that no save can mend. */
export function showFailure(outlets: Outlets, id: string, error: unknown): void {
  const message = error instanceof Error ? error.message : String(error);
  const diagnostic: Diagnostic = { id, severity: "error", message, text: message };
  outlets.report(diagnostic);
  outlets.showErrors([diagnostic]);
}
