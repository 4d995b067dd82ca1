import type { JSX } from "preact";
import { Icon } from "../shell/Icon";
import { modifier, useKeys } from "../shell/useKeys";
import { parametersOf, splitStatements } from "../sql/statements";
import { run } from "./run";
import { edit, type Tab } from "./tabs";

/** Runs and stops a tab's statements, and asks for their parameters. */
export function Toolbar({ tab }: { tab: Tab }): JSX.Element {
  const { sql, parameters } = tab.query.value;
  const running = tab.running.value;
  useKeys((event) => {
    if (event.key === "Escape") tab.running.value?.abort();
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    void run(tab, event.shiftKey);
  });
  return (
    <div class="toolbar">
      <button type="button" class="primary" onClick={() => (running ? running.abort() : void run(tab))}>
        <Icon name={running ? "stop" : "run"} />
        {running ? "Stop" : "Run"}
        <kbd aria-hidden="true">{running ? "Esc" : `${modifier} ↵`}</kbd>
      </button>
      {splitStatements(sql).length > 1 && (
        <button type="button" title={`${modifier} Shift Enter`} disabled={Boolean(running)} onClick={() => void run(tab, true)}>
          Run all
        </button>
      )}
      {[...parametersOf(sql)].map(([name, type]) => (
        <label key={name} class="parameter">
          {name}
          <input
            placeholder={type}
            title={type}
            value={parameters[name] ?? ""}
            onInput={({ currentTarget }) => edit(tab, { parameters: { ...parameters, [name]: currentTarget.value } })}
            onKeyDown={({ key }) => key === "Enter" && void run(tab)}
          />
        </label>
      ))}
    </div>
  );
}
