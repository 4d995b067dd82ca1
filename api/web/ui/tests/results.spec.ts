import { cells, expect, markup, run, status, test } from "./fixtures";

test.beforeEach(({ page }) => page.goto("/play"));

test("values are exact, vectors brief, and markup text", async ({ page }) => {
  await run(page, `SELECT '${markup}' AS \`<i>x\`, 18446744073709551615, nan, NULL, '\\x1b[31m', embedding FROM demo WHERE id = 1`);
  await expect(cells(page).first()).toHaveText(markup);
  await expect(page.getByRole("columnheader").first()).toContainText("<i>x");
  await page.getByRole("grid").press("End");
  await expect(cells(page).last()).toHaveText("[-0.00449, 0.0633, -0.0145, …]×384");
  for (const name of ["18446744073709551615", "nan", "NULL", "␛[31m"]) await expect(cells(page).filter({ hasText: name })).toHaveCount(1);
  await page.keyboard.press("Enter");
  expect(JSON.parse(await page.getByRole("dialog").locator("pre").textContent())).toHaveLength(384);
  await page.keyboard.press("Escape");
  await expect(page.getByRole("grid")).toBeFocused();
  await page.keyboard.press("Home");
  await page.keyboard.press("Control+c");
  expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(markup);
  await run(page, `SELECT '${markup}' FORMAT TSVRaw`);
  await expect(page.locator(".results pre")).toHaveText(markup);
});

test("of 100,000 rows and many columns, only those in view exist", async ({ page }) => {
  await run(page, `SELECT ${Array.from({ length: 20 }, (_, i) => `number + ${i}`).join(", ")} FROM numbers(100000)`);
  await expect(status(page)).toContainText("Done100,000 rows");
  await page.getByRole("grid").press("Control+End");
  await expect(page.locator("#current-cell")).toHaveText("100018");
  await expect(page.locator("#current-cell")).toBeInViewport({ ratio: 0.9 });
  await page.getByRole("grid").evaluate((grid) => grid.scrollTo(0, grid.scrollHeight / 2));
  await expect(page.getByRole("rowheader", { name: "50005" })).toBeInViewport();
  expect(await cells(page).count()).toBeLessThan(600);
});

test("rows and progress show while a query runs, and Escape cancels it on the server", async ({ page, sql }) => {
  await run(
    page,
    "SELECT number AS endless FROM numbers(1000000000000) WHERE cityHash64(number) % 5000000 = 0 OR number = 7 SETTINGS max_threads = 1",
  );
  await expect(cells(page).first()).toBeVisible();
  await expect(status(page)).toContainText(/Running.*read [\d,]+ rows/);
  await expect(page.getByRole("progressbar")).toBeVisible();
  await page.keyboard.press("Escape");
  await expect(status(page)).toContainText("Stopped");
  await expect(cells(page).first()).toBeVisible();
  await expect.poll(() => sql("SELECT count() FROM system.processes WHERE query LIKE 'SELECT number AS endless%'")).toBe("0");
});

test("an endless result stops at the limit, and a late error is shown", async ({ page }) => {
  await run(page, "SELECT number FROM system.numbers");
  await expect(status(page)).toContainText("Stopped at the most that a page holds500,000 rows");
  await run(page, "SELECT number, throwIf(number = 200000, 'too far') FROM numbers(300000)");
  await expect(page.getByRole("alert")).toHaveText(/^[^{]*too far/);
  await run(page, "SELECT throwIf(number = 0, 'at \"once\"') FROM numbers(1)");
  await expect(page.getByRole("alert")).toHaveText(/^[^{]*at "once"/);
});

test("columns are coloured and pinned, by mouse or keyboard", async ({ page }) => {
  await run(page, "SELECT repeat('wide ', 99) AS a, a AS b, number * 10 AS n, ['x', 'y'][number % 2 + 1] AS kind FROM numbers(3)");
  const grid = page.getByRole("grid");
  const variable = (selector: string, name: string) =>
    page.locator(selector).evaluateAll((all, name) => all.map((cell) => cell.style.getPropertyValue(name)), name);
  for (const key of ["End", "c", "ArrowLeft", "b"]) await grid.press(key);
  await expect.poll(() => variable(".bars", "--to")).toEqual(["0", "0.5", "1"]);
  const [x, y, again] = await variable(".categories", "--hue");
  expect([x === y, x === again]).toEqual([false, true]);
  await page.getByRole("button", { name: "Heat map" }).click();
  await expect.poll(() => variable(".heat", "--share")).toEqual(["0", "0.5", "1"]);
  await grid.press("p");
  await page.reload();
  await expect(page.getByRole("columnheader").first()).toContainText("UInt64");
  await grid.evaluate((element) => element.scrollTo(9999, 0));
  await expect(page.locator(".heat").first()).toBeInViewport({ ratio: 1 });
});
