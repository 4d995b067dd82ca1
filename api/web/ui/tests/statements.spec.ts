import { expect, test } from "@playwright/test";
import { splitStatements } from "../src/sql/statements";

test("a script is cut where the server would cut it", () => {
  const cases = {
    "a; /* b /* c */ DROP; d; */ e": ["a", "e"],
    "a // b; DROP\n; # c; d\n-- e; f\n;; g": ["a", "g"],
    "a; /* b; c": ["a"],
    "a 'b\\';' 'c'';'; `;` \";\"; $x$ ; $$ ; $x$": ["a 'b\\';' 'c'';'", '`;` ";"', "$x$ ; $$ ; $x$"],
    "INSERT INTO t FORMAT Values (1); b": ["INSERT INTO t FORMAT Values (1)", "b"],
    "a; INSERT INTO t FORMAT TSV\nit's; -- data": ["a", "INSERT INTO t FORMAT TSV\nit's; -- data"],
  };
  for (const [script, statements] of Object.entries(cases)) expect(splitStatements(script).map(({ text }) => text)).toEqual(statements);
});
