// What widgets are built of.

/** Strings among the children become text, never markup. */
export function make<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]>,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** An element that stands for a control, or for a part of one. */
export interface View {
  element: HTMLElement;
  /** Brings it up to date with the control. */
  update(): void;
}

/** Puts a control's label before its parts. They name themselves to a screen reader, so that it is not read twice. */
export function labelled(control: { label: string }, className: string, ...parts: View[]): View {
  const name = make("span", { className: "name", ariaHidden: "true" });
  const body = make("div", { className }, ...parts.map(({ element }) => element));
  return {
    element: make("div", { className: "row" }, name, body),
    update() {
      name.textContent = name.title = control.label;
      for (const part of parts) part.update();
    },
  };
}

/** It takes a NaN to `low`. */
export function clamp(value: number, low = 0, high = 1): number {
  return value > low ? Math.min(value, high) : low;
}

/** So many digits, but a count is not cut short. */
export function format(value: number, digits: number): string {
  const large = Math.abs(value) >= 10 ** digits && Math.abs(value) < 2 ** 32;
  return String(large ? Math.round(value) : Number(value.toPrecision(digits)));
}
