// A shader as Shadertoy's API gives it.

export interface Input {
  /** That of the output which it reads, if it reads one. */
  id: number;
  channel: number;
  ctype: string;
  src: string;
  sampler: { filter: "nearest" | "linear" | "mipmap"; wrap: "clamp" | "repeat" };
}

export interface Pass {
  type: "common" | "buffer" | "cubemap" | "image" | "sound";
  code: string;
  inputs: Input[];
  outputs: { id: number }[];
}

export type Toy = Pass[];

export function outputOf(pass: Pass): number {
  return pass.outputs[0]?.id ?? 0;
}

/** The passes that draw, in their order. */
export function drawingPasses(toy: Toy): Pass[] {
  return ["buffer", "cubemap", "image"].flatMap((type) =>
    toy.filter((pass) => pass.type === type).sort((a, b) => outputOf(a) - outputOf(b)),
  );
}

/** Whether it reads a picture, a sound or a film, none of which is in the file. */
export function needsMedia(toy: Toy): boolean {
  const isDrawn = ({ ctype, src }: Input) => ctype === "buffer" || (ctype === "cubemap" && src.includes("/previz/"));
  return drawingPasses(toy).some(({ inputs }) => inputs.some((input) => input.ctype !== "keyboard" && !isDrawn(input)));
}
