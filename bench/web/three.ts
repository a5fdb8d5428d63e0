// The field in three.js.

import * as three from "three";
import { BundleGroup, WebGPURenderer } from "three/webgpu";
import { batchesOf, matricesOf, merge, move, palettes } from "./batches.js";
import * as data from "./field.js";
import { at, type Field, type Shape } from "./field.js";

type Renderer = three.WebGLRenderer | WebGPURenderer;
/** Adds the things, and gives what moves them. */
type Mode = (parent: three.Object3D, field: Field, sun: three.DirectionalLight) => (frame: number) => void;

export function webgl2(canvas: HTMLCanvasElement): Renderer {
  return new three.WebGLRenderer({ canvas });
}

export function webgpu(canvas: HTMLCanvasElement): Promise<Renderer> {
  return new WebGPURenderer({ canvas }).init();
}

function geometryOf({ positions, normals, indices }: Shape): three.BufferGeometry {
  return new three.BufferGeometry()
    .setAttribute("position", new three.BufferAttribute(positions, 3))
    .setAttribute("normal", new three.BufferAttribute(normals, 3))
    .setIndex(new three.BufferAttribute(indices, 1));
}

function add<Added extends three.Object3D>(parent: three.Object3D, mesh: Added): Added {
  mesh.castShadow = mesh.receiveShadow = true;
  parent.add(mesh);
  return mesh;
}

export const plain: Mode = (parent, { things }) => {
  const geometries = data.shapes.map(geometryOf);
  const materials = data.paints.map(
    ({ color, metallic, roughness }) =>
      new three.MeshStandardMaterial({ color: new three.Color(...color), metalness: metallic, roughness }),
  );
  const meshes = things.map(({ shape, paint, x, z }) => {
    const mesh = add(parent, new three.Mesh(at(geometries, shape), at(materials, paint)));
    mesh.position.set(x, 0, z);
    return mesh;
  });
  return (frame) => {
    for (const thing of things) at(meshes, thing.index).position.set(thing.x, data.heightOf(thing, frame), thing.z);
  };
};

function paletteMaterial(): three.MeshStandardMaterial {
  const textureOf = (texels: Uint8Array) =>
    Object.assign(new three.DataTexture(texels, data.paints.length, 1), { needsUpdate: true });
  const { colors, finishes } = palettes();
  const finish = textureOf(finishes);
  return new three.MeshStandardMaterial({
    map: Object.assign(textureOf(colors), { colorSpace: three.SRGBColorSpace }),
    roughnessMap: finish,
    metalnessMap: finish,
    metalness: 1,
  });
}

function freeze(mesh: three.Mesh, { moving }: Field, { shadow }: three.DirectionalLight): void {
  mesh.frustumCulled = mesh.matrixAutoUpdate = false;
  shadow.autoUpdate = moving;
  shadow.needsUpdate = true;
}

export const instanced: Mode = (parent, field, sun) => {
  const material = paletteMaterial();
  const batches = batchesOf(field).map((batch) => {
    const geometry = geometryOf(batch.shape).setAttribute("uv", new three.InstancedBufferAttribute(batch.uvs, 2));
    const mesh = add(parent, new three.InstancedMesh(geometry, material, batch.things.length));
    const matrices = matricesOf(batch);
    mesh.instanceMatrix = new three.InstancedBufferAttribute(matrices, 16);
    freeze(mesh, field, sun);
    return { batch, matrices, attribute: mesh.instanceMatrix };
  });
  return (frame) => {
    for (const { batch, matrices, attribute } of batches) {
      move(batch, frame, matrices, 16);
      attribute.needsUpdate = true;
    }
  };
};

export const bundled: Mode = (parent, field, sun) => {
  const group = new BundleGroup();
  group.static = !field.moving;
  parent.add(group);
  return instanced(group, field, sun);
};

export const merged: Mode = (parent, field, sun) => {
  const whole = merge(field);
  const geometry = geometryOf(whole).setAttribute("uv", new three.BufferAttribute(whole.uvs, 2));
  freeze(add(parent, new three.Mesh(geometry, paletteMaterial())), field, sun);
  return () => undefined;
};

export async function run(renderer: Renderer, mode: Mode, field: Field): Promise<void> {
  renderer.shadowMap.enabled = true;
  renderer.toneMapping = three.NeutralToneMapping;

  const { width } = field;
  const sun = new three.DirectionalLight(0xffffff, data.sunlight);
  sun.position.set(...data.sunDirection).multiplyScalar(-width);
  sun.castShadow = true;
  sun.shadow.mapSize.setScalar(data.shadowSide);
  const reach = { left: -0.6 * width, right: 0.6 * width, bottom: -0.2 * width - 2, top: 0.2 * width + 2 };
  Object.assign(sun.shadow.camera, reach, { far: 2 * width });

  const scene = new three.Scene().add(sun, new three.AmbientLight(0xffffff, Math.PI * data.ambient));
  const camera = new three.PerspectiveCamera(three.MathUtils.radToDeg(data.fov), 1, data.near, field.far);
  const moveThings = mode(scene, field, sun);
  let frame = 0;
  await renderer.setAnimationLoop(() => {
    if (field.moving) moveThings(frame);
    const { eye, target } = data.shot(field, frame++);
    camera.position.set(...eye);
    camera.lookAt(...target);
    renderer.render(scene, camera);
  });
}
