// What lies under the picture: the sketch's state, its problems and what it prints.

import type { Diagnostic, Offer } from "../platform/core.ts";
import { describe } from "../platform/overlay.ts";
import { make } from "../platform/widgets/elements.ts";
import { element } from "./page.ts";

/** In characters. A sketch may print in every frame. */
const longestOutput = 20_000;
const backendNames = { webgpu: "WebGPU", webgl2: "WebGL2" };

const status = element("status", HTMLElement);
const list = element("problems", HTMLElement);
const output = element("output", HTMLElement);

export function showState(
  backend: Offer["backend"] | undefined,
  problems: readonly Diagnostic[],
  choose: (problem: Diagnostic) => void,
): void {
  const errors = problems.filter(({ severity }) => severity === "error").length;
  if (errors > 0) status.textContent = errors === 1 ? "1 error" : `${errors} errors`;
  else status.textContent = backend ? `Running on ${backendNames[backend]}` : "Starting…";
  status.classList.toggle("failing", errors > 0);
  status.classList.toggle("running", errors === 0 && backend !== undefined);

  const items = problems.map((problem) => {
    const properties = { className: problem.severity, onclick: choose.bind(undefined, problem) };
    return make("li", {}, make("button", properties, describe(problem)));
  });
  list.replaceChildren(...items);
}

/** It follows the newest line, unless the visitor has scrolled away from that. */
export function print(lines: string): void {
  const following = output.scrollHeight - output.scrollTop - output.clientHeight < 4;
  const text = output.textContent + lines;
  output.textContent = text.length > longestOutput ? text.slice(-longestOutput).replace(/^.*\n(?=.)/, "") : text;
  if (following) output.scrollTop = output.scrollHeight;
}

export function clearOutput(): void {
  output.replaceChildren();
}
