// The functions that compiled code imports to mean what the language does.

export * from "./lanes.ts";
export * from "./numbers.ts";
export * from "./packing.ts";
export * from "./strings.ts";
