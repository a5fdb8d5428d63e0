// Textures whose pixels come from outside: image files, video, cameras and sound.

import { MediaKind, type MediaSource, type Picture } from "../../platform/core.ts";
import { fail } from "../fault.ts";
import { decodeSrgb, Format, texelBytes } from "../formats.ts";
import type { Primitives } from "../module.ts";
import type { Run } from "../run.ts";
import type { Texture } from "../texture.ts";

interface Feed {
  texture: Texture;
  /** None after an error. */
  source: MediaSource | undefined;
  isFile: boolean;
  /** For it in this frame. It is then kept through the next, whether or not the program keeps it. */
  asked: boolean;
}

function blankPicture(width: number, height: number): Picture {
  return { width, height, deep: false, linear: true, pixels: new Uint8Array(4 * width * height) };
}

export default function images(run: Run): Primitives {
  const { services, store, recorder } = run;
  /** No program sees these. It gets textures that share their memory. */
  const originals = new Map<string, Texture>();
  const feeds = new Map<string, Feed>();

  function bytesOf(path: string): Uint8Array<ArrayBuffer> {
    return services.assets.bytes(path) ?? fail("missing-file", `there is no file '${path}'`);
  }

  /** Only for a texture that the open transaction has not used. */
  function fill(texture: Texture, name: string, picture: Picture, isData = false): Texture {
    const { width, height, deep } = picture;
    const decodes = !isData && !picture.linear;
    let { pixels } = picture;
    if (deep && decodes) {
      const values = new Float32Array(pixels.slice().buffer).map((value, i) =>
        i % 4 === 3 ? value : decodeSrgb(value),
      );
      pixels = new Uint8Array(values.buffer);
    }
    const size = store.checkSize(name, width, height);
    const format = deep ? Format.rgba32float : decodes ? Format.rgba8unormSrgb : Format.rgba8unorm;
    if (format !== texture.format || size.join() !== texture.size.join()) texture.release();
    Object.assign(texture, { size, format, pixels, texels: undefined, depth: "none" });
    texture.clearing = texture.drawn = texture.mips = texture.resolved = false;
    const layout = { bytesPerRow: width * texelBytes(format) };
    recorder.device.queue.writeTexture({ texture: texture.writable() }, pixels, layout, size);
    return texture;
  }

  function newTexture(name: string, picture: Picture, isData = false): Texture {
    return fill(store.makeTexture([0, 0, 0], Format.rgba8unorm), name, picture, isData);
  }

  function refresh(feed: Feed): void {
    const news = feed.source?.take(run.senses.time);
    if (!news) return;
    if ("pixels" in news) {
      fill(feed.texture, "a frame", news);
      return;
    }
    close(feed);
    if (feed.isFile) fail(news.id, news.message);
    services.report({ ...news, severity: "warning" });
  }

  function close(feed: Feed): void {
    feed.source?.close();
    feed.source = undefined;
  }

  function open(kind: MediaKind, path: string, device: number, key: string): Feed {
    if (device < 0) fail("bad-argument", `cameras count from 0, and this index is ${device}`);
    const media = services.media ?? fail("not-available", "this program's host provides no video, camera or audio");
    const isFile = kind === MediaKind.video || kind === MediaKind.sound;
    const hears = kind === MediaKind.sound || kind === MediaKind.microphone;
    const source = media.open(kind, isFile ? path : "the device", isFile ? bytesOf(path) : undefined, device);
    const texture = store.add(newTexture("media", hears ? blankPicture(512, 2) : blankPicture(1, 1)));
    const feed = { texture, source, isFile, asked: true };
    feeds.set(key, feed);
    texture.onFree = () => {
      close(feed);
      feeds.delete(key);
    };
    refresh(feed);
    return feed;
  }

  run.listeners.push({
    beginFrame() {
      for (const feed of feeds.values()) {
        if (!feed.asked && store.pinned.delete(feed.texture)) store.wantsCollection = true;
        feed.asked = false;
        refresh(feed);
      }
    },
    dispose() {
      feeds.forEach(close);
    },
  });

  return {
    file_found: (path: string) => !!services.assets.bytes(path),
    image_load(path: string, isData: boolean) {
      const key = `${+isData}${path}`;
      let original = originals.get(key);
      if (!original) {
        const picture =
          services.assets.picture(bytesOf(path)) ?? fail("bad-image", `'${path}' is no image that can be decoded`);
        originals.set(key, (original = newTexture(path, picture, isData)));
      }
      const { size, format, front, pixels } = original;
      return store.add(
        Object.assign(store.makeTexture(size, format), { front, pixels, shared: true, clearing: false }),
      );
    },
    media_open(kind: MediaKind, path: string, device: number) {
      const key = `${kind} ${device} ${path}`;
      const feed = feeds.get(key) ?? open(kind, path, device, key);
      feed.asked = true;
      store.pinned.add(feed.texture);
      return feed.texture;
    },
  };
}
