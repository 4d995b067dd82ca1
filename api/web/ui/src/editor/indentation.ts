import { indentService } from "@codemirror/language";

const opener = /([([]|^\s*(SELECT|WITH|FROM|WHERE|HAVING|SETTINGS|(GROUP|ORDER) BY))\s*$/i;
const closer = /^\s*[)\]]/;

/** A line stands under the last: further in after a bracket or a bare clause, and back out at a closing bracket. */
export const indentation = indentService.of((context, position) => {
  const line = context.lineAt(position);
  if (line.from === 0) return 0;
  const above = context.lineAt(context.simulatedBreak === position ? position : line.from - 1, -1);
  const steps = Number(opener.test(above.text)) - Number(closer.test(context.textAfterPos(position)));
  return Math.max(0, context.countColumn(above.text, above.text.search(/\S|$/)) + steps * context.unit);
});
