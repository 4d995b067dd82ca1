import type { JSX } from "preact";

const paths = {
  bars: "M3 4h6M3 8h10M3 12h3",
  categories: "M2.5 2.5h4v4h-4zM9.5 2.5h4v4h-4zM2.5 9.5h4v4h-4zM9.5 9.5h4v4h-4z",
  close: "m4 4 8 8M12 4l-8 8",
  heat: "M8 2c1 2.5 4 4 4 7.5a4 4 0 0 1-8 0C4 7 7 5.5 8 2z",
  pin: "M5.5 2h5M6.5 2v4L4 9.5h8L9.5 6V2M8 9.5V14",
  plus: "M8 3v10M3 8h10",
  refresh: "M13 8a5 5 0 1 1-1.5-3.5L13 6M13 2.5V6H9.5",
  run: "M4.5 3v10l8-5z",
  stop: "M4 4h8v8H4z",
  theme: "M14 9.5A6.2 6.2 0 1 1 6.5 2a5.4 5.4 0 0 0 7.5 7.5z",
};

export type IconName = keyof typeof paths;

export function Icon({ name }: { name: IconName }): JSX.Element {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={paths[name]} />
    </svg>
  );
}

interface Props {
  icon: IconName;
  label: string;
  pressed?: boolean;
  tabIndex?: number;
  onClick: () => void;
}

export function IconButton({ icon, label, pressed, tabIndex, onClick }: Props): JSX.Element {
  return (
    <button type="button" class="quiet" title={label} aria-label={label} aria-pressed={pressed} tabIndex={tabIndex} onClick={onClick}>
      <Icon name={icon} />
    </button>
  );
}
