// Meshes that a program makes, and the built-in ones.

import type { Mesh } from "../draw.ts";
import { fail, given } from "../fault.ts";
import type { List } from "../lanes.ts";
import type { Primitives } from "../module.ts";
import type { Run } from "../run.ts";
import { makeShape, type ShapeKind } from "../shapes.ts";
import type { Resource } from "../store.ts";

const vertexFloats = 16;
/** A shape that is asked for again within so many others is the same mesh, even if the program kept none. */
const mostShapes = 256;

export default function meshes({ recorder, store, transit }: Run): Primitives {
  const { device, pool } = recorder;
  /** The last to be asked for comes last. */
  const shapes = new Map<string, Mesh & Resource>();

  function upload(data: Float32Array<ArrayBuffer> | Uint32Array<ArrayBuffer>, usage: number): GPUBuffer | undefined {
    const { byteLength } = data;
    if (byteLength === 0) return undefined;
    const limit = device.limits.maxBufferSize;
    if (byteLength > limit)
      fail("too-large", `a mesh needs a buffer of ${byteLength} bytes; this device's limit is ${limit}`);
    const buffer = pool.buffer(byteLength, usage | GPUBufferUsage.COPY_DST);
    device.queue.writeBuffer(buffer, 0, data);
    return buffer;
  }

  function make(numbers: number[], order: number[]): Mesh & Resource {
    const vertexCount = numbers.length / vertexFloats;
    const stray = order.findIndex((index) => index >= vertexCount);
    if (stray >= 0) {
      fail(
        "index-out-of-range",
        `the mesh's index at ${stray} is ${order[stray] ?? 0}, but it has only ${vertexCount} vertices`,
      );
    }
    const vertices = upload(new Float32Array(numbers), GPUBufferUsage.VERTEX);
    const indices = upload(new Uint32Array(order), GPUBufferUsage.INDEX);
    const free = () => {
      pool.release(vertices, indices);
    };
    return store.add({ vertices, indices, vertexCount, indexCount: order.length, free });
  }

  return {
    mesh_create: (vertices: List<number>, indices: List<number>) =>
      make(vertices.slice(0, vertices.count * vertexFloats), indices.slice(0, indices.count)),
    mesh_counts(named: Mesh | null) {
      const mesh = given(named, "the mesh");
      transit.results[0] = mesh.vertexCount;
      transit.results[1] = mesh.indexCount;
    },
    shape_create(kind: ShapeKind, x: number, y: number, z: number, around: number, across: number) {
      const key = `${kind} ${x} ${y} ${z} ${around} ${across}`;
      let mesh = shapes.get(key);
      if (!mesh) {
        const { vertices, indices } = makeShape(kind, [x, y, z], [around, across]);
        store.pinned.add((mesh = make(vertices.flat(), indices)));
      }
      shapes.delete(key);
      shapes.set(key, mesh);
      if (shapes.size > mostShapes) {
        const [oldKey, oldest] = shapes.entries().next().value as [string, Resource];
        shapes.delete(oldKey);
        store.pinned.delete(oldest);
      }
      return mesh;
    },
  };
}
