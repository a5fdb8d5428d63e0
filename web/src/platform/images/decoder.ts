// From an image file's bytes to its pixels.

import { hasSignature, viewOf } from "../bytes.ts";
import type { Picture } from "../core.ts";
import type { Bytes } from "../program.ts";
import { jpegWithoutExif, pngWithoutExif } from "./exif.ts";

export interface Decoder {
  /** Gives nothing for a file that is damaged, or is no image. As natively, only a JPEG is ever turned `upright`. */
  decode(bytes: Bytes, upright: boolean): Promise<Picture | undefined>;
  dispose(): void;
}

/** What an export makes of the images that browsers cannot decode exactly: a header, and then the pixels in gzip. */
async function decodeConverted(bytes: Bytes): Promise<Picture | undefined> {
  const header = viewOf(bytes);
  const width = header.getUint32(8, true);
  const height = header.getUint32(12, true);
  const flags = header.getUint32(16, true);
  const deep = (flags & 1) !== 0;
  const stream = new Blob([bytes.subarray(20)]).stream().pipeThrough(new DecompressionStream("gzip"));
  const pixels = new Uint8Array(await new Response(stream).arrayBuffer());
  const whole = pixels.length > 0 && pixels.length === width * height * (deep ? 16 : 4);
  return whole ? { width, height, deep, linear: (flags & 2) !== 0, pixels } : undefined;
}

function forBrowser(bytes: Bytes, upright: boolean): Bytes[] | undefined {
  if (hasSignature(bytes, "\x89PNG")) return pngWithoutExif(bytes);
  if (hasSignature(bytes, "\xff\xd8")) return upright ? [bytes] : jpegWithoutExif(bytes);
  return hasSignature(bytes, "WEBP", 8) ? [bytes] : undefined;
}

/** A 2D canvas would multiply by alpha, and so lose the colour of what is translucent. */
function readBack(gl: WebGL2RenderingContext, bitmap: ImageBitmap): Picture | undefined {
  const { width, height } = bitmap;
  const texture = gl.createTexture();
  gl.bindTexture(gl.TEXTURE_2D, texture);
  gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA8, gl.RGBA, gl.UNSIGNED_BYTE, bitmap);
  bitmap.close();
  gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, texture, 0);
  const pixels = new Uint8Array(4 * width * height);
  gl.readPixels(0, 0, width, height, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
  const read = gl.checkFramebufferStatus(gl.FRAMEBUFFER) === gl.FRAMEBUFFER_COMPLETE;
  gl.deleteTexture(texture);
  return read ? { width, height, deep: false, linear: false, pixels } : undefined;
}

function openContext(): WebGL2RenderingContext | null {
  const gl = new OffscreenCanvas(1, 1).getContext("webgl2");
  gl?.bindFramebuffer(gl.FRAMEBUFFER, gl.createFramebuffer());
  return gl;
}

export function createDecoder(): Decoder {
  let gl: WebGL2RenderingContext | null | undefined;

  async function decode(bytes: Bytes, upright: boolean): Promise<Picture | undefined> {
    if (hasSignature(bytes, "LIMNTEX1")) return decodeConverted(bytes);
    const parts = forBrowser(bytes, upright);
    if (!parts) return undefined;
    const bitmap = await createImageBitmap(new Blob(parts), { colorSpaceConversion: "none", premultiplyAlpha: "none" });
    gl ??= openContext();
    return gl ? readBack(gl, bitmap) : undefined;
  }

  return {
    decode: (bytes, upright) => decode(bytes, upright).catch(() => undefined),
    dispose() {
      gl?.getExtension("WEBGL_lose_context")?.loseContext();
    },
  };
}
