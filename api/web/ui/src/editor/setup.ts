import {
  acceptCompletion,
  autocompletion,
  closeBrackets,
  closeBracketsKeymap,
  moveCompletionSelection,
  selectedCompletion,
} from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { bracketMatching, indentOnInput, syntaxHighlighting } from "@codemirror/language";
import { lintKeymap } from "@codemirror/lint";
import { EditorState, type Extension } from "@codemirror/state";
import { drawSelection, EditorView, keymap, lineNumbers, placeholder } from "@codemirror/view";
import { dialect, highlighter } from "../sql/dialect";
import { complete } from "./completion";
import { errorMarks } from "./errors";
import { indentation } from "./indentation";
import { nameMarks } from "./names";

/** No completion is selected at first, so that Enter still ends a line. Tab takes the best. */
function acceptBest(editor: EditorView): boolean {
  if (!selectedCompletion(editor.state)) moveCompletionSelection(true)(editor);
  return acceptCompletion(editor);
}

export const setup: Extension = [
  EditorView.cspNonce.of(document.getElementById("app")?.nonce ?? ""),
  EditorView.contentAttributes.of({ "aria-label": "SQL" }),
  EditorView.lineWrapping,
  EditorState.allowMultipleSelections.of(true),
  placeholder("Write SQL here, or pick a table on the left"),
  dialect.language,
  syntaxHighlighting(highlighter),
  lineNumbers(),
  history(),
  drawSelection(),
  indentation,
  indentOnInput(),
  dialect.language.data.of({ indentOnInput: /^\s+[)\]]$/ }),
  bracketMatching(),
  closeBrackets(),
  nameMarks,
  errorMarks,
  autocompletion({ override: [complete], icons: false, selectOnOpen: false }),
  keymap.of([
    { key: "Tab", run: acceptBest },
    indentWithTab,
    ...closeBracketsKeymap,
    ...defaultKeymap.filter(({ key }) => key !== "Mod-Enter"), // that runs a statement
    ...historyKeymap,
    ...lintKeymap,
  ]),
];
