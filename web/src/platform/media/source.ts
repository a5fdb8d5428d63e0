// What the kinds of media have in common.

import type { Diagnostic, MediaSource, Picture } from "../core.ts";

export interface Source extends MediaSource {
  /** Settles when a file has its frame for that time, or has failed. */
  seek?(time: number): Promise<void>;
}

export function badMedia(name: string, kind: "video" | "sound"): Diagnostic {
  const message = `'${name}' is damaged, or has no ${kind} in a form that this browser plays`;
  return { id: "bad-media", severity: "error", message };
}

export function createVideo(): HTMLVideoElement {
  return Object.assign(document.createElement("video"), { muted: true, playsInline: true, preload: "auto" });
}

/** Holds a video element's newest frame, read as it arrives so that none of that work falls in the program's frame. */
export class Letterbox {
  readonly #canvas = new OffscreenCanvas(1, 1);
  readonly #context = this.#canvas.getContext("2d", { willReadFrequently: true }) as OffscreenCanvasRenderingContext2D;
  #request = 0;
  newest: Picture | undefined;

  constructor(readonly video: HTMLVideoElement) {}

  read(): void {
    const { videoWidth: width, videoHeight: height } = this.video;
    if (width === 0) return;
    if (this.#canvas.width !== width || this.#canvas.height !== height) Object.assign(this.#canvas, { width, height });
    this.#context.globalCompositeOperation = "copy";
    this.#context.drawImage(this.video, 0, 0, width, height);
    const pixels = new Uint8Array(this.#context.getImageData(0, 0, width, height).data.buffer);
    this.newest = { width, height, deep: false, linear: false, pixels };
  }

  /** Reads each frame that is played, until `close`. */
  watch(): void {
    this.#request = this.video.requestVideoFrameCallback(() => {
      if (!this.video.paused) this.read();
      this.watch();
    });
  }

  collect(): Picture | undefined {
    const { newest } = this;
    this.newest = undefined;
    return newest;
  }

  /** Frees the element's decoder too. */
  close(): void {
    const { video } = this;
    video.cancelVideoFrameCallback(this.#request);
    URL.revokeObjectURL(video.src);
    video.removeAttribute("src");
    video.srcObject = null;
  }
}
