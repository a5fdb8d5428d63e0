// What the core reads of a site in docs/blueprints.schema.json.

export const blendNames = ["replace", "alpha", "premultiplied", "add", "multiply"] as const;
export type Blend = (typeof blendNames)[number];
export type Depth = "none" | "standard" | "reversed";
export type Extent = [x: number, y: number, z: number];

/** Where things are among a site's arguments. A kernel starts with the three words of its domain. */
export const enum Argument {
  geometry = 0,
  /** How many instances there are, or else the buffer with the counts that the GPU gives. */
  counts = 1,
  firstTarget = 2,
}

export interface Writes {
  flips: boolean;
  own_only: boolean;
  fills: boolean;
  pushes: boolean;
  read_after: number[];
}

export interface Binding {
  name: string;
  binding: number;
  kind: "texture" | "sampler" | "storage-texture" | "storage-buffer";
  access: "read" | "write" | "read-write" | "atomic";
  stages: ("vertex" | "fragment" | "compute")[];
  argument: number;
  texture?: number;
  dimension?: GPUTextureViewDimension;
  writes?: Writes;
  one_level?: true;
  /** Only WGSL's own variables have this. */
  least_bytes?: number;
  format?: string;
}

export interface DrawState {
  uses_mesh: boolean;
  attributes: { location: number; format: GPUVertexFormat }[];
  targets: number;
  writes_depth: boolean;
  discards: boolean;
  topology: GPUPrimitiveTopology;
  cull: GPUCullMode;
  depth: Depth;
  samples: number;
  gpu_counts?: true;
  compare?: GPUCompareFunction;
  blend?: Blend;
}

export interface ComputeState {
  domain: "range" | "unsigned-range" | "texture" | "groups";
  workgroups: { shape: Extent; least_items: number; least_texel_bytes: number }[];
  items_per_invocation: number;
  workgroup_bytes: number;
  gpu_counts: boolean;
  blend?: Blend;
}

export interface Message {
  kind: "print" | "assertion" | "endless-loop";
  file: string;
  line: number;
  column: number;
  pieces: { kind: "text" | "value" | "string"; text: string; words: number }[];
}

export interface Blueprint {
  kind: "shade" | "feedback" | "draw" | "compute";
  label: string;
  site: {
    uniforms: { size: number; plan: { from: number; to: number; words: number }[] };
    bindings: Binding[];
    draw?: DrawState;
    compute?: ComputeState;
    reporting?: { messages: Message[] };
  };
  wgsl: string;
  as_compute?: Blueprint;
}
