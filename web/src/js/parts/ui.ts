// The calls to `ui`. A widget is known again by its kind and its label, as in `src/sketch/panel.cpp`.

import { ControlKind, type Control } from "../../platform/core.ts";
import { Described } from "../described.ts";
import type { List } from "../lanes.ts";
import type { Primitives } from "../module.ts";
import type { Run } from "../run.ts";
import type { Text } from "../strings.ts";

type Bits = [number, number, number, number];

/** Those past this many are not shown. */
const mostControls = 1000;
const historyLength = 240;

function newControl(kind: ControlKind): Control {
  return {
    kind,
    label: "",
    value: [0],
    integer: false,
    logarithmic: false,
    range: [0, 0],
    text: "",
    series: [],
    edited: false,
  };
}

function withoutNumbers(label: string): string {
  return label.replace(/[\d.-]/g, "");
}

export default function ui(run: Run): Primitives {
  const { results, words, floats } = run.transit;
  const integers = new Int32Array(words.buffer);
  const form = new Described<Control[]>(() => []);
  const matched = new Set<Control>();
  run.listeners.push({
    endTick(end) {
      form.endTick(end);
      matched.clear();
      run.controls = form.shown;
    },
  });

  /** A label may hold a number that changes, as in "Undo (3)", while its widget keeps its place. */
  function match(kind: ControlKind, label: string): Control | undefined {
    const isFree = (control: Control) => control.kind === kind && !matched.has(control);
    const same = form.shown.find((control) => control.label === label && isFree(control));
    const inPlace = form.shown[form.next.length];
    return (
      same ??
      (inPlace && isFree(inPlace) && withoutNumbers(inPlace.label) === withoutNumbers(label) ? inPlace : undefined)
    );
  }

  /** It is still `edited` if the user has changed it. */
  function describe(kind: ControlKind, label: string, low: number, high: number): Control {
    const fits = form.next.length < mostControls;
    const control = (fits ? match(kind, label) : undefined) ?? newControl(kind);
    if (fits) form.next.push(control);
    matched.add(control);
    control.label = label;
    control.range[0] = low;
    control.range[1] = high;
    return control;
  }

  return {
    ui_control(
      kind: ControlKind,
      label: string,
      options: List<Text> | null,
      ...[x, y, z, w, count, integer, logarithmic, low, high]: [...Bits, number, boolean, boolean, number, number]
    ) {
      const control = describe(kind, label, low, high);
      const numbers = integer || kind === ControlKind.button || kind === ControlKind.toggle ? integers : floats;
      words.set([x, y, z, w]);
      if (control.edited && control.integer === integer) numbers.set(control.value);
      control.value = [...numbers.subarray(0, count)];
      Object.assign(control, { integer, logarithmic, edited: false });
      const lines = options?.slice(0, options.count).map((option) => String(option).replaceAll("\n", " ") + "\n");
      control.text = lines?.join("") ?? "";
      const series = control.series as number[];
      if (kind === ControlKind.history && series.push(floats[0] as number) > historyLength) series.shift();
      results.set(words.subarray(0, 4));
    },
    ui_text(label: string, text: string) {
      const control = describe(ControlKind.text, label, 0, 0);
      if (!control.edited) control.text = text;
      control.edited = false;
      return control.text;
    },
    ui_plot(label: string, values: List<number> | null, low: number, high: number) {
      if (values) describe(ControlKind.plot, label, low, high).series = values.slice(0, values.count);
    },
  };
}
