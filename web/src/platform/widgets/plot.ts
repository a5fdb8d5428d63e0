// A line through a series of values.

import { ControlKind, type Control } from "../core.ts";
import { clamp, format, labelled, make, type View } from "./elements.ts";

// Twice the size that it is shown at.
const width = 336;
const height = 88;
const inset = 6;

function draw(context: CanvasRenderingContext2D, { series, range }: Control): void {
  let low = range[0];
  let high = range[1];
  if (low === high) {
    low = Infinity;
    high = -Infinity;
    for (let index = 0; index < series.length; index++) {
      const value = series[index] ?? NaN;
      if (!Number.isFinite(value)) continue;
      low = Math.min(low, value);
      high = Math.max(high, value);
    }
  }

  context.clearRect(0, 0, width, height);
  context.beginPath();
  for (let index = 0; index < series.length; index++) {
    const share = low === high ? 0.5 : clamp(((series[index] ?? NaN) - low) / (high - low));
    context.lineTo((width * index) / (series.length - 1), height - inset - share * (height - 2 * inset));
  }
  context.stroke();
  context.lineTo(width, height);
  context.lineTo(0, height);
  if (series.length > 1) context.fill();
}

export function plotView(control: Control): View {
  const canvas = make("canvas", { width, height, role: "img" });
  const context = canvas.getContext("2d") as CanvasRenderingContext2D;
  Object.assign(context, { strokeStyle: "#ffb86b", fillStyle: "#ffb86b22", lineWidth: 2.5, lineJoin: "round" });
  const reading = make("span", {});
  const row = labelled(control, "plot", { element: canvas, update: () => (canvas.ariaLabel = control.label) });
  canvas.after(reading);

  let label: string | undefined;
  let latest: number | undefined;
  return {
    element: row.element,
    update() {
      if (label !== control.label) row.update();
      label = control.label;
      const last = control.kind === ControlKind.history ? control.series[control.series.length - 1] : undefined;
      if (last !== undefined && last !== latest) reading.textContent = format(last, 4);
      latest = last;
      draw(context, control);
    },
  };
}
