// The field of ../field/field.limn as plain data, for each peer to draw.

export type Vector = [x: number, y: number, z: number];

export interface Shape {
  positions: Float32Array;
  normals: Float32Array;
  /** Counter-clockwise. */
  indices: Uint32Array;
}

export interface Paint {
  /** Linear. */
  color: Vector;
  metallic: number;
  roughness: number;
}

export interface Thing {
  index: number;
  shape: number;
  paint: number;
  x: number;
  z: number;
}

export interface Field {
  moving: boolean;
  width: number;
  far: number;
  things: Thing[];
}

export const fov = 0.8;
export const near = 0.5;
export const sunlight = 2;
/** The radiance of an even sky. */
export const ambient = 0.2;
export const sunDirection: Vector = [-0.95, -0.28, 0.138];
/** That of Limn's shadow at these sizes. */
export const shadowSide = 512;

const turn = 2 * Math.PI;

function list<Item>(length: number, make: (index: number) => Item): Item[] {
  return Array.from({ length }, (_, index) => make(index));
}

export function at<Item>(items: ArrayLike<Item>, index: number): Item {
  return items[index] as Item;
}

function sphere(columns: number, rows: number): Shape {
  const normals: number[] = [];
  const indices: number[] = [];
  for (let row = 0; row <= rows; row++) {
    for (let column = 0; column <= columns; column++) {
      const around = turn * (column / columns - 0.5);
      const up = Math.PI * (0.5 - row / rows);
      normals.push(Math.sin(around) * Math.cos(up), Math.sin(up), Math.cos(around) * Math.cos(up));
      if (row === rows || column === columns) continue;
      const top = row * (columns + 1) + column;
      const bottom = top + columns + 1;
      if (row > 0) indices.push(top, bottom, top + 1);
      if (row < rows - 1) indices.push(top + 1, bottom, bottom + 1);
    }
  }
  const positions = Float32Array.from(normals, (each) => 0.8 * each);
  return { positions, normals: new Float32Array(normals), indices: new Uint32Array(indices) };
}

export const shapes = list(8, (index) => sphere(4 + index, 4 + Math.floor((index * 3) / 7)));

export const paints = list<Paint>(64, (index) => ({
  color: list(3, (channel) => 0.5 + 0.4 * Math.cos(turn * (index / 64 + channel / 3))) as Vector,
  metallic: index % 4 === 0 ? 1 : 0,
  roughness: 0.3 + 0.1 * (index % 7),
}));

const heights = Float32Array.from({ length: 256 }, (_, index) => 0.5 * Math.sin((turn * index) / 32));

export function makeField(count: number, moving: boolean): Field {
  const side = Math.ceil(Math.sqrt(count));
  const things = list(count, (index) => ({
    index,
    shape: index % shapes.length,
    paint: (index + Math.floor(index / paints.length)) % paints.length,
    x: 2 * (index % side) + 1 - side,
    z: 2 * Math.floor(index / side) + 1 - side,
  }));
  return { moving, width: 2 * side, far: 8 * side, things };
}

export function heightOf({ index }: Thing, frame: number): number {
  return at(heights, (index + frame) & 255);
}

export function shot({ width }: Field, frame: number): { eye: Vector; target: Vector } {
  const x = width * Math.sin(0.005 * frame);
  const z = width * Math.cos(0.005 * frame);
  return { eye: [1.1 * x, 0.8 * width, 1.1 * z], target: [0.22 * x, 0, 0.22 * z] };
}
