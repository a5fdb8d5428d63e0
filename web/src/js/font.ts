// Reads the file that `src/app/export/glyphs.cpp` writes, and sets text as `src/sketch/font.cpp` does.
// Lengths are in ems, and y goes down from the baseline.

export interface Glyph {
  advance: number;
  /** The least x and y, then the greatest. */
  bounds: number[];
  /** Each is a start, an end and a control point. */
  curves: number[][];
  /** How far it moves each glyph that may follow, by that one's `index`. */
  kerns: Map<number, number>;
  index: number;
}

export interface Font {
  ascent: number;
  lineHeight: number;
  glyphs: Map<string, Glyph>;
}

export interface Layout {
  /** Those that have an outline. */
  placed: { glyph: Glyph; line: number; x: number }[];
  lineWidths: number[];
}

const unitsPerEm = 8192;
const missing = "\uffff";
const tabWidth = 2;

export function readFont(bytes: Uint8Array): Font {
  let at = 0;
  function number(): number {
    let zigzag = 0;
    for (let shift = 0, byte = 128; byte >= 128; shift += 7) zigzag |= ((byte = bytes[at++] ?? 0) & 127) << shift;
    return (zigzag >> 1) ^ -(zigzag & 1);
  }
  const ems = () => number() / unitsPerEm;
  const several = <Item>(read: (index: number) => Item) => Array.from({ length: number() }, (_, index) => read(index));

  function readGlyph(index: number): [string, Glyph] {
    const length = number();
    const character = new TextDecoder(undefined, { ignoreBOM: true }).decode(bytes.subarray(at, (at += length)));
    const advance = ems();
    const bounds = [ems(), ems(), ems(), ems()];
    const pen = [0, 0];
    const curves = several(() => {
      const curve: number[] = [];
      for (let axis = 0; axis < 2; axis++) {
        const start = (pen[axis] as number) + ems();
        const end = start + ems();
        curve[axis] = start;
        curve[2 + axis] = pen[axis] = end;
        curve[4 + axis] = (start + end + ems()) / 2;
      }
      return curve;
    });
    let next = 0;
    const kerns = new Map(several(() => [(next += number()), ems()] as const));
    return [character, { advance, bounds, curves, kerns, index }];
  }

  return { ascent: ems(), lineHeight: ems(), glyphs: new Map(several(readGlyph)) };
}

/** Lines break at a line feed, and so as to fit in `wrap` if that is above zero. */
export function layOut({ glyphs }: Font, text: string, wrap: number): Layout {
  const placed: Layout["placed"] = [];
  const lineWidths: number[] = [];
  let pen = 0;
  /** Where this line's last whole word ends. */
  let fitted = 0;
  let word = { x: 0, first: 0 };
  let wordEnd = 0;

  function addSpace(advance: number): void {
    if (pen === wordEnd) fitted = pen;
    word = { x: (pen += advance), first: placed.length };
  }

  /** Spaces at its end count only while they fit. */
  function endLine(): void {
    lineWidths.push(wrap > 0 && pen > wrap ? wordEnd : pen);
    pen = fitted = wordEnd = 0;
  }

  function carryWord(): void {
    const line = lineWidths.push(fitted);
    for (const each of placed.slice(word.first)) Object.assign(each, { line, x: each.x - word.x });
    wordEnd = pen -= word.x;
    fitted = 0;
  }

  function add(glyph: Glyph, kerning: number): void {
    const overflows = () => wrap > 0 && glyph.advance > 0 && pen + kerning + glyph.advance > wrap;
    if (overflows() && fitted > 0) carryWord();
    if (overflows() && pen > 0) endLine(); // The word is longer than a line.
    if (pen > 0) pen += kerning;
    if (glyph.curves.length > 0) placed.push({ glyph, line: lineWidths.length, x: pen });
    wordEnd = pen += glyph.advance;
  }

  let previous: Glyph | undefined;
  for (const character of text) {
    const glyph = character < " " ? undefined : (glyphs.get(character) ?? glyphs.get(missing));
    if (character === "\n") endLine();
    else if (character === "\t") addSpace(tabWidth - (pen % tabWidth));
    else if (character === " ") addSpace(glyph?.advance ?? 0);
    else if (glyph) add(glyph, previous?.kerns.get(glyph.index) ?? 0);
    previous = glyph;
  }
  endLine();
  return { placed, lineWidths };
}
