import type { JSX } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { Results } from "../results/Results";
import { refreshCatalog } from "../server/catalog";
import { EditorPane } from "./EditorPane";
import { tieTabsToHistory } from "./history";
import { SchemaPanel } from "./SchemaPanel";
import { TabBar } from "./TabBar";
import { active, keep, type Tab } from "./tabs";
import { Toolbar } from "./Toolbar";

function TabResults({ tab }: { tab: Tab }): JSX.Element {
  return (
    <Results
      result={tab.result.value}
      running={Boolean(tab.running.value)}
      looks={tab.looks.value}
      onLooks={(looks) => {
        tab.looks.value = looks;
        keep(tab);
      }}
    />
  );
}

export function Workspace(): JSX.Element | null {
  const [isTied, setTied] = useState(false);
  useLayoutEffect(() => {
    void refreshCatalog();
    setTied(true);
    return tieTabsToHistory();
  }, []);
  const tab = active.value;
  if (!tab || !isTied) return null;
  return (
    <div class="page workspace">
      <SchemaPanel />
      <main>
        <TabBar />
        <EditorPane tab={tab} />
        <Toolbar tab={tab} />
        <TabResults key={tab.id} tab={tab} />
      </main>
    </div>
  );
}
