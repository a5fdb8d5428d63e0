// Keeps a canvas's pixels in step with its size on the page.

import type { Input, Point } from "./core.ts";
import { borrowAttribute, borrowStyle, onEnd } from "./lifetime.ts";

export interface Viewport {
  /** Resizing blanks a canvas, so this is for just before a frame. One with no area keeps the pixels that it had. */
  measure(): void;
  /** Finds the pixel under the pointer. */
  locate(event: MouseEvent, pixel: Point): void;
}

/** Left alone, a canvas with no CSS size is laid out as large as its pixels, and so would grow with each measuring. */
function pinNaturalSize(life: AbortSignal, canvas: HTMLCanvasElement): void {
  const { width, height } = canvas;
  if (/^auto|^$/.test(getComputedStyle(canvas).aspectRatio)) {
    borrowStyle(life, canvas, "aspect-ratio", `${width}/${height}`);
  }
  borrowStyle(life, canvas, "contain", "size");
  borrowStyle(life, canvas, "contain-intrinsic-size", `${width}px ${height}px`);
  for (const side of ["width", "height"]) borrowAttribute(life, canvas, side);
}

/** Only the browser knows which way it rounded. Its count goes stale when the ratio changes, and some give none. */
function countPixels(length: number, exact = Infinity): number {
  const scaled = length * devicePixelRatio;
  return (Math.abs(exact - scaled) < 1 ? exact : Math.round(scaled)) || 1;
}

export function watchViewport(life: AbortSignal, canvas: HTMLCanvasElement, input: Input): Viewport {
  const { size } = input;
  pinNaturalSize(life, canvas);
  let content = { width: canvas.clientWidth, height: canvas.clientHeight };
  let exact: ResizeObserverSize | undefined;

  const precise = "devicePixelContentBoxSize" in ResizeObserverEntry.prototype;
  const observer = new ResizeObserver((entries) => {
    for (const entry of entries) {
      content = entry.contentRect;
      if (precise) exact = entry.devicePixelContentBoxSize[0];
    }
  });
  observer.observe(canvas, { box: precise ? "device-pixel-content-box" : "content-box" });
  onEnd(life, () => {
    observer.disconnect();
  });

  return {
    measure() {
      const hasArea = content.width * content.height > 0;
      input.visible = hasArea && !document.hidden;
      size[0] = hasArea ? countPixels(content.width, exact?.inlineSize) : canvas.width || 1;
      size[1] = hasArea ? countPixels(content.height, exact?.blockSize) : canvas.height || 1;
      if (canvas.width !== size[0]) canvas.width = size[0];
      if (canvas.height !== size[1]) canvas.height = size[1];
    },
    locate({ offsetX, offsetY }, pixel) {
      const { paddingLeft, paddingTop } = getComputedStyle(canvas);
      pixel[0] = ((offsetX - parseFloat(paddingLeft)) * canvas.width) / (content.width || 1);
      pixel[1] = ((offsetY - parseFloat(paddingTop)) * canvas.height) / (content.height || 1);
    },
  };
}
