// The variables marked `@slider`, `@toggle` or `@color`, as the page and the widgets see them.

import { ControlKind, type Control, type Value } from "../platform/core.ts";
import { roughly } from "./fault.ts";
import type { Widget } from "./module.ts";
import { f32 } from "./numbers.ts";

/** By the rules of `--set`. */
function lanesOf({ name, kind, integer, range, lanes }: Widget, value: Value): number[] {
  const [low, high] = [Math.min(...range), Math.max(...range)];
  let wanted = "true or false";
  if (kind === "toggle") {
    if (typeof value === "boolean") return [+value];
  } else if (kind === "slider") {
    const fits = typeof value === "number" && f32(value) >= low && f32(value) <= high;
    if (fits && (!integer || Number.isInteger(value))) return [value];
    wanted = `a ${integer ? "whole " : ""}number from ${roughly(low)} to ${roughly(high)}`;
  } else {
    const channels = Array.isArray(value) ? (value as number[]) : [];
    const fits = channels.length >= 3 && channels.length <= lanes.length && channels.every(Number.isFinite);
    if (fits) return [...channels, 1].slice(0, lanes.length);
    wanted = lanes.length === 3 ? "three numbers" : "three or four numbers";
  }
  throw new TypeError(`cannot set '${name}' to ${JSON.stringify(value)}: it takes ${wanted}`);
}

export class Variables {
  readonly controls: Control[];

  #widgets: Widget[];
  /** What each is to have in place of its initialiser's value. */
  readonly #settings = new Map<string, ArrayLike<number>>();

  constructor(widgets: Widget[]) {
    this.#widgets = widgets;
    this.controls = widgets.map(({ name, kind, integer, range, lanes }) => ({
      kind: kind === "slider" ? ControlKind.slider : kind === "toggle" ? ControlKind.toggle : ControlKind.color,
      label: name.replace(/.*:/, ""),
      value: [...lanes],
      integer,
      logarithmic: false,
      range,
      text: "",
      series: [],
      edited: false,
    }));
  }

  get(name: string): Value {
    const { kind, lanes } = this.#find(name);
    return kind === "color" ? [...lanes] : kind === "toggle" ? lanes[0] !== 0 : (lanes[0] as number);
  }

  set(name: string, value: Value): void {
    const widget = this.#find(name);
    widget.lanes.set(lanesOf(widget, value));
    this.#settings.set(widget.name, widget.lanes.slice());
  }

  /** Follows the variable's initialiser. */
  settle({ name, lanes }: Widget): void {
    lanes.set(this.#settings.get(name) ?? []);
  }

  /** For a program that starts again. Its variables get the values that the old ones have. */
  moveTo(widgets: Widget[], wasBuilt: boolean): void {
    if (wasBuilt) for (const { name, lanes } of this.#widgets) this.#settings.set(name, lanes);
    this.#widgets = widgets;
    for (const widget of widgets) this.settle(widget);
  }

  /** Assigns the variables that the user has edited, and takes the values of the others. */
  exchange(): void {
    let index = 0;
    for (const { lanes } of this.#widgets) {
      const control = this.controls[index++] as Control;
      if (control.edited) lanes.set(control.value);
      control.edited = false;
      for (let i = 0; i < lanes.length; i++) control.value[i] = lanes[i] as number;
    }
  }

  /** A variable of another module also goes by the end of its name, unless that could mean two. */
  #find(name: string): Widget {
    const widgets = this.#widgets;
    const ending = widgets.filter((each) => each.name.endsWith(`::${name}`));
    const found = widgets.find((each) => each.name === name) ?? (ending.length === 1 ? ending[0] : undefined);
    if (found) return found;
    const names = widgets.map((each) => each.name).join(", ") || "none";
    throw new TypeError(
      `'${name}' does not name one variable marked @slider, @toggle or @color; this program has ${names}`,
    );
  }
}
