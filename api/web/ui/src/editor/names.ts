// Colours the names of called functions, and marks every use of the name at the cursor.
import { syntaxTree } from "@codemirror/language";
import type { Range } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView } from "@codemirror/view";

const called = Decoration.mark({ class: "function" });
const same = Decoration.mark({ class: "same-name" });

function decorate({ state, viewport }: EditorView): DecorationSet {
  const names: { from: number; to: number; text: string }[] = [];
  syntaxTree(state).iterate({
    from: viewport.from,
    to: viewport.to,
    enter({ name, from, to }) {
      if (name === "Identifier" || name === "QuotedIdentifier")
        names.push({ from, to, text: state.sliceDoc(from, to).replace(/^[`"]|[`"]$/g, "") });
    },
  });
  const { head } = state.selection.main;
  const current = names.find(({ from, to }) => from <= head && head <= to);
  const uses = names.filter(({ text }) => text === current?.text);
  const marks: Range<Decoration>[] = [
    ...names.filter(({ to }) => state.sliceDoc(to, to + 1) === "(").map(({ from, to }) => called.range(from, to)),
    ...(uses.length > 1 ? uses.map(({ from, to }) => same.range(from, to)) : []),
  ];
  return Decoration.set(marks, true);
}

export const nameMarks = EditorView.decorations.of(decorate);
