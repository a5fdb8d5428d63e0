// Runs in the browser: a plain Shadertoy runner on WebGL2, which shares no code with Limn's.

import { fragmentSource } from "./source.js";
import { drawingPasses, outputOf, type Input, type Pass, type Toy } from "./toy.js";

/** Frames from 0, at a fixed rate, with no key or button ever pressed. */
export interface Film {
  width: number;
  height: number;
  frames: number;
  fps: number;
  /** As `iDate` has it, at frame 0. */
  date: [year: number, month: number, day: number, seconds: number];
}

interface Texture {
  handle: WebGLTexture;
  kind: GLenum;
  width: number;
  height: number;
}

/** A pass reads `front` and draws to `back`, and then they change places. */
type Target = Record<"front" | "back", Texture>;

const cubeSize = 1024;

/** For each face, in GL's order, the directions of its x, its y and its centre. */
const faces = [
  [0, 0, -1, 0, -1, 0, 1, 0, 0],
  [0, 0, 1, 0, -1, 0, -1, 0, 0],
  [1, 0, 0, 0, 0, 1, 0, 1, 0],
  [1, 0, 0, 0, 0, -1, 0, -1, 0],
  [1, 0, 0, 0, -1, 0, 0, 0, 1],
  [-1, 0, 0, 0, -1, 0, 0, 0, -1],
];

const triangle = `#version 300 es
void main() { gl_Position = vec4(gl_VertexID == 1 ? 3 : -1, gl_VertexID == 2 ? 3 : -1, 0, 1); }`;

function openContext(): WebGL2RenderingContext {
  const context = new OffscreenCanvas(1, 1).getContext("webgl2");
  if (context === null) throw new Error("this browser has no WebGL2");
  for (const name of ["EXT_color_buffer_float", "OES_texture_float_linear"]) {
    if (context.getExtension(name) === null) throw new Error(`this browser has no ${name}`);
  }
  return context;
}

const gl = openContext();

export function driverName(): string {
  return String(gl.getParameter(gl.getExtension("WEBGL_debug_renderer_info")?.UNMASKED_RENDERER_WEBGL ?? gl.RENDERER));
}

function checkContext(): void {
  if (gl.isContextLost()) throw new Error("the context is lost");
}

function compile(stage: GLenum, source: string): WebGLShader {
  const shader = gl.createShader(stage);
  if (shader === null) throw new Error("the context is lost");
  gl.shaderSource(shader, source);
  gl.compileShader(shader);
  return shader;
}

export function compiles(toy: Toy): boolean {
  return drawingPasses(toy).every((pass) => {
    const shader = compile(gl.FRAGMENT_SHADER, fragmentSource(toy, pass));
    const accepted = gl.getShaderParameter(shader, gl.COMPILE_STATUS) === true;
    gl.deleteShader(shader);
    checkContext();
    return accepted;
  });
}

/** One showing of one shader, which owns its programs and textures. */
class Player {
  private readonly programs = new Map<Pass, WebGLProgram>();
  private readonly textures: WebGLTexture[] = [];
  private readonly targets = new Map<string, Target>();
  private readonly framebuffer = gl.createFramebuffer();
  private readonly keyboard = this.makeTexture(gl.TEXTURE_2D, gl.R8, 256, 3);

  constructor(private readonly film: Film) {
    gl.bindFramebuffer(gl.FRAMEBUFFER, this.framebuffer);
  }

  /** Gives the last frame's RGBA, from the bottom row up. */
  play(toy: Toy): Uint8Array {
    const { width, height, frames } = this.film;
    const discards = toy.some(({ code }) => code.includes("discard"));
    for (const pass of drawingPasses(toy)) this.programs.set(pass, this.link(fragmentSource(toy, pass)));
    for (let frame = 0; frame < frames; frame++) {
      // Nothing reads the image, so an earlier one shows only where a later one discards.
      for (const [pass, program] of this.programs) {
        if (pass.type !== "image" || frame === frames - 1 || discards) this.draw(pass, program, frame);
      }
    }
    const pixels = new Uint8Array(width * height * 4);
    gl.readPixels(0, 0, width, height, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
    checkContext();
    const error = gl.getError();
    if (error !== gl.NO_ERROR) throw new Error(`WebGL's error 0x${error.toString(16)}`);
    // The site's canvas has no alpha.
    return pixels.map((value, place) => (place % 4 === 3 ? 255 : value));
  }

  release(): void {
    for (const program of this.programs.values()) gl.deleteProgram(program);
    for (const texture of this.textures) gl.deleteTexture(texture);
    gl.deleteFramebuffer(this.framebuffer);
  }

  private link(source: string): WebGLProgram {
    const program = gl.createProgram();
    for (const shader of [compile(gl.VERTEX_SHADER, triangle), compile(gl.FRAGMENT_SHADER, source)]) {
      gl.attachShader(program, shader);
      gl.deleteShader(shader);
    }
    gl.linkProgram(program);
    if (gl.getProgramParameter(program, gl.LINK_STATUS) !== true) throw new Error(gl.getProgramInfoLog(program) ?? "");
    return program;
  }

  private makeTexture(kind: GLenum, format: GLenum, width: number, height: number): Texture {
    const handle = gl.createTexture();
    this.textures.push(handle);
    gl.bindTexture(kind, handle);
    gl.texStorage2D(kind, 32 - Math.clz32(Math.max(width, height)), format, width, height);
    return { handle, kind, width, height };
  }

  /** A buffer that is read and has no pass holds zeros. There is one cube, whatever id it goes by. */
  private targetOf(type: string, id: number): Target {
    const make = () =>
      type === "cubemap"
        ? this.makeTexture(gl.TEXTURE_CUBE_MAP, gl.RGBA16F, cubeSize, cubeSize)
        : this.makeTexture(gl.TEXTURE_2D, type === "image" ? gl.RGBA8 : gl.RGBA32F, this.film.width, this.film.height);
    const key = type === "buffer" ? String(id) : type;
    const target = this.targets.get(key) ?? { front: make(), back: make() };
    this.targets.set(key, target);
    return target;
  }

  private bind(input: Input | undefined): Texture | undefined {
    gl.bindTexture(gl.TEXTURE_2D, null);
    if (input === undefined) return undefined;
    const texture = input.ctype === "keyboard" ? this.keyboard : this.targetOf(input.ctype, input.id).front;
    const { filter, wrap } = input.sampler;
    const near = filter === "nearest" ? gl.NEAREST : gl.LINEAR;
    gl.bindTexture(texture.kind, texture.handle);
    gl.texParameteri(texture.kind, gl.TEXTURE_MAG_FILTER, near);
    gl.texParameteri(texture.kind, gl.TEXTURE_MIN_FILTER, filter === "mipmap" ? gl.LINEAR_MIPMAP_LINEAR : near);
    for (const axis of [gl.TEXTURE_WRAP_S, gl.TEXTURE_WRAP_T]) {
      gl.texParameteri(texture.kind, axis, wrap === "repeat" ? gl.REPEAT : gl.CLAMP_TO_EDGE);
    }
    if (filter === "mipmap") gl.generateMipmap(texture.kind);
    return texture;
  }

  private draw(pass: Pass, program: WebGLProgram, frame: number): void {
    const { fps, date } = this.film;
    const target = this.targetOf(pass.type, outputOf(pass));
    const { handle, kind, width, height } = target.back;
    const place = (name: string) => gl.getUniformLocation(program, name);
    gl.useProgram(program);
    gl.uniform3f(place("iResolution"), width, height, 1);
    gl.uniform1f(place("iTime"), frame / fps);
    gl.uniform1f(place("iTimeDelta"), 1 / fps);
    gl.uniform1f(place("iFrameRate"), fps);
    gl.uniform1i(place("iFrame"), frame);
    gl.uniform4f(place("iDate"), date[0], date[1], date[2], date[3] + frame / fps);
    gl.uniform1f(place("iSampleRate"), 44100);
    for (let channel = 0; channel < 4; channel++) {
      gl.activeTexture(gl.TEXTURE0 + channel);
      const texture = this.bind(pass.inputs.find((input) => input.channel === channel));
      gl.uniform1i(place(`iChannel${String(channel)}`), channel);
      if (texture) gl.uniform3f(place(`iChannelResolution[${String(channel)}]`), texture.width, texture.height, 1);
    }
    // A texture that is made later is bound to this unit, which no channel uses.
    gl.activeTexture(gl.TEXTURE4);

    gl.viewport(0, 0, width, height);
    const isCube = kind === gl.TEXTURE_CUBE_MAP;
    faces.slice(0, isCube ? 6 : 1).forEach((face, index) => {
      const layer = isCube ? gl.TEXTURE_CUBE_MAP_POSITIVE_X + index : kind;
      gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, layer, handle, 0);
      gl.uniformMatrix3fv(place("runner_face"), false, face);
      gl.drawArrays(gl.TRIANGLES, 0, 3);
    });
    if (pass.type !== "image") [target.front, target.back] = [target.back, target.front];
  }
}

/** Gives the last frame as a PNG in base 64. The shader must need no media. */
export function draw(toy: Toy, film: Film): string {
  const player = new Player(film);
  try {
    const { width, height } = film;
    const pixels = player.play(toy);
    const image = new ImageData(width, height);
    for (let row = 0; row < height; row++) {
      image.data.set(pixels.subarray(row * width * 4, (row + 1) * width * 4), (height - 1 - row) * width * 4);
    }
    const canvas = Object.assign(document.createElement("canvas"), { width, height });
    canvas.getContext("2d", { willReadFrequently: true })?.putImageData(image, 0, 0);
    return canvas.toDataURL("image/png").replace("data:image/png;base64,", "");
  } finally {
    player.release();
  }
}
