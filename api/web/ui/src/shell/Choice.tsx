import type { JSX } from "preact";
import { useId } from "preact/hooks";

interface Props<T> {
  label: string;
  options: [value: T, title: string][];
  value: T;
  onChange: (value: T) => void;
}

/** Radio buttons that look like one control. */
export function Choice<T extends string>({ label, options, value, onChange }: Props<T>): JSX.Element {
  const name = useId();
  return (
    <div class="choice" role="radiogroup" aria-label={label}>
      {options.map(([option, title]) => (
        <label key={option}>
          <input type="radio" name={name} checked={option === value} onChange={() => onChange(option)} />
          {title}
        </label>
      ))}
    </div>
  );
}
