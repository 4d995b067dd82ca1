import { cells, editor, expect, run, status, test, write } from "./fixtures";

test.beforeEach(({ page }) => page.goto("/play"));

test("completion knows tables, their columns, functions and settings", async ({ page }) => {
  await expect(page.getByRole("button", { name: /^embedding/ })).toBeVisible();
  await write(page, "");
  for (const [typed, offered] of [
    ["SELECT * FROM dem", "demo"],
    [" d WHERE d.emb", "embedding"],
    [" = cosineDi", "cosineDistance"],
    [" SETTINGS max_thr", "max_threads"],
  ]) {
    await page.keyboard.type(typed);
    await expect(page.getByRole("option").first()).toContainText(offered);
    await page.waitForTimeout(100); // a list ignores keys just after it opens
    await page.keyboard.press("Tab");
  }
  await expect(editor(page)).toHaveText("SELECT * FROM demo d WHERE d.embedding = cosineDistance SETTINGS max_threads");
});

test("brackets and names are matched, and lines indented", async ({ page }) => {
  await write(page, "SELECT total, 'total', sum(x) AS total");
  await expect(page.locator(".same-name")).toHaveText(["total", "total"]);
  await write(page, "SELECT (1 + (2))");
  await expect(page.locator(".cm-matchingBracket")).toHaveText(["(", ")"]);
  await write(page, "SELECT");
  await page.keyboard.press("Escape");
  await page.keyboard.type(" \n1");
  expect(await page.locator(".cm-line").nth(1).textContent()).toBe("  1");
});

test("errors are marked in place, and checking runs nothing", async ({ page, sql }) => {
  await write(page, "CREATE TABLE unasked (n UInt8) ENGINE = Memory; SELECT 'éé' FROM demo ORDER wrong");
  await expect(page.locator(".cm-lintRange-error")).toHaveText(/^(ORDER|wrong)$/);
  expect(await sql("EXISTS TABLE unasked")).toBe("0");
  await run(page, "SELECT id, absent FROM demo");
  await expect(page.getByRole("alert")).toContainText("unknown column absent");
  await expect(page.locator(".cm-lintRange-error")).toHaveText("absent");
});

test("parameters get fields, whose text stays text", async ({ page }) => {
  await write(page, "SELECT {n:UInt8} + 1, {s:String}, '{not:String}' -- {nor:String}");
  await expect(page.locator(".parameter")).toHaveText(["n", "s"]);
  await page.getByPlaceholder("UInt8").fill("41");
  await page.getByPlaceholder("String").fill("C:\\new' &x");
  await page.keyboard.press("Enter");
  await expect(cells(page)).toHaveText(["42", "C:\\new' &x", "{not:String}"]);
});

test("the statement at the cursor runs, or all of them in one session", async ({ page }) => {
  await run(page, "SELECT 'first'; SELECT ';' -- a ; comment");
  await expect(cells(page)).toHaveText([";"]);
  await write(page, "CREATE TEMPORARY TABLE t (s String); INSERT INTO t FORMAT CSV\na;b\nit's");
  await page.keyboard.press("Control+Shift+Enter");
  await expect(status(page)).toContainText("wrote 2 rows");
  await run(page, "SELECT s FROM t ORDER BY s");
  await expect(cells(page)).toHaveText(["a;b", "it's"]);
  await write(page, "SELECT absent; SELECT 2");
  await page.getByRole("button", { name: "Run all" }).click();
  await expect(status(page)).toContainText("FailedStatement 1 of 2");
});

test("the schema panel gives sizes, and follows DDL", async ({ page }) => {
  await expect(page.getByRole("button", { name: /^embedding/ })).toContainText(/Array\(Float32\).*MiB of .* raw.*1\.0×/);
  await run(page, "CREATE TABLE `<b>odd` ENGINE = Memory AS SELECT 7 AS n");
  await page.getByRole("button", { name: "Show rows of <b>odd" }).click();
  await expect(cells(page)).toHaveText(["7"]);
});
