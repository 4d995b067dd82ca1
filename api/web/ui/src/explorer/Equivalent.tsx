import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { curl } from "../server/curl";
import { collectionPath } from "../server/rest";
import { workspaceLink } from "../shell/address";
import { Choice } from "../shell/Choice";
import { Copy } from "../shell/Copy";
import { Highlighted } from "../sql/Highlighted";
import type { Outcome } from "./explore";
import { readable, withBriefVectors } from "./readableSql";

type Form = "sql" | "curl" | "plan";

/** The same search as SQL and as a shell command. */
export function Equivalent({ outcome: { plan, request, found } }: { outcome: Outcome }): JSX.Element {
  const [form, setForm] = useState<Form>("sql");
  const texts: Record<Form, string> = {
    sql: readable(found.explain?.sql ?? ""),
    curl: curl(`${collectionPath(plan.collection.name)}/search`, request),
    plan: found.explain?.plan.join("\n") ?? "",
  };
  return (
    <section class="card equivalent" aria-label="The same search">
      <div class="card-head">
        <Choice<Form>
          label="Form"
          options={[
            ["sql", "SQL"],
            ["curl", "curl"],
            ["plan", "Plan"],
          ]}
          value={form}
          onChange={setForm}
        />
        {form === "sql" && (
          <a class="quiet" href={workspaceLink(texts.sql)}>
            Open in a tab
          </a>
        )}
        <Copy text={texts[form]} />
      </div>
      <pre class={form} tabIndex={0}>
        {form === "sql" ? <Highlighted sql={withBriefVectors(texts.sql)} /> : texts[form]}
      </pre>
    </section>
  );
}
