// The functions that compiled code calls to mean what the language does.

export { checkTime } from "./clock.ts";
export * from "./lanes.ts";
export * from "./numbers.ts";
export * from "./strings.ts";
