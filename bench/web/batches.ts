// What the tuned modes share. With the paints in two textures, one material serves the whole field.

import { at, heightOf, paints, shapes, type Field, type Shape, type Thing } from "./field.js";

function row(channels: (paint: (typeof paints)[number]) => number[]): Uint8Array {
  return Uint8Array.from(
    paints.flatMap((paint) => [...channels(paint), 1]),
    (value) => Math.round(255 * value),
  );
}

/** Each is one row of RGBA texels, with one for each paint. The colours are encoded for display. */
export function palettes(): { colors: Uint8Array; finishes: Uint8Array } {
  return {
    colors: row(({ color }) => color.map((channel) => channel ** (1 / 2.2))),
    finishes: row(({ roughness, metallic }) => [1, roughness, metallic]),
  };
}

export function uvOf({ paint }: Thing): [number, number] {
  return [(paint + 0.5) / paints.length, 0.5];
}

/** The things of one shape, as instances. */
export interface Batch {
  shape: Shape;
  things: Thing[];
  uvs: Float32Array;
}

export function batchesOf(field: Field): Batch[] {
  const batches = shapes.map((shape, index) => {
    const things = field.things.filter((thing) => thing.shape === index);
    return { shape, things, uvs: new Float32Array(things.flatMap(uvOf)) };
  });
  return batches.filter(({ things }) => things.length > 0);
}

/** The matrices of things at rest. */
export function matricesOf({ things }: Batch): Float32Array {
  return new Float32Array(things.flatMap(({ x, z }) => [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, x, 0, z, 1]));
}

/** Writes each position into the last four of its thing's `stride` numbers. */
export function move({ things }: Batch, frame: number, numbers: Float32Array, stride: number): void {
  let place = stride - 4;
  for (const thing of things) {
    numbers[place] = thing.x;
    numbers[place + 1] = heightOf(thing, frame);
    numbers[place + 2] = thing.z;
    place += stride;
  }
}

/** A still field as one mesh. */
export function merge({ things }: Field): Shape & { uvs: Float32Array } {
  const [positions, normals, uvs, indices]: [number[], number[], number[], number[]] = [[], [], [], []];
  for (const thing of things) {
    const shape = at(shapes, thing.shape);
    const offset = [thing.x, 0, thing.z];
    const first = positions.length / 3;
    positions.push(...shape.positions.map((value, index) => value + at(offset, index % 3)));
    normals.push(...shape.normals);
    indices.push(...shape.indices.map((index) => first + index));
    while (uvs.length * 3 < positions.length * 2) uvs.push(...uvOf(thing));
  }
  return {
    positions: new Float32Array(positions),
    normals: new Float32Array(normals),
    uvs: new Float32Array(uvs),
    indices: new Uint32Array(indices),
  };
}
