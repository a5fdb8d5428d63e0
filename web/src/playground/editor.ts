// The text of the sketch, with its problems marked.

import { closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { bracketMatching, indentOnInput } from "@codemirror/language";
import { setDiagnostics } from "@codemirror/lint";
import { highlightSelectionMatches, searchKeymap } from "@codemirror/search";
import { EditorState, type Text } from "@codemirror/state";
import * as view from "@codemirror/view";
import type { Diagnostic } from "../platform/core.ts";
import { limn } from "./language.ts";
import { entry } from "./runner.ts";

export interface Editor {
  text: () => string;
  /** It is no edit, and undoing does not go back past it. */
  open: (text: string) => void;
  mark: (problems: readonly Diagnostic[]) => void;
  goTo: (problem: Diagnostic) => void;
}

/** The text may have changed since it was compiled, so the place is kept inside it. */
function rangeOf(text: Text, { place }: Diagnostic): { from: number; to: number } | undefined {
  if (place?.file !== entry || place.line === 0) return undefined;
  const line = text.line(Math.min(place.line, text.lines));
  const codePoints = Array.from(line.text);
  const offsetOf = (column: number) => line.from + codePoints.slice(0, Math.max(column - 1, 0)).join("").length;
  return { from: offsetOf(place.column), to: offsetOf(place.column + Math.max(place.length, 1)) };
}

export function createEditor(parent: HTMLElement, onEdit: () => void): Editor {
  const extensions = [
    limn,
    view.lineNumbers(),
    view.drawSelection(),
    view.highlightActiveLine(),
    view.highlightActiveLineGutter(),
    view.highlightSpecialChars(),
    history(),
    indentOnInput(),
    bracketMatching(),
    closeBrackets(),
    highlightSelectionMatches(),
    EditorState.allowMultipleSelections.of(true),
    view.keymap.of([...closeBracketsKeymap, ...defaultKeymap, ...historyKeymap, ...searchKeymap, indentWithTab]),
    // All is saved already, and the habit would otherwise bring up the browser's dialog.
    view.keymap.of([{ key: "Mod-s", run: () => true }]),
    view.EditorView.lineWrapping,
    view.EditorView.darkTheme.of(true),
    view.EditorView.contentAttributes.of({ "aria-label": "Source" }),
    view.EditorView.updateListener.of(({ docChanged }) => {
      if (docChanged) onEdit();
    }),
  ];
  const editor = new view.EditorView({ parent });

  return {
    text: () => editor.state.doc.toString(),
    open(doc) {
      editor.setState(EditorState.create({ doc, extensions }));
      editor.dispatch({ scrollIntoView: true });
    },
    mark(problems) {
      const marks = problems.flatMap((problem) => {
        const range = rangeOf(editor.state.doc, problem);
        return range ? { ...range, severity: problem.severity, message: problem.message } : [];
      });
      editor.dispatch(setDiagnostics(editor.state, marks));
    },
    goTo(problem) {
      const range = rangeOf(editor.state.doc, problem);
      if (!range) return;
      editor.dispatch({ selection: { anchor: range.from, head: range.to }, scrollIntoView: true });
      editor.focus();
    },
  };
}
