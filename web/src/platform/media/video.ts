// Video files, which follow the program's time.

import { hasSignature } from "../bytes.ts";
import type { Picture } from "../core.ts";
import type { Bytes } from "../program.ts";
import { badMedia, createVideo, Letterbox, type Source } from "./source.ts";

export interface Preview {
  first: Picture;
  duration: number;
}

/** In seconds: how far the element may be from the program before it leaps, and how long it plays on unasked. */
const largestDrift = 0.3;
/** Times that are closer are the same. A frame that starts at one must not be missed through rounding. */
const instant = 1e-4;
/** In milliseconds. A file with no pictures, or one that has been closed, never shows a frame. */
const longestShowing = 1000;

/** Settles also if the file fails, or is closed. */
function waitFor(video: HTMLVideoElement, type: "loadeddata" | "seeked"): Promise<void> {
  const waiting = new AbortController();
  return new Promise((resolve) => {
    function end(): void {
      waiting.abort();
      resolve();
    }
    for (const each of [type, "error", "emptied"]) video.addEventListener(each, end, { signal: waiting.signal });
  });
}

function load(bytes: Bytes): [Letterbox, Promise<void>] {
  const video = Object.assign(createVideo(), { loop: true, src: URL.createObjectURL(new Blob([bytes])) });
  return [new Letterbox(video), waitFor(video, "loadeddata")];
}

async function seekTo(video: HTMLVideoElement, time: number): Promise<void> {
  if (video.error || video.readyState === video.HAVE_NOTHING) return;
  // The element can say that it has arrived while it still holds the frame from before.
  const shown = new Promise((resolve) => video.requestVideoFrameCallback(resolve));
  video.currentTime = time;
  await waitFor(video, "seeked");
  if (!document.hidden) await Promise.race([shown, new Promise((resolve) => setTimeout(resolve, longestShowing))]);
}

/** Gives nothing for a file that is not a video which this browser plays. */
export async function previewVideo(bytes: Bytes): Promise<Preview | undefined> {
  const isMp4 = ["ftyp", "moov", "mdat", "wide"].some((box) => hasSignature(bytes, box, 4));
  if (!isMp4 && !hasSignature(bytes, "\x1aE\xdf\xa3") && !hasSignature(bytes, "OggS")) return undefined;
  const [box, loaded] = load(bytes);
  const { video } = box;
  await loaded;
  // A recording that was streamed does not say how long it is, until its end has been looked for.
  if (video.duration === Infinity) await seekTo(video, Number.MAX_SAFE_INTEGER);
  await seekTo(video, instant);
  box.read();
  const preview = box.newest && video.duration > 0 ? { first: box.newest, duration: video.duration } : undefined;
  box.close();
  return preview;
}

/** Live, the element plays at a rate that steers it toward the program's clock. In steps, it is sought to each time. */
export function openVideo(name: string, bytes: Bytes, preview: Preview | undefined): Source {
  if (!preview) return { take: () => badMedia(name, "video"), close: () => undefined };
  const { first, duration } = preview;
  const [box, loaded] = load(bytes);
  const { video } = box;
  box.newest = first;
  box.watch();

  let sought = 0;
  let stall: ReturnType<typeof setTimeout> | undefined;
  function pause(): void {
    clearTimeout(stall);
    video.pause();
  }

  function follow(time: number): void {
    clearTimeout(stall);
    stall = setTimeout(pause, 1000 * largestDrift);
    if (video.seeking || video.readyState < video.HAVE_CURRENT_DATA) return;
    const ahead = (time % duration) - video.currentTime;
    const lag = ahead - duration * Math.round(ahead / duration);
    if (Math.abs(lag) > largestDrift) video.currentTime = time % duration;
    else video.playbackRate = 1 + Math.round(10 * lag) / 4;
    // A pause that comes first rejects this, and a failure shows in `video.error`.
    if (video.paused) video.play().catch(() => undefined);
  }

  return {
    take(time) {
      if (video.error) return badMedia(name, "video");
      if (Math.abs(time - sought) > instant) follow(time);
      return box.collect();
    },
    async seek(time) {
      sought = time;
      pause();
      await loaded;
      await seekTo(video, (time + instant) % duration);
      box.read();
    },
    close() {
      pause();
      box.close();
    },
  };
}
