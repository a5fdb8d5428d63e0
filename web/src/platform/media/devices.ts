// Cameras and the microphone.

import type { Diagnostic, Picture } from "../core.ts";
import { createAnalyser, sampleRate } from "./analyser.ts";
import { createVideo, Letterbox, type Source } from "./source.ts";

interface Capture {
  take(time: number): Picture | undefined;
  close(): void;
}

function stopTracks(stream: MediaStream): void {
  for (const track of stream.getTracks()) track.stop();
}

/** The visitor may answer long after the program has closed the source, and the device must go off then too. */
function openDevice(
  id: string,
  name: string,
  request: () => Promise<MediaStream>,
  begin: (stream: MediaStream) => Capture,
): Source {
  let stream: MediaStream | undefined;
  let capture: Capture | undefined;
  let failure: Diagnostic | undefined;
  let closed = false;

  function close(): void {
    closed = true;
    if (stream) stopTracks(stream);
    capture?.close();
    capture = undefined;
  }
  function fail(reason: string): void {
    failure = { id, severity: "warning", message: `cannot use ${name}: ${reason}` };
    close();
  }
  async function open(): Promise<void> {
    if (!isSecureContext) throw new Error("the page is not served by HTTPS");
    stream = await request();
    for (const track of stream.getTracks()) track.addEventListener("ended", fail.bind(undefined, "it was taken away"));
    if (closed) close();
    else capture = begin(stream);
  }

  open().catch((error: unknown) => {
    const { name, message } = error as Error;
    fail(name === "NotAllowedError" ? "permission was refused" : message || name);
  });
  return { take: (time) => failure ?? capture?.take(time), close };
}

/** A browser lists its cameras only to a page that may use one. */
async function requestCamera(index: number): Promise<MediaStream> {
  const { mediaDevices } = navigator;
  const usual = await mediaDevices.getUserMedia({ video: true });
  if (index === 0) return usual;
  const devices = await mediaDevices.enumerateDevices().finally(stopTracks.bind(undefined, usual));
  const camera = devices.filter(({ kind }) => kind === "videoinput")[index];
  if (!camera) throw new Error("there is no such camera");
  return mediaDevices.getUserMedia({ video: { deviceId: { exact: camera.deviceId } } });
}

function film(stream: MediaStream): Capture {
  const box = new Letterbox(Object.assign(createVideo(), { srcObject: stream }));
  box.watch();
  // Only closing it rejects this.
  box.video.play().catch(() => undefined);
  return { take: () => box.collect(), close: box.close.bind(box) };
}

export function openCamera(index: number): Source {
  return openDevice("no-camera", `camera ${index}`, () => requestCamera(index), film);
}

function requestMicrophone(): Promise<MediaStream> {
  const audio = { echoCancellation: false, noiseSuppression: false, autoGainControl: false };
  return navigator.mediaDevices.getUserMedia({ audio });
}

function listen(stream: MediaStream): Capture {
  const context = new AudioContext({ sampleRate });
  const tap = context.createAnalyser();
  context.createMediaStreamSource(stream).connect(tap);
  return { take: createAnalyser(tap.getFloatTimeDomainData.bind(tap)), close: () => void context.close() };
}

export function openMicrophone(): Source {
  return openDevice("no-audio", "the microphone", requestMicrophone, listen);
}
