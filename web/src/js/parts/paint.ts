// Gathers what a program paints, and has `std/painter.limn` draw it over a copy of the canvas.

import { Described } from "../described.ts";
import { fail } from "../fault.ts";
import { Format } from "../formats.ts";
import type { Primitives } from "../module.ts";
import type { Run } from "../run.ts";
import type { Texture } from "../texture.ts";

/** Of marks, and of curves, in a tick. */
const most = 500_000;
// As in `std/painter.limn`.
const rowTexels = 2048;
const rowFloats = 4 * rowTexels;
const markFloats = 16;

/** Records of one size, in whole rows of the sheet. */
class Records {
  floats = new Float32Array(rowFloats);
  count = 0;

  constructor(
    readonly size: number,
    readonly what: string,
  ) {}

  get rows(): number {
    return Math.ceil((this.count * this.size) / rowFloats);
  }

  /** Gives its number. */
  add(numbers: ArrayLike<number>): number {
    if (this.count === most) {
      fail(
        "too-much-paint",
        `a frame can paint at most ${most} ${this.what}; for more, use \`draw\` with \`instances:\``,
      );
    }
    const start = this.count * this.size;
    if (start === this.floats.length) {
      const old = this.floats;
      (this.floats = new Float32Array(2 * start)).set(old);
    }
    for (let i = 0; i < numbers.length; i++) this.floats[start + i] = numbers[i] as number;
    return this.count++;
  }
}

class Drawing {
  readonly marks = new Records(markFloats, "shapes and letters");
  readonly curves = new Records(8, "edges of filled polygons");

  get length(): number {
    return this.marks.count;
  }

  /** It is only ever emptied. */
  set length(zero: number) {
    this.marks.count = this.curves.count = zero;
  }
}

export default function paint(run: Run): Primitives {
  const { store, recorder } = run;
  const drawing = new Described(() => new Drawing());
  const mark = run.transit.floats.subarray(0, markFloats);
  let picture: Texture | undefined;
  let sheet: Texture | undefined;
  run.listeners.push({
    endTick(end) {
      drawing.endTick(end);
    },
  });

  function withSize(old: Texture | undefined, width: number, height: number, format: Format): Texture {
    if (old?.size[0] === width && old.size[1] === height) return old;
    old?.free();
    return store.makeTexture([width, height, 1], format);
  }

  function upload({ floats, rows }: Records, texture: GPUTexture, firstRow: number): void {
    const target = { texture, origin: [0, firstRow] };
    recorder.device.queue.writeTexture(target, floats, { bytesPerRow: 4 * rowFloats }, [rowTexels, rows]);
  }

  run.overlay = () => {
    const { canvas } = store;
    const { marks, curves } = drawing.shown;
    if (marks.count === 0) return canvas;
    const rows = Math.max(sheet?.size[1] ?? 8, 2 ** Math.ceil(Math.log2(marks.rows + curves.rows)));
    sheet = withSize(sheet, rowTexels, rows, Format.rgba32float);
    sheet.clearing = false;
    picture = withSize(picture, canvas.size[0], canvas.size[1], canvas.format);
    upload(marks, sheet.writable(), 0);
    upload(curves, sheet.writable(), marks.rows);
    run.standard.paint_over(canvas, picture, sheet, marks.count, marks.rows * rowTexels);
    return picture;
  };

  return {
    paint_shape: () => drawing.next.marks.add(mark),
    paint_curve: (_layer: number, ...curve: number[]) => drawing.next.curves.add(curve),
  };
}
