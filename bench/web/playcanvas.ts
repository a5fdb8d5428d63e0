// The field in PlayCanvas, with only the systems that it needs.

import * as pc from "playcanvas";
import { batchesOf, merge, move, palettes, uvOf } from "./batches.js";
import * as data from "./field.js";
import { at, type Field, type Shape } from "./field.js";

/** Adds the things, and gives what moves them. */
type Mode = (app: pc.AppBase, field: Field, sun: pc.LightComponent) => (frame: number) => void;

export function webgl2(canvas: HTMLCanvasElement): pc.GraphicsDevice {
  return new pc.WebglGraphicsDevice(canvas, { antialias: false });
}

export function webgpu(canvas: HTMLCanvasElement): Promise<pc.GraphicsDevice> {
  return pc.createGraphicsDevice(canvas, { deviceTypes: ["webgpu"], antialias: false });
}

function meshOf({ graphicsDevice }: pc.AppBase, { positions, normals, indices }: Shape, uvs?: Float32Array): pc.Mesh {
  const mesh = new pc.Mesh(graphicsDevice);
  mesh.setPositions(positions);
  mesh.setNormals(normals);
  if (uvs) mesh.setUvs(0, uvs);
  mesh.setIndices(indices);
  mesh.update();
  return mesh;
}

function add(app: pc.AppBase, instance: pc.MeshInstance): pc.Entity {
  const entity = new pc.Entity();
  entity.addComponent("render", { meshInstances: [instance] });
  app.root.addChild(entity);
  return entity;
}

function materialOf(settings: Partial<pc.StandardMaterial>): pc.StandardMaterial {
  const material = Object.assign(new pc.StandardMaterial(), { useMetalness: true, glossInvert: true }, settings);
  material.update();
  return material;
}

export const plain: Mode = (app, { things }) => {
  const meshes = data.shapes.map((shape) => meshOf(app, shape));
  const materials = data.paints.map(({ color, metallic, roughness }) =>
    materialOf({ diffuse: new pc.Color(color).gamma(), metalness: metallic, gloss: roughness }),
  );
  const entities = things.map(({ shape, paint, x, z }) => {
    const entity = add(app, new pc.MeshInstance(at(meshes, shape), at(materials, paint)));
    entity.setLocalPosition(x, 0, z);
    return entity;
  });
  return (frame) => {
    for (const thing of things)
      at(entities, thing.index).setLocalPosition(thing.x, data.heightOf(thing, frame), thing.z);
  };
};

function paletteMaterial({ graphicsDevice }: pc.AppBase): pc.StandardMaterial {
  const textureOf = (texels: Uint8Array) =>
    new pc.Texture(graphicsDevice, { width: data.paints.length, height: 1, mipmaps: false, levels: [texels] });
  const { colors, finishes } = palettes();
  const finish = textureOf(finishes);
  return materialOf({
    diffuseMap: textureOf(colors),
    glossMap: finish,
    glossMapChannel: "g",
    gloss: 1,
    metalnessMap: finish,
    metalnessMapChannel: "b",
    metalness: 1,
  });
}

function freeze(app: pc.AppBase, instance: pc.MeshInstance, { moving }: Field, sun: pc.LightComponent): void {
  instance.cull = false;
  app.scene.clusteredLightingEnabled = false;
  if (!moving) sun.shadowUpdateMode = pc.SHADOWUPDATE_THISFRAME;
}

/** An instance is its position, and the u of its paint. */
function readInstances(material: pc.StandardMaterial): void {
  material.setAttribute("aThing", pc.SEMANTIC_ATTR12);
  material.shaderChunksVersion = "2.8";
  material.getShaderChunks(pc.SHADERLANGUAGE_GLSL).set(
    "transformInstancingVS",
    `attribute vec4 aThing;
     mat4 getModelMatrix() { mat4 model = mat4(1); model[3].xyz = aThing.xyz; return model; }`,
  );
  material.getShaderChunks(pc.SHADERLANGUAGE_WGSL).set(
    "transformInstancingVS",
    `attribute aThing: vec4f;
     fn getModelMatrix() -> mat4x4f {
       return mat4x4f(vec4f(1, 0, 0, 0), vec4f(0, 1, 0, 0), vec4f(0, 0, 1, 0), vec4f(aThing.xyz, 1));
     }`,
  );
  material.getShaderChunks(pc.SHADERLANGUAGE_GLSL).set("uv0VS", "vec2 getUv0() { return vec2(aThing.w, 0.5); }");
  material
    .getShaderChunks(pc.SHADERLANGUAGE_WGSL)
    .set("uv0VS", "fn getUv0() -> vec2f { return vec2f(aThing.w, 0.5); }");
  material.update();
}

export const instanced: Mode = (app, field, sun) => {
  const device = app.graphicsDevice;
  const material = paletteMaterial(app);
  readInstances(material);
  const format = new pc.VertexFormat(device, [{ semantic: pc.SEMANTIC_ATTR12, components: 4, type: pc.TYPE_FLOAT32 }]);
  const bounds = new pc.BoundingBox(pc.Vec3.ZERO, new pc.Vec3(field.width / 2, 2, field.width / 2));
  const batches = batchesOf(field).map((batch) => {
    const { shape, things } = batch;
    const numbers = new Float32Array(things.flatMap((thing) => [thing.x, 0, thing.z, uvOf(thing)[0]]));
    const buffer = new pc.VertexBuffer(device, format, things.length, {
      usage: pc.BUFFER_DYNAMIC,
      data: numbers.buffer,
    });
    // A material leaves out its maps for a mesh with no uvs of its own.
    const mesh = meshOf(app, shape, new Float32Array((shape.positions.length / 3) * 2));
    const instance = new pc.MeshInstance(mesh, material);
    instance.setInstancing(buffer);
    (add(app, instance).render as pc.RenderComponent).customAabb = bounds;
    freeze(app, instance, field, sun);
    return { batch, numbers, buffer };
  });
  return (frame) => {
    for (const { batch, numbers, buffer } of batches) {
      move(batch, frame, numbers, 4);
      buffer.unlock();
    }
  };
};

export const merged: Mode = (app, field, sun) => {
  const whole = merge(field);
  const instance = new pc.MeshInstance(meshOf(app, whole, whole.uvs), paletteMaterial(app));
  add(app, instance);
  freeze(app, instance, field, sun);
  return () => undefined;
};

export function run(graphicsDevice: pc.GraphicsDevice, mode: Mode, field: Field): void {
  const app = new pc.AppBase(graphicsDevice.canvas);
  const componentSystems = [pc.RenderComponentSystem, pc.CameraComponentSystem, pc.LightComponentSystem];
  app.init(Object.assign(new pc.AppOptions(), { graphicsDevice, componentSystems }));
  app.scene.ambientLight = new pc.Color(data.ambient, data.ambient, data.ambient).gamma();

  const sun = new pc.Entity();
  sun.addComponent("light", {
    intensity: (data.sunlight / Math.PI) ** (1 / 2.2),
    castShadows: true,
    shadowResolution: data.shadowSide,
    shadowDistance: 2.2 * field.width,
    shadowBias: 0.2,
    normalOffsetBias: 0.05,
  });
  // A light shines down its y axis.
  sun.lookAt(...data.sunDirection);
  sun.rotateLocal(90, 0, 0);
  const camera = new pc.Entity();
  camera.addComponent("camera", {
    fov: data.fov * pc.math.RAD_TO_DEG,
    nearClip: data.near,
    farClip: field.far,
    clearColor: pc.Color.BLACK,
    toneMapping: pc.TONEMAP_NEUTRAL,
  });
  app.root.addChild(sun);
  app.root.addChild(camera);

  const moveThings = mode(app, field, sun.light as pc.LightComponent);
  let frame = 0;
  app.on("update", () => {
    if (field.moving) moveThings(frame);
    const { eye, target } = data.shot(field, frame++);
    camera.setPosition(...eye);
    camera.lookAt(...target);
  });
  app.start();
}
