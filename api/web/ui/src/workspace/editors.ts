// Each tab has an editor of its own, with its cursor and its undo history.
import { EditorView } from "@codemirror/view";
import { setup } from "../editor/setup";
import { edit, type Tab } from "./tabs";

const editors = new WeakMap<Tab, EditorView>();

function create(tab: Tab): EditorView {
  const { sql } = tab.query.peek();
  const writeBack = EditorView.updateListener.of(({ docChanged, state }) => {
    if (docChanged) edit(tab, { sql: state.doc.toString() });
  });
  const editor = new EditorView({ doc: sql, extensions: [setup, writeBack] });
  tab.query.subscribe(({ sql }) => {
    const { doc } = editor.state;
    if (sql !== doc.toString()) editor.dispatch({ changes: { from: 0, to: doc.length, insert: sql } });
  });
  editors.set(tab, editor);
  return editor;
}

export const editorOf = (tab: Tab): EditorView => editors.get(tab) ?? create(tab);

export function insertAtCursor(tab: Tab, text: string): void {
  const editor = editorOf(tab);
  editor.dispatch(editor.state.replaceSelection(text));
  editor.focus();
}
