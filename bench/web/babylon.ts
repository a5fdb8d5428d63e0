// The field in Babylon.js. What only some modes need they import themselves, since its modules have side effects.

import { TargetCamera } from "@babylonjs/core/Cameras/targetCamera.js";
import type { AbstractEngine } from "@babylonjs/core/Engines/abstractEngine.js";
import { Constants } from "@babylonjs/core/Engines/constants.js";
import { DirectionalLight } from "@babylonjs/core/Lights/directionalLight.js";
import { HemisphericLight } from "@babylonjs/core/Lights/hemisphericLight.js";
import { ShadowGenerator } from "@babylonjs/core/Lights/Shadows/shadowGenerator.js";
import { ImageProcessingConfiguration } from "@babylonjs/core/Materials/imageProcessingConfiguration.js";
import { PBRMaterial } from "@babylonjs/core/Materials/PBR/pbrMaterial.js";
import { Color3, Color4 } from "@babylonjs/core/Maths/math.color.js";
import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { Geometry } from "@babylonjs/core/Meshes/geometry.js";
import { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import { VertexData } from "@babylonjs/core/Meshes/mesh.vertexData.js";
import { Scene, ScenePerformancePriority } from "@babylonjs/core/scene.js";
import { batchesOf, matricesOf, merge, move, palettes } from "./batches.js";
import * as data from "./field.js";
import { at, type Field, type Shape } from "./field.js";

type Mover = (frame: number) => void;
/** Adds the things, and gives what moves them. */
type Mode = (scene: Scene, field: Field, shadows: ShadowGenerator) => Mover | Promise<Mover>;

export async function webgl2(canvas: HTMLCanvasElement): Promise<AbstractEngine> {
  const { Engine } = await import("@babylonjs/core/Engines/engine.js");
  return new Engine(canvas, false);
}

export async function webgpu(canvas: HTMLCanvasElement): Promise<AbstractEngine> {
  const { WebGPUEngine } = await import("@babylonjs/core/Engines/webgpuEngine.js");
  return WebGPUEngine.CreateAsync(canvas, { antialias: false });
}

function geometryOf(scene: Scene, shape: Shape): Geometry {
  return new Geometry(Geometry.RandomId(), scene, Object.assign(new VertexData(), shape));
}

function add(shadows: ShadowGenerator, geometry: Geometry, material: PBRMaterial): Mesh {
  const mesh = new Mesh("", geometry.getScene());
  geometry.applyToMesh(mesh);
  const sideOrientation = Constants.MATERIAL_CounterClockWiseSideOrientation;
  Object.assign(mesh, { material, sideOrientation, receiveShadows: true });
  shadows.getShadowMap()?.renderList?.push(mesh);
  return mesh;
}

export const plain: Mode = (scene, { things }, shadows) => {
  const geometries = data.shapes.map((shape) => geometryOf(scene, shape));
  const materials = data.paints.map(({ color, metallic, roughness }) =>
    Object.assign(new PBRMaterial("", scene), { albedoColor: new Color3(...color), metallic, roughness }),
  );
  const meshes = things.map(({ shape, paint, x, z }) => {
    const mesh = add(shadows, at(geometries, shape), at(materials, paint));
    mesh.position.set(x, 0, z);
    return mesh;
  });
  return (frame) => {
    for (const thing of things) at(meshes, thing.index).position.set(thing.x, data.heightOf(thing, frame), thing.z);
  };
};

async function paletteMaterial(scene: Scene): Promise<PBRMaterial> {
  const { RawTexture } = await import("@babylonjs/core/Materials/Textures/rawTexture.js");
  const textureOf = (texels: Uint8Array) => RawTexture.CreateRGBATexture(texels, data.paints.length, 1, scene, false);
  const { colors, finishes } = palettes();
  return Object.assign(new PBRMaterial("", scene), {
    albedoTexture: textureOf(colors),
    metallicTexture: textureOf(finishes),
    useRoughnessFromMetallicTextureAlpha: false,
    useRoughnessFromMetallicTextureGreen: true,
    useMetallnessFromMetallicTextureBlue: true,
    metallic: 1,
    roughness: 1,
  });
}

/** A material can be frozen only once it has been drawn with. */
function freeze(scene: Scene, { moving }: Field, shadows: ShadowGenerator, then?: () => void): void {
  scene.performancePriority = ScenePerformancePriority.Aggressive;
  scene.autoClear = true;
  for (const mesh of scene.meshes) Object.assign(mesh.freezeWorldMatrix(), { alwaysSelectAsActiveMesh: true });
  scene.executeWhenReady(() => {
    scene.onAfterRenderObservable.addOnce(() => {
      scene.freezeMaterials();
      scene.freezeActiveMeshes(true, then);
      const map = shadows.getShadowMap();
      if (map && !moving) map.refreshRate = 0;
    });
  }, true);
}

async function addInstances(scene: Scene, field: Field, shadows: ShadowGenerator): Promise<Mover> {
  await import("@babylonjs/core/Meshes/thinInstanceMesh.js");
  const material = await paletteMaterial(scene);
  const batches = batchesOf(field).map((batch) => {
    const mesh = add(shadows, geometryOf(scene, batch.shape), material);
    const matrices = matricesOf(batch);
    mesh.thinInstanceSetBuffer("matrix", matrices, 16, !field.moving);
    mesh.thinInstanceSetBuffer("uv", batch.uvs, 2);
    mesh.doNotSyncBoundingInfo = true;
    return { batch, matrices, mesh };
  });
  return (frame) => {
    for (const { batch, matrices, mesh } of batches) {
      move(batch, frame, matrices, 16);
      mesh.thinInstanceBufferUpdated("matrix");
    }
  };
}

export const instanced: Mode = async (scene, field, shadows) => {
  const moveThings = await addInstances(scene, field, shadows);
  freeze(scene, field, shadows);
  return moveThings;
};

export const bundled: Mode = async (scene, field, shadows) => {
  const { SnapshotRenderingHelper } = await import("@babylonjs/core/Misc/snapshotRenderingHelper.js");
  const moveThings = await addInstances(scene, field, shadows);
  freeze(scene, field, shadows, () => {
    new SnapshotRenderingHelper(scene).enableSnapshotRendering();
  });
  return moveThings;
};

export const merged: Mode = async (scene, field, shadows) => {
  const material = await paletteMaterial(scene);
  add(shadows, geometryOf(scene, merge(field)), material);
  freeze(scene, field, shadows);
  return () => undefined;
};

export async function run(engine: AbstractEngine, mode: Mode, field: Field): Promise<void> {
  const scene = new Scene(engine);
  scene.useRightHandedSystem = true;
  scene.clearColor = new Color4(0, 0, 0, 1);
  scene.imageProcessingConfiguration.toneMappingEnabled = true;
  scene.imageProcessingConfiguration.toneMappingType = ImageProcessingConfiguration.TONEMAPPING_KHR_PBR_NEUTRAL;

  const sky = new HemisphericLight("", Vector3.Up(), scene);
  Object.assign(sky, { intensity: data.ambient, groundColor: Color3.White(), specular: Color3.Black() });
  const sun = new DirectionalLight("", new Vector3(...data.sunDirection), scene);
  sun.position = sun.direction.scale(-field.width);
  Object.assign(sun, { intensity: data.sunlight, shadowMinZ: 0, shadowMaxZ: 2 * field.width });
  const shadows = Object.assign(new ShadowGenerator(data.shadowSide, sun), { bias: 0.002 });
  shadows.usePercentageCloserFiltering = true;
  const camera = new TargetCamera("", Vector3.Zero(), scene);
  Object.assign(camera, { fov: data.fov, minZ: data.near, maxZ: field.far });

  const moveThings = await mode(scene, field, shadows);
  // Its shaders are modules that it loads late, and it would draw frames with nothing in them meanwhile.
  await scene.whenReadyAsync(true);
  const aim = new Vector3();
  let frame = 0;
  engine.runRenderLoop(() => {
    if (field.moving) moveThings(frame);
    const { eye, target } = data.shot(field, frame++);
    camera.position.set(...eye);
    camera.setTarget(aim.set(...target));
    scene.render();
  });
}
