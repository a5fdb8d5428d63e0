// The built-in meshes, as `src/scene/shapes.cpp` makes them.

import { fail, roughly } from "./fault.ts";

type Pair = [number, number];
type Triple = [number, number, number];

export const enum ShapeKind {
  cube,
  sphere,
  plane,
  torus,
}

/** The numbers of each `VertexRecord`. */
export interface Geometry {
  vertices: number[][];
  indices: number[];
}

const mostSegments = 2048;

function checkSizes(shape: string, ...sizes: number[]): void {
  const bad = sizes.find((size) => !(size > 0 && size < Infinity));
  if (bad !== undefined) fail("bad-shape", `the size of a ${shape} must be finite and above 0, not ${roughly(bad)}`);
}

function checkSegments(shape: string, segments: Pair, fewest: Pair): void {
  if (segments[0] >= fewest[0] && segments[1] >= fewest[1] && Math.max(...segments) <= mostSegments) return;
  const range = `${fewest.join(" by ")} to ${mostSegments} by ${mostSegments}`;
  fail("bad-shape", `a ${shape} takes from ${range} segments, not ${segments.join(" by ")}`);
}

/** The cosine and sine. They are exact at quarter turns, so seams close and poles are points. */
function onCircle(turns: number): Pair {
  const exact = (value: number) => (Math.abs(value) < 1e-12 ? 0 : value);
  return [exact(Math.cos(2 * Math.PI * turns)), exact(Math.sin(2 * Math.PI * turns))];
}

/** Adds a grid of triangles, less those that have collapsed to lines. `at` gives a position, a normal and a tangent. */
function addSurface(
  { vertices, indices }: Geometry,
  [columns, rows]: Pair,
  at: (u: number, v: number) => number[],
): void {
  const first = vertices.length;
  for (let row = 0; row <= rows; row++) {
    for (let column = 0; column <= columns; column++) {
      const uv: Pair = [Math.fround(column / columns), Math.fround(row / rows)];
      vertices.push([...at(...uv), 1, ...uv, 1, 1, 1, 1]);
    }
  }
  const apartFromNext = (index: number) =>
    [0, 1, 2].some((axis) => vertices[index]?.[axis] !== vertices[index + 1]?.[axis]);
  for (let row = 0; row < rows; row++) {
    for (let column = 0; column < columns; column++) {
      const top = first + row * (columns + 1) + column;
      const bottom = top + columns + 1;
      if (apartFromNext(top)) indices.push(top, bottom, top + 1);
      if (apartFromNext(bottom)) indices.push(top + 1, bottom, bottom + 1);
    }
  }
}

/** Adds one face of a box with these edges. */
function addFace(mesh: Geometry, edges: Triple, normal: Triple, right: Triple, segments: Pair = [1, 1]): void {
  const [nx, ny, nz] = normal;
  const [rx, ry, rz] = right;
  const up: Triple = [ny * rz - nz * ry, nz * rx - nx * rz, nx * ry - ny * rx];
  addSurface(mesh, segments, (u, v) => [
    ...([0, 1, 2] as const).map((i) => edges[i] * (normal[i] / 2 + right[i] * (u - 0.5) + up[i] * (0.5 - v))),
    ...normal,
    ...right,
  ]);
}

/** Sweeps an arc around the y axis. The arc is centred on the outermost point of its circle, and runs downwards. */
function revolve(mesh: Geometry, ringRadius: number, arcRadius: number, arcTurns: number, segments: Pair): void {
  addSurface(mesh, segments, (u, v) => {
    const [z, x] = onCircle(u - 0.5);
    const [out, y] = onCircle((0.5 - v) * arcTurns);
    const reach = ringRadius + out * arcRadius;
    return [x * reach, y * arcRadius, z * reach, x * out, y, z * out, z, 0, -x];
  });
}

export function makeShape(kind: ShapeKind, size: Triple, segments: Pair): Geometry {
  const mesh: Geometry = { vertices: [], indices: [] };
  const [first, second] = size;
  if (kind === ShapeKind.cube) {
    checkSizes("cube", ...size);
    for (const side of [1, -1]) {
      addFace(mesh, size, [side, 0, 0], [0, 0, -side]);
      addFace(mesh, size, [0, side, 0], [1, 0, 0]);
      addFace(mesh, size, [0, 0, side], [side, 0, 0]);
    }
  } else if (kind === ShapeKind.sphere) {
    checkSizes("sphere", first);
    checkSegments("sphere", segments, [3, 2]);
    revolve(mesh, 0, first, 0.5, segments);
  } else if (kind === ShapeKind.plane) {
    checkSizes("plane", first, second);
    checkSegments("plane", segments, [1, 1]);
    addFace(mesh, [first, 0, second], [0, 1, 0], [1, 0, 0], segments);
  } else {
    checkSizes("torus", first, second);
    checkSegments("torus", segments, [3, 3]);
    revolve(mesh, first, second, 1, segments);
  }
  return mesh;
}
