// Limn for the editor: what colours its tokens, and indents its lines.

import { HighlightStyle, StreamLanguage, syntaxHighlighting, type StringStream } from "@codemirror/language";
import { tags } from "@lezer/highlight";

interface State {
  /** Comments nest. */
  comments: number;
  brackets: number;
  /** For each string that is open, the count of brackets at which its text, and not a value in it, is being read. */
  strings: number[];
}

const keywords = new RegExp(
  "^(alias|as|await|break|case|const|const_assert|continue|continuing|default|diagnostic|discard|else|enable|enum|fn|" +
    "for|if|import|in|let|loop|override|requires|return|struct|switch|var|while)$",
);
const types =
  /^(\p{Lu}\w*|[fiu]32|f16|f64|bool|string|complex|pair|vec[234][fiuh]?|mat[234]x[234][fh]?|array|list|ptr)$/u;
const number = /^(0x[\da-f]+(\.[\da-f]*p[+-]?\d+)?|(\d+(\.(?!\.)\d*)?|\.\d+)(e[+-]?\d+)?)[fhiu]?/i;
const name = /^[\p{ID_Start}_]\p{ID_Continue}*/u;
/** These are ordinary names except where they begin a statement. */
const site =
  /^((shade|feedback|draw|profile|vertex|fragment|dispatch)(?=\s*\()|parallel\s+for\b|(out|program)(?=\s+\w))/;

function readComment(stream: StringStream, state: State): string {
  while (state.comments > 0 && !stream.eol()) {
    if (stream.match("*/")) state.comments--;
    else if (stream.match("/*")) state.comments++;
    else stream.next();
  }
  return "comment";
}

function readString(stream: StringStream, state: State): string {
  stream.match(/^(\\.?|[^"{\\])*/);
  if (stream.eat("{")) state.brackets++;
  else if (stream.eat('"')) state.strings.pop();
  return "string";
}

function readName(stream: StringStream): string | null {
  const word = stream.current();
  if (word === "true" || word === "false") return "bool";
  if (keywords.test(word)) return "keyword";
  if (types.test(word)) return "typeName";
  return stream.match(/^(<[\w<>, ]+>)?\(/, false) ? "variableName.function" : null;
}

function readSymbol(stream: StringStream, state: State): string {
  const symbol = stream.next() ?? "";
  if ("([{".includes(symbol)) state.brackets++;
  if (")]}".includes(symbol)) state.brackets = Math.max(state.brackets - 1, 0);
  return state.strings.at(-1) === state.brackets ? "string" : "operator";
}

function token(stream: StringStream, state: State): string | null {
  // A string ends with its line, so that one which is being typed does not colour all that follows.
  if (stream.sol()) state.brackets = state.strings.splice(0)[0] ?? state.brackets;
  if (state.comments > 0) return readComment(stream, state);
  if (state.strings.at(-1) === state.brackets) return readString(stream, state);
  if (stream.eatSpace()) return null;
  if (stream.match(/^\/\/.*/)) return "comment";
  if (stream.match("/*")) {
    state.comments++;
    return readComment(stream, state);
  }
  if (stream.eat('"')) {
    state.strings.push(state.brackets);
    return readString(stream, state);
  }

  const before = stream.string.slice(0, stream.pos).trimEnd();
  if (/(^|[;{}])$/.test(before) && stream.match(site)) return "controlKeyword";
  if (stream.match(/^@\w+/)) return "annotation";
  if (stream.match("..")) return "operator";
  if (stream.match(number)) return "number";
  if (/([(,:=?]|\bcase|\breturn)$/.test(before) && stream.match(/^\.\w+/)) return "atom";
  return stream.match(name) ? readName(stream) : readSymbol(stream, state);
}

const language = StreamLanguage.define<State>({
  name: "limn",
  startState: () => ({ comments: 0, brackets: 0, strings: [] }),
  token,
  indent: ({ brackets }, line, { unit }) => unit * Math.max(brackets - Number(/^[)\]}]/.test(line)), 0),
  languageData: {
    commentTokens: { line: "//", block: { open: "/*", close: "*/" } },
    closeBrackets: { brackets: ["(", "[", "{", '"'] },
    indentOnInput: /^\s*[)\]}]$/,
  },
});

const classes = HighlightStyle.define([
  { tag: tags.keyword, class: "keyword" },
  { tag: tags.controlKeyword, class: "site" },
  { tag: tags.typeName, class: "type" },
  { tag: tags.function(tags.variableName), class: "call" },
  { tag: [tags.number, tags.bool, tags.atom], class: "literal" },
  { tag: tags.string, class: "string" },
  { tag: tags.annotation, class: "attribute" },
  { tag: tags.comment, class: "comment" },
  { tag: tags.operator, class: "operator" },
]);

export const limn = [language, syntaxHighlighting(classes)];
