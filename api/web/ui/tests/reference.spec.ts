import { cells, expect, test } from "./fixtures";

test("a search shows an article, with its formula, links and example", async ({ page }) => {
  await page.goto("/docs");
  await expect(page.getByLabel("Search the reference")).toBeFocused();
  await page.keyboard.type("l2squareddist");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("L2SquaredDistance");
  await page.getByRole("article").getByRole("link", { name: "L2Distance", exact: true }).click();
  await expect(page.locator("math msqrt")).toBeVisible();
  await expect(page.locator(".example .keyword")).toHaveText("SELECT");
  await page.getByRole("link", { name: "Try it" }).click();
  await page.getByRole("button", { name: "Run" }).click();
  await expect(cells(page)).toHaveText(["5"]);
});

test("every kind is found by keyboard", async ({ page }) => {
  await page.goto("/docs");
  const kinds = {
    max_threads: "Setting",
    QBit: "Data Type",
    ReplacingMergeTree: "Table Engine",
    Parquet: "Format",
    rrf: "Table Function",
    uniqExact: "Aggregate Function",
  };
  for (const [name, kind] of Object.entries(kinds)) {
    await page.getByRole("main").focus();
    await page.keyboard.press("/");
    await page.keyboard.insertText(name);
    await expect(page.getByRole("article")).toContainText(kind + name);
  }
  await page.getByLabel("Search the reference").fill("cosine angle");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("cosineDistance");
  await page.getByLabel("Search the reference").fill("toUInt8");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("toUInt8");
  await page.keyboard.press("ArrowDown");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText(/^toUInt8\w+/);
});

test("markup and asterisks in a description are text, and every formula renders", async ({ page, sql }) => {
  await page.goto("/docs#name=highlight");
  await expect(page.getByRole("article")).toContainText("<em> and </em> by default");
  await page.goto("/docs#name=hypot");
  await expect(page.getByRole("article")).toContainText("sqrt(x*x + y*y)");
  for (const name of (await sql("SELECT name FROM system.documentation WHERE description LIKE '%```math%'")).split("\n")) {
    await page.goto(`/docs#name=${name}`);
    await expect(page.getByRole("heading", { level: 1 })).toHaveText(name);
    await expect(page.locator("math")).toBeVisible();
  }
});

test("the REST reference comes from the OpenAPI document", async ({ page }) => {
  await page.goto("/docs");
  await page.getByRole("link", { name: /REST Calls/ }).click();
  await page.getByRole("link", { name: /Search a collection$/ }).click();
  await expect(page.getByRole("row", { name: /^recall/ })).toContainText("share of true neighbours");
  await page.getByRole("article").getByRole("link", { name: "Fusion" }).click();
  await expect(page.getByRole("row", { name: /^window/ })).toContainText("Default 100.");
});
