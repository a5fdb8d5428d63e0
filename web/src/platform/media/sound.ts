// Sound files, which follow the program's time.

import type { Diagnostic } from "../core.ts";
import type { Bytes } from "../program.ts";
import { createAnalyser, sampleRate } from "./analyser.ts";
import { badMedia, type Source } from "./source.ts";
import { Speakers } from "./speakers.ts";

/** In stereo. A video's sound loops with its picture, unless it outlasts that by more than a second. */
async function decode(bytes: Bytes, pictureDuration: number | undefined): Promise<AudioBuffer> {
  const buffer = await new OfflineAudioContext(2, 1, sampleRate).decodeAudioData(bytes.slice().buffer);
  const seconds = pictureDuration && buffer.duration <= pictureDuration + 1 ? pictureDuration : buffer.duration;
  const mixer = new OfflineAudioContext(2, Math.round(seconds * sampleRate), sampleRate);
  const player = new AudioBufferSourceNode(mixer, { buffer });
  player.connect(mixer.destination);
  player.start();
  return mixer.startRendering();
}

/** Until it is decoded it is silent, as it is anyway at time 0. */
export function openSound(name: string, bytes: Bytes, pictureDuration: number | undefined, audible: boolean): Source {
  let left = new Float32Array(1);
  let right = left;
  let speakers: Speakers | undefined;
  let failure: Diagnostic | undefined;

  const decoded = decode(bytes, pictureDuration).then(
    (sound) => {
      left = sound.getChannelData(0);
      right = sound.getChannelData(1);
      if (audible) speakers = new Speakers(sound);
    },
    () => {
      failure = badMedia(name, "sound");
    },
  );

  const analyse = createAnalyser((window, time) => {
    const start = Math.round(time * sampleRate) - window.length;
    for (let index = 0; index < window.length; index++) {
      const position = (start + index) % left.length;
      window[index] = start + index < 0 ? 0 : ((left[position] ?? 0) + (right[position] ?? 0)) / 2;
    }
    speakers?.follow(time);
  });

  return {
    take: (time) => failure ?? analyse(time),
    seek: () => decoded,
    close() {
      speakers?.close();
    },
  };
}
