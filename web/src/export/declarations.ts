// Makes the part of `sketch.d.ts` that all exports share, from the platform's own types. The export adds `Values`.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import ts from "typescript";

type Declaration = ts.InterfaceDeclaration | ts.TypeAliasDeclaration;

/** The platform's types that hold for any program, and what they are called beside those for one. */
const general = new Map([
  ["MountOptions", "AnyMountOptions"],
  ["Sketch", "AnySketch"],
]);

const particular = `// Written by \`limn export\`.

/** Runs the program on a canvas, which keeps the size that the page gives it. */
export function mount(canvas: HTMLCanvasElement, options?: MountOptions): Promise<Sketch>;

export interface MountOptions extends Omit<AnyMountOptions, "values"> {
  /** What widget variables start with. */
  values?: Partial<Values>;
}

export interface Sketch extends Omit<AnySketch, "get" | "set"> {
  get<Name extends keyof Values>(name: Name): Values[Name];
  set<Name extends keyof Values>(name: Name, value: Values[Name]): void;
}
`;

function declarationsOf(file: string): Declaration[] {
  const text = readFileSync(join(import.meta.dirname, "../platform", file), "utf8");
  const { statements } = ts.createSourceFile(file, text, ts.ScriptTarget.Latest, true);
  return statements.filter((each) => ts.isInterfaceDeclaration(each) || ts.isTypeAliasDeclaration(each));
}

export function sharedDeclarations(): string {
  const known = new Map(["core.ts", "program.ts"].flatMap(declarationsOf).map((each) => [each.name.text, each]));
  const wanted = new Set(general.keys());

  /** What `Offer["core"]` stands for, since all of `Offer` is no business of a page's. */
  function memberType({ objectType, indexType }: ts.IndexedAccessTypeNode): ts.TypeNode | undefined {
    const owner = known.get(objectType.getText());
    const members = owner && ts.isInterfaceDeclaration(owner) ? owner.members.filter(ts.isPropertySignature) : [];
    return members.find(({ name }) => `"${name.getText()}"` === indexType.getText())?.type;
  }

  /** A node's own text with the comments in it, noting the types that it refers to. */
  function write(node: ts.Node): string {
    const member = ts.isIndexedAccessTypeNode(node) && memberType(node);
    if (member) return write(member);
    if (ts.isIdentifier(node) && known.has(node.text)) {
      wanted.add(node.text);
      return general.get(node.text) ?? node.text;
    }
    const source = node.getSourceFile().text;
    let text = "";
    let written = node.getStart();
    node.forEachChild((child) => {
      text += source.slice(written, child.getStart()) + write(child);
      written = child.end;
    });
    return text + source.slice(written, node.end);
  }

  const parts = [particular];
  for (const name of wanted) {
    const declaration = known.get(name);
    if (!declaration) throw new Error(`the platform declares no ${name}`);
    const comment = declaration.getFullText().slice(0, declaration.getLeadingTriviaWidth()).trimStart();
    parts.push(`${comment}${write(declaration)}\n`);
  }
  return parts.join("\n");
}
