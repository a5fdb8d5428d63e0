// The layer over a canvas, which holds its errors, its widgets and the field that takes its keys.

import type { Diagnostic } from "./core.ts";
import { borrowStyle, onEnd } from "./lifetime.ts";

export interface Overlay {
  /** Adds an element that no selector of the page reaches. */
  add<Tag extends keyof HTMLElementTagNameMap>(tag: Tag, style: string): HTMLElementTagNameMap[Tag];
  showErrors(errors: readonly Diagnostic[]): void;
}

const errorStyle =
  "position:absolute;z-index:1;inset:auto 0 0;max-height:100%;box-sizing:border-box;margin:0;padding:12px 16px;" +
  "overflow:auto;pointer-events:auto;white-space:pre-wrap;font:13px/1.5 ui-monospace,monospace;color-scheme:dark;" +
  "color:#fdd;background:#1c0d10f0;border-top:2px solid #f66";

/** It is the canvas's next sibling, so its events never pass the canvas, and CSS anchors it there. */
export function createOverlay(life: AbortSignal, canvas: HTMLCanvasElement): Overlay {
  const host = document.createElement("limn-overlay");
  const root = host.attachShadow({ mode: "open" });
  const anchor = "--limn" + Math.random().toString(36).slice(2);
  borrowStyle(life, canvas, "anchor-name", anchor);

  const add: Overlay["add"] = (tag, style) => {
    const element = root.appendChild(document.createElement(tag));
    element.style.cssText = style;
    return element;
  };
  const alert = add("pre", errorStyle);
  alert.role = "alert";
  alert.hidden = true;

  /** The canvas may have been moved in the document, hidden or shown. */
  function follow(): void {
    const shown = canvas.clientWidth > 0;
    const { position, zIndex } = getComputedStyle(canvas);
    host.style.cssText =
      `all:initial;display:${shown ? "block" : "none"};position:${position === "fixed" ? position : "absolute"};` +
      `position-anchor:${anchor};position-area:center;inset:0;place-self:stretch;z-index:${zIndex};` +
      "contain:strict;direction:ltr;pointer-events:none";
    if (canvas.nextElementSibling !== host) canvas.after(host);
  }
  follow();
  const observer = new ResizeObserver(follow);
  observer.observe(canvas);
  onEnd(life, () => {
    observer.disconnect();
    host.remove();
  });

  return {
    add,
    showErrors(errors) {
      alert.textContent = errors.map(describe).join("\n\n");
      alert.hidden = errors.length === 0;
    },
  };
}

export function describe({ text, severity, id, message }: Diagnostic): string {
  return text?.trimEnd() ?? `${severity}[${id}]: ${message}`;
}
