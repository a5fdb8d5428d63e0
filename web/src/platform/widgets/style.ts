// It applies inside the panel's shadow root alone.

export const style = `
* { box-sizing: border-box; min-width: 0 }
[hidden], .form:empty { display: none !important }
:focus-visible { outline: 2px solid var(--accent); outline-offset: -1px }

details {
  --accent: #ffb86b; --well: #ffffff14; --dim: #b4b8c5;
  position: absolute; top: 8px; left: 8px; max-width: calc(100% - 16px); max-height: calc(100% - 16px);
  overflow: auto; scrollbar-width: thin; overscroll-behavior: contain; pointer-events: auto; user-select: none;
  font: 12px/16px system-ui, sans-serif; font-variant-numeric: tabular-nums; color: #eceef4; color-scheme: dark;
  background: #14161ceb; border: 1px solid #ffffff1a; border-radius: 10px; box-shadow: 0 4px 20px #0005;
}
details[open] { width: 304px; padding-bottom: 4px }
summary, .heading { display: flex; align-items: center; gap: 8px; font-weight: 600; cursor: pointer }
summary { padding: 8px 12px; border-radius: 9px }
summary::before, .heading::before {
  content: ""; width: 5px; height: 5px; border: solid var(--dim); border-width: 0 1.5px 1.5px 0; rotate: -45deg;
}
[open] > summary::before, [aria-expanded=true]::before { rotate: 45deg; translate: 0 -2px }

.form { display: flex; flex-wrap: wrap; align-items: center; gap: 6px; padding: 0 12px 6px }
.form > * { flex: 1 0 calc(100% / var(--among) - 6px) }
.row { display: flex; gap: 8px }
.name { flex: 0 0 max(32%, min(100px, 100% - 44px)); overflow: hidden; text-overflow: ellipsis; white-space: nowrap }
.name, p { color: var(--dim) }
.name { line-height: 24px }
p { margin: 0; white-space: pre-wrap; overflow-wrap: anywhere; user-select: text }
.row > div { flex: 1; display: grid; align-items: center; gap: 4px 6px }
.parts { grid-auto-flow: column; grid-auto-columns: 1fr }
.sliders { grid-template-columns: 1fr max(52px, var(--digits) * 1ch + 10px) }
.color { grid-template-columns: 1fr 72px }
.color [type=range] { grid-column: span 2; height: 14px }

button, input, select {
  width: 100%; height: 24px; margin: 0; padding: 0 6px; font: inherit; color: inherit;
  background: var(--well); border: 0; border-radius: 5px;
}
:is(button, input, select):hover { --well: #ffffff26 }
button { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; cursor: pointer }
button:not(.heading):active { color: #14161c; background: var(--accent) }
.heading {
  height: 32px; margin: 4px 0 -4px; padding: 0; overflow: visible;
  background: none; border-top: 1px solid #ffffff1a; border-radius: 0;
}
option { background: #14161c }

[type=number] { appearance: textfield; padding: 0 4px; text-align: center }
::-webkit-inner-spin-button { display: none }
.numbers :not(:focus) { cursor: ew-resize; touch-action: pan-y }

[type=range], [type=checkbox], [type=color] { appearance: none; padding: 0; cursor: pointer }
[type=range] {
  background: linear-gradient(90deg, var(--accent) calc(6px + var(--share) * (100% - 12px)), #ffffff2b 0)
    center / 100% 3px no-repeat;
}
::-webkit-slider-thumb { appearance: none; width: 12px; height: 12px; border-radius: 50%; background: #fff }
::-moz-range-thumb { width: 12px; height: 12px; border: 0; border-radius: 50%; background: #fff }

[type=checkbox] {
  width: 30px; height: 16px; border-radius: 8px; transition: background .1s;
  background: radial-gradient(#fff 5.5px, #fff0 6.5px) 0 / 16px no-repeat #ffffff38;
}
[type=checkbox]:checked { background-position-x: 14px; background-color: #f0973a }

::-webkit-color-swatch-wrapper { padding: 0 }
::-webkit-color-swatch { border: 1px solid #ffffff26; border-radius: 5px }
::-moz-color-swatch { border: 1px solid #ffffff26; border-radius: 5px }

progress { appearance: none; width: 100%; height: 6px; border: 0; border-radius: 3px; overflow: hidden }
progress, ::-webkit-progress-bar { background: var(--well) }
::-webkit-progress-value { background: var(--accent) }
::-moz-progress-bar { background: var(--accent) }

.plot { position: relative }
canvas { width: 100%; height: 44px; background: var(--well); border-radius: 5px }
.plot span { position: absolute; top: 2px; left: 6px; text-shadow: 0 0 3px #000 }
`;
