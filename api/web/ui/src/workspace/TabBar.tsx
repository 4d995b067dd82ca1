import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { IconButton } from "../shell/Icon";
import { editorOf } from "./editors";
import { activate, active, closeTab, edit, openTab, type Tab, tabs } from "./tabs";

function TitleInput({ tab, onDone }: { tab: Tab; onDone: () => void }): JSX.Element {
  const input = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => input.current?.select(), []);
  const { title } = tab.query.value;
  return (
    <input
      ref={input}
      aria-label="Title"
      defaultValue={title}
      onBlur={({ currentTarget }) => {
        edit(tab, { title: currentTarget.value.trim() || title });
        onDone();
      }}
      onKeyDown={({ key, currentTarget }) => {
        if (key === "Escape") currentTarget.value = title;
        if (key === "Escape" || key === "Enter") editorOf(tab).focus();
      }}
    />
  );
}

export function TabBar(): JSX.Element {
  const [renamed, setRenamed] = useState<Tab>();
  const list = useRef<HTMLDivElement>(null);
  const onKeyDown = ({ key }: KeyboardEvent, tab: Tab, index: number): void => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (key === "F2") setRenamed(tab);
    if (key === "Delete") closeTab(tab);
    if (!step) return;
    const next = (index + step + tabs.value.length) % tabs.value.length;
    list.current?.querySelectorAll<HTMLElement>("[role=tab]")[next]?.focus();
    activate(tabs.value[next]!);
  };
  return (
    <div class="tab-bar">
      <div ref={list} role="tablist" aria-label="Queries">
        {tabs.value.map((tab, index) => (
          <div key={tab.id} class={tab.running.value ? "tab running" : "tab"} role="presentation">
            {tab === renamed ? (
              <TitleInput tab={tab} onDone={() => setRenamed(undefined)} />
            ) : (
              <button
                type="button"
                role="tab"
                title="Double-click or press F2 to rename"
                aria-selected={tab === active.value}
                tabIndex={tab === active.value ? 0 : -1}
                onClick={() => activate(tab)}
                onDblClick={() => setRenamed(tab)}
                onKeyDown={(event) => onKeyDown(event, tab, index)}
              >
                {tab.query.value.title}
              </button>
            )}
            <IconButton icon="close" label={`Close ${tab.query.value.title}`} tabIndex={-1} onClick={() => closeTab(tab)} />
          </div>
        ))}
      </div>
      <IconButton icon="plus" label="New tab" onClick={() => openTab()} />
    </div>
  );
}
