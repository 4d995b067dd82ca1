import type { JSX } from "preact";
import { IconButton, type IconName } from "../shell/Icon";
import { cellLayout } from "./Cell";
import { isNumeric } from "./cells";
import type { Placed } from "./layout";
import type { Colouring, Look } from "./look";

interface Tool {
  key: string;
  icon: IconName;
  label: string;
  pressed: boolean;
  /** What pressing it gives. */
  look: Look;
}

export function toolsOf(column: Placed): Tool[] {
  const { pinned, colouring } = column;
  const colour = (kind: Colouring, label: string): Tool => {
    const pressed = colouring === kind;
    return { key: kind[0]!, icon: kind, label, pressed, look: { pinned, colouring: pressed ? undefined : kind } };
  };
  return [
    { key: "p", icon: "pin", label: "Pin", pressed: Boolean(pinned), look: { pinned: !pinned, colouring } },
    ...(isNumeric(column) ? [colour("bars", "Bars"), colour("heat", "Heat map")] : []),
    colour("categories", "Categories"),
  ];
}

export function ColumnHead({ column, onLook }: { column: Placed; onLook: (look: Look) => void }): JSX.Element {
  return (
    <div role="columnheader" {...cellLayout(column)}>
      <strong title={column.name}>{column.name}</strong>
      <small title={column.type}>{column.type}</small>
      <span class="tools">
        {toolsOf(column).map(({ key, icon, label, pressed, look }) => (
          <IconButton
            key={key}
            icon={icon}
            label={`${label} (${key.toUpperCase()})`}
            pressed={pressed}
            tabIndex={-1}
            onClick={() => onLook(look)}
          />
        ))}
      </span>
    </div>
  );
}
