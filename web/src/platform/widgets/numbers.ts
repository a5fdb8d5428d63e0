// Sliders, and fields to type a number in or to drag.

import type { Control, Point } from "../core.ts";
import { clamp, format, labelled, make, type View } from "./elements.ts";

/** One of a control's numbers. */
export interface Component {
  name(): string;
  get(): number;
  set(value: number): void;
}

type Scale = Pick<Control, "range" | "integer" | "logarithmic">;

const largestInteger = 2 ** 31 - 1;
const notches = 500;
/** How many pixels the pointer must go before a click becomes a drag. */
const slack = 3;

function componentsOf(control: Control, edited: () => void, bounds: () => Point): Component[] {
  return control.value.map((_, index) => ({
    name: () => (control.value.length > 1 ? `${control.label} ${"xyzw".charAt(index)}` : control.label),
    get: () => control.value[index] ?? 0,
    set(value) {
      const bounded = clamp(value, Math.min(...bounds()), Math.max(...bounds()));
      control.value[index] = control.integer ? Math.round(clamp(bounded, ~largestInteger, largestInteger)) : bounded;
      edited();
    },
  }));
}

/** To the decimal place of `step`, which leaves values that are fit to be typed into the source. */
function roundFor(step: number, value: number): number {
  return Number(value.toFixed(clamp(Math.ceil(-Math.log10(Math.abs(step)) - 0.001), 0, 100)));
}

/** What maps values to an even axis, and back. Logarithmically it turns linear near zero, so the ends may be any. */
function axisOf({ range: [low, high], logarithmic }: Scale): [(value: number) => number, (place: number) => number] {
  if (!logarithmic) return [Number, Number];
  const knee = low * high > 0 ? Math.min(Math.abs(low), Math.abs(high)) * 1e-6 : Math.abs(high - low) * 1e-3;
  return [(value) => Math.asinh(value / knee), (place) => Math.sinh(place) * knee];
}

export function track(scale: Scale, component: Component): View {
  const input = make("input", { type: "range" });

  function valueAt(notch: number): number {
    const [low, high] = scale.range;
    if (notch === 0 || notch === Number(input.max)) return notch === 0 ? low : high;
    const [toPlace, toValue] = axisOf(scale);
    const at = (notch: number) => toValue(toPlace(low) + ((toPlace(high) - toPlace(low)) * notch) / Number(input.max));
    const value = roundFor(at(notch + 1) - at(notch), at(notch));
    return scale.integer ? Math.round(value) : value;
  }
  input.oninput = () => {
    component.set(valueAt(input.valueAsNumber));
  };

  return {
    element: input,
    update() {
      const [low, high] = scale.range;
      const count = scale.integer && !scale.logarithmic ? clamp(Math.abs(high - low), 1, notches) : notches;
      input.max = String(count);
      const value = component.get();
      // Several notches may give one value, and the arrow keys must get through them.
      if (Math.fround(valueAt(input.valueAsNumber)) !== Math.fround(value)) {
        const [toPlace] = axisOf(scale);
        input.valueAsNumber = count * clamp((toPlace(value) - toPlace(low)) / (toPlace(high) - toPlace(low)));
      }
      input.style.setProperty("--share", String(input.valueAsNumber / count));
      input.ariaLabel = component.name();
      input.ariaValueText = format(value, 4);
    },
  };
}

function field(component: Component, digits: number, step: () => number): View {
  const input = make("input", { type: "number", step: "any" });
  let typing = false;
  function update(): void {
    input.ariaLabel = component.name();
    if (!typing) input.value = format(component.get(), digits);
  }

  input.oninput = () => (typing = true);
  input.onchange = input.onblur = () => {
    const typed = typing && Number.isFinite(input.valueAsNumber);
    typing = false;
    if (typed) component.set(input.valueAsNumber);
    else update();
  };
  input.onkeydown = (event) => {
    const sign = Number(event.key === "ArrowUp") - Number(event.key === "ArrowDown");
    if (sign === 0) return;
    event.preventDefault();
    typing = false;
    component.set(roundFor(step(), component.get() + sign * step()));
  };
  return { element: input, update };
}

/** A field that has the focus is being typed in, and a drag then selects its text. */
function allowDragging(input: HTMLElement, component: Component, step: () => number): void {
  let drag: { x: number; value: number; moved: boolean } | undefined;
  input.onpointerdown = (event) => {
    if (input.matches(":focus")) return;
    event.preventDefault();
    input.setPointerCapture(event.pointerId);
    drag = { x: event.clientX, value: component.get(), moved: false };
  };
  input.onpointermove = ({ clientX }) => {
    if (!drag || !(drag.moved ||= Math.abs(clientX - drag.x) > slack)) return;
    component.set(roundFor(step(), drag.value + (clientX - drag.x) * step()));
  };
  input.onpointerup = () => {
    if (drag?.moved === false) (input as HTMLInputElement).select();
  };
  input.onlostpointercapture = () => (drag = undefined);
}

export function sliderView(control: Control, edited: () => void): View {
  const step = () => (control.integer ? 1 : Math.abs(control.range[1] - control.range[0]) / notches);
  const components = componentsOf(control, edited, () => control.range);
  const parts = components.flatMap((each) => [track(control, each), field(each, 4, step)]);
  const row = labelled(control, "sliders", ...parts);
  return {
    element: row.element,
    update() {
      // The ends settle how wide the field is, so that the track does not change under a drag.
      row.element.style.setProperty("--digits", String(Math.max(...control.range.map((end) => format(end, 4).length))));
      row.update();
    },
  };
}

export function numberView(control: Control, edited: () => void): View {
  const fields = componentsOf(control, edited, () => [-Infinity, Infinity]).map((component) => {
    const view = field(component, 6, () => (control.integer ? Math.ceil(control.range[0]) : control.range[0]));
    allowDragging(view.element, component, () => control.range[0]);
    return view;
  });
  return labelled(control, "parts numbers", ...fields);
}
