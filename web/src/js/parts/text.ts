// Turns text into the marks and curves of paint, as `src/sketch/painter.cpp` does.

import { fail } from "../fault.ts";
import { layOut, readFont, type Font, type Glyph, type Layout } from "../font.ts";
import type { Primitives } from "../module.ts";
import type { Run } from "../run.ts";

/** As in `std/paint.limn`. */
const letterMark = 5;

/** The lanes of `TextStyle` there. */
type Style = [
  x: number,
  y: number,
  ...color: Color,
  size: number,
  wrap: number,
  angle: number,
  align: number,
  anchor: number,
];
type Color = [number, number, number, number];

export default function text(run: Run): Primitives {
  const paint = run.host as Record<"paint_shape" | "paint_curve", (...lanes: number[]) => number>;
  let known: Font | undefined;
  /** Where each glyph's outline starts among the curves of this tick. */
  const outlines = new Map<Glyph, number>();
  run.listeners.push({
    endTick() {
      outlines.clear();
    },
  });

  function font(): Font {
    return (known ??= readFont(
      run.services.assets.bytes("<font>") ?? fail("missing-file", "the font could not be fetched"),
    ));
  }

  /** Lines lie whole pixels apart, so that all are as crisp as the first. */
  function measure(content: string, size: number, wrap: number): Layout & { leading: number } {
    // With a little slack, text fits in the width that it was measured to have.
    return { ...layOut(font(), content, (wrap / size) * 1.0001), leading: Math.round(font().lineHeight * size) };
  }

  function outlineOf(glyph: Glyph): number {
    const first = outlines.get(glyph) ?? Math.min(...glyph.curves.map((curve) => paint.paint_curve(0, ...curve)));
    outlines.set(glyph, first);
    return first;
  }

  return {
    text_size(content: string, size: number, wrap: number) {
      const { results } = run.transit;
      results.fill(0);
      if (!(size > 0)) return;
      const { lineWidths, leading } = measure(content, size, wrap);
      results[0] = Math.fround(lineWidths.reduce((a, b) => Math.max(a, b)) * size);
      results[1] = lineWidths.length * leading;
    },
    paint_text(_layer: number, content: string, ...[left, top, r, g, b, a, size, wrap, angle, align, anchor]: Style) {
      if (!(size > 0)) return;
      const { placed, lineWidths, leading } = measure(content, size, wrap);
      const ascent = Math.round(font().ascent * size);
      const height = lineWidths.length * leading;
      const baseline = [ascent, ascent - Math.round(height / 2), 0, ascent - height][anchor] ?? 0;
      const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
      for (const { glyph, line, x: along } of placed) {
        const x = (along - (align / 2) * (lineWidths[line] as number)) * size;
        const y = baseline + line * leading;
        const place = [left + x * cos - y * sin, top + x * sin + y * cos, size * cos, size * sin];
        const curves = [outlineOf(glyph), glyph.curves.length];
        run.transit.floats.set([...place, ...glyph.bounds, r, g, b, a, letterMark, 0, ...curves]);
        paint.paint_shape();
      }
    },
  };
}
