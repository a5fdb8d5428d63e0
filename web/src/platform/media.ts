// The module `media.js`: video, sound, cameras and the microphone.

import { MediaKind, type MediaSource } from "./core.ts";
import { openCamera, openMicrophone } from "./media/devices.ts";
import { openSound } from "./media/sound.ts";
import type { Source } from "./media/source.ts";
import { openVideo, previewVideo, type Preview } from "./media/video.ts";
import type { Bytes, MediaHost } from "./program.ts";

export function createMedia(audible: boolean): MediaHost {
  const previews = new WeakMap<Uint8Array, Preview | undefined>();
  const sources = new Set<Source>();
  /** The program's time, once it has run a frame. */
  let clock: number | undefined;

  function openSource(kind: MediaKind, name: string, bytes: Bytes, device: number): Source {
    switch (kind) {
      case MediaKind.video:
        return openVideo(name, bytes, previews.get(bytes));
      case MediaKind.sound:
        return openSound(name, bytes, previews.get(bytes)?.duration, audible);
      case MediaKind.camera:
        return openCamera(device);
      case MediaKind.microphone:
        return openMicrophone();
    }
  }

  return {
    async prepare(bytes) {
      previews.set(bytes, await previewVideo(bytes));
    },
    open(kind, name, bytes = new Uint8Array(), device): MediaSource {
      const source = openSource(kind, name, bytes as Bytes, device);
      sources.add(source);
      return {
        take: (time) => source.take((clock = time)),
        close() {
          if (sources.delete(source)) source.close();
        },
      };
    },
    async advance(seconds) {
      const time = (clock = clock === undefined ? 0 : clock + seconds);
      await Promise.all([...sources].map(async (source) => source.seek?.(time)));
    },
    dispose() {
      for (const source of sources) source.close();
      sources.clear();
    },
  };
}
