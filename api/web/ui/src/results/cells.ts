// How values are shown.
import type { Column, Row } from "../server/stream";

const shownCharacters = 300;
const shownElements = 3;
const numberType = /^(LowCardinality\()?(Nullable\()?(U?Int\d|B?Float|Decimal)/;
const vectorType = /^(Array\((U?Int\d+|B?Float\d+)\)|QBit\()/;

export const isNumeric = ({ type }: Column): boolean => numberType.test(type);

/** The formats of strings spell NULL in small capitals. */
export const isNull = (value: string | null | undefined, { type }: Column): value is null | undefined =>
  typeof value !== "string" || (value === "ᴺᵁᴸᴸ" && /Nullable|Dynamic|Variant/.test(type));

/** Shows a control character as its picture, so that it neither hides nor breaks the line. */
const pictured = (text: string): string =>
  text.replace(/\p{Cc}/gu, (control) =>
    control === "\n" ? "↵" : control < " " ? String.fromCharCode(0x2400 + control.charCodeAt(0)) : "�",
  );

/** A value on one line, and a note on what was left out. */
export function abridge(value: string, column: Column): { text: string; note?: string } {
  const elements = vectorType.test(column.type) ? value.slice(1, -1).split(",") : [];
  if (elements.length > 8) {
    const first = elements.slice(0, shownElements).map((element) => (element.includes(".") ? Number(element).toPrecision(3) : element));
    return { text: `[${first.join(", ")}, …]`, note: `×${elements.length}` };
  }
  return { text: pictured(value.slice(0, shownCharacters)) };
}

/** The characters that a column needs, going by some of its rows. */
export function widthOf(column: Column, index: number, rows: Row[]): number {
  const lengths = rows.map((row) => {
    const { text, note = "" } = abridge(row[index] ?? "", column);
    return text.length + note.length + (isNumeric(column) ? text.length / 8 : 1);
  });
  return Math.min(72, Math.max(13, Math.min(32, Math.max(column.name.length, column.type.length * 0.9)), ...lengths));
}
