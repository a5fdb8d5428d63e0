// Finds the files and the images of a glTF model. Judging the model is left to the core, which says what is wrong.

import { hasSignature, viewOf } from "../bytes.ts";
import type { Bytes } from "../program.ts";

interface Gltf {
  buffers?: { uri?: string }[];
  bufferViews?: { buffer: number; byteOffset?: number; byteLength: number }[];
  images?: { uri?: string; bufferView?: number }[];
}

type Read = (path: string) => Promise<Bytes | undefined>;

export function isModel(path: string, bytes: Bytes): boolean {
  return hasSignature(bytes, "glTF") || /\.gl(tf|b)$/i.test(path);
}

/** A percent sign that starts no escape stands for itself. */
function decodePercents(text: string): Bytes {
  const encoder = new TextEncoder();
  const pieces = text.split(/%([\da-f]{2})/i);
  const bytes = pieces.flatMap((piece, index) => (index % 2 ? parseInt(piece, 16) : [...encoder.encode(piece)]));
  return new Uint8Array(bytes);
}

function decodeDataUri(uri: string): Bytes {
  const comma = uri.indexOf(",");
  const data = uri.slice(comma + 1);
  if (!uri.endsWith(";base64", comma)) return decodePercents(data);
  const text = atob(data);
  return new Uint8Array(text.length).map((_, index) => text.charCodeAt(index));
}

/** Gives the path that the core will ask for, or nothing if the URI is not a relative path. */
function resolveUri(model: string, uri: string): string | undefined {
  const path = new TextDecoder().decode(decodePercents(uri)).replaceAll("\\", "/");
  if (/^[^/]*:/.test(uri) || /^\/|^$/.test(path)) return undefined;
  const names: string[] = [];
  for (const name of [...model.split("/").slice(0, -1), ...path.split("/")]) {
    if (name === ".." && (names.at(-1) ?? "..") !== "..") names.pop();
    else if (name !== "." && name !== "") names.push(name);
  }
  return (model.startsWith("/") ? "/" : "") + names.join("/");
}

function splitChunks(file: Bytes): { json: Bytes; binary?: Bytes } {
  if (!hasSignature(file, "glTF")) return { json: file };
  const end = 20 + viewOf(file).getUint32(12, true);
  return { json: file.subarray(20, end), binary: file.subarray(end + 8) };
}

async function gather(path: string, file: Bytes, read: Read): Promise<(Bytes | undefined)[]> {
  const { json, binary } = splitChunks(file);
  const { buffers = [], bufferViews = [], images = [] } = JSON.parse(new TextDecoder().decode(json)) as Gltf;

  async function contentsOf(uri: string): Promise<Bytes | undefined> {
    if (uri.startsWith("data:")) return decodeDataUri(uri);
    const part = resolveUri(path, uri);
    return part === undefined ? undefined : read(part);
  }
  // A part that is damaged may be one that the model never uses.
  const tryContentsOf = (uri: string) => contentsOf(uri).catch(() => undefined);

  const [stores, linked] = await Promise.all([
    Promise.all(buffers.map(async ({ uri }) => (uri === undefined ? binary : tryContentsOf(uri)))),
    Promise.all(images.map(async ({ uri }) => (uri === undefined ? undefined : tryContentsOf(uri)))),
  ]);
  return images.map(({ bufferView = -1 }, index) => {
    const { buffer = -1, byteOffset = 0, byteLength = 0 } = bufferViews[bufferView] ?? {};
    return linked[index] ?? stores[buffer]?.subarray(byteOffset, byteOffset + byteLength);
  });
}

/** It also reads each buffer, so that the core finds those loaded. */
export function imagesOfModel(path: string, file: Bytes, read: Read): Promise<(Bytes | undefined)[]> {
  return gather(path, file, read).catch(() => []);
}
