// Makes a whole fragment shader of a pass, with the author's text unchanged.

import type { Pass, Toy } from "./toy.js";

const uniforms = `#version 300 es
precision highp float;
precision highp int;
precision highp sampler2D;
precision highp sampler3D;
precision highp samplerCube;
#define HW_PERFORMANCE 1
uniform vec3 iResolution, iChannelResolution[4];
uniform float iTime, iTimeDelta, iFrameRate, iSampleRate, iChannelTime[4];
uniform int iFrame;
uniform vec4 iMouse, iDate;
out vec4 runner_color;`;

function flatMain(result: string): string {
  return `void mainImage(out vec4 color, in vec2 place);
void main() {
  vec4 color = vec4(0);
  mainImage(color, gl_FragCoord.xy);
  runner_color = ${result};
}`;
}

const cubeMain = `uniform mat3 runner_face;
void mainCubemap(out vec4 color, in vec2 place, in vec3 origin, in vec3 direction);
void main() {
  vec4 color = vec4(0);
  vec3 ray = runner_face * vec3(2.0 * gl_FragCoord.xy / iResolution.xy - 1.0, 1);
  mainCubemap(color, gl_FragCoord.xy, vec3(0), normalize(ray));
  runner_color = color;
}`;

function declareChannel({ inputs }: Pass, channel: number): string {
  const kind = inputs.find((input) => input.channel === channel)?.ctype;
  const type = kind === "cubemap" ? "samplerCube" : kind === "volume" ? "sampler3D" : "sampler2D";
  return `uniform ${type} iChannel${String(channel)};`;
}

/** `main` comes before the author's text, out of the reach of its macros. */
export function fragmentSource(toy: Toy, pass: Pass): string {
  const main = pass.type === "cubemap" ? cubeMain : flatMain(pass.type === "image" ? "vec4(color.rgb, 1)" : "color");
  const channels = [0, 1, 2, 3].map((channel) => declareChannel(pass, channel));
  const common = toy.filter(({ type }) => type === "common").map(({ code }) => code);
  return [uniforms, ...channels, main, ...common, pass.code, ""].join("\n");
}
