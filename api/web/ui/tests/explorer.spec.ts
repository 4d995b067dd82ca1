import { execSync } from "node:child_process";
import type { Page } from "@playwright/test";
import { cells, expect, markup, test } from "./fixtures";

const hits = (page: Page) => page.getByRole("list", { name: "Hits" }).getByRole("button");
const figure = (page: Page, name: string) => page.getByRole("group", { name, exact: true }).locator("dd");

test("text finds rows, and a row its neighbours, as SQL and curl do", async ({ page }) => {
  await page.goto("/play#view=explore&collection=demo");
  await page.getByLabel("Search text").fill("penguin");
  await expect(hits(page).first().locator("mark").first()).toHaveText(/penguin/);
  await page.getByLabel("Best hit’s neighbours").check();
  await expect(page.getByRole("heading", { name: /^Neighbours of/ })).toBeVisible();
  await page.getByLabel("Method").selectOption("exact");
  const picked = await hits(page).nth(3).locator(".id").textContent();
  await hits(page).nth(3).press("Enter");
  await expect(page.getByRole("heading", { name: `Neighbours of ${picked}` })).toBeVisible();
  await expect(figure(page, "True recall")).toHaveText("1.00");
  const ids = await hits(page).locator(".id").allTextContents();

  await page.getByLabel("curl").check();
  const command = await page.locator("pre.curl").textContent();
  const answer = execSync(command.replace("-u default", "-s --noproxy '*' -u 'default:test password'"), { encoding: "utf8" });
  expect(JSON.parse(answer).hits.map(({ id }) => String(id))).toEqual(ids);

  await page.getByLabel("SQL").check();
  await page.getByRole("link", { name: "Open in a tab" }).click();
  await page.getByRole("button", { name: "Run" }).click();
  await expect(cells(page).nth(3)).toHaveText(ids[1]);
});

test("fewer bits and dimensions read less and lose recall", async ({ page, request }) => {
  await page.goto("/play#view=explore&collection=demo&like=1&limit=50");
  await page.getByRole("button", { name: "Copy to demo_qbit" }).click();
  await page.getByRole("slider", { name: "Bits" }).press("Home");
  await page.getByRole("slider", { name: "Dimensions" }).press("Home");
  await expect(page.locator("figcaption")).toContainText("bits 1, dimensions 48");

  const idsOf = async (options) => {
    const response = await request.post("/v1/collections/demo_qbit/search", { data: { like: 1, limit: 50, ...options } });
    return (await response.json()).hits.map(({ id }) => id).filter((id) => id !== 1);
  };
  const [truth, rough] = [await idsOf({ recall: 1 }), await idsOf({ bits: 1, dimensions: 48, rescore: false })];
  const found = rough.filter((id) => truth.includes(id)).length;
  expect(found).toBeLessThan(45);
  await expect(figure(page, "True recall")).toHaveText((found / truth.length).toFixed(2));
  await expect(page.getByText("not in top 50")).toHaveCount(rough.length - found);
  const little = await figure(page, "Bytes read").textContent();
  await page.getByRole("slider", { name: "Bits" }).press("End");
  await expect(figure(page, "Bytes read")).not.toHaveText(little);
  await page.getByRole("button", { name: /^bits 1, dimensions 48/ }).press("Enter");
  await expect(page.getByRole("slider", { name: "Bits" })).toHaveAttribute("aria-valuetext", "1");
  await expect(figure(page, "Bytes read")).toHaveText(little);
  await page.getByRole("link", { name: "Open in a tab" }).click();
  await page.getByRole("button", { name: "Run" }).click();
  await expect(cells(page).nth(3)).toHaveText(String(rough[0]));
});

test("every method is plotted, stored markup stays text, and any key works", async ({ page, request }) => {
  const path = "/v1/collections/notes";
  await request.put(path, { data: { fields: { id: { type: "keyword" }, body: { type: "text" }, v: { type: "vector", dimensions: 8 } } } });
  const documents = Array.from({ length: 40 }, (_, i) => ({
    id: `it's <b>${i}`,
    body: i ? "plain" : markup,
    v: [1, i, 2, i % 3, 0, 1, i % 5, 1],
  }));
  await request.post(`${path}/documents`, { data: { documents } });
  await page.goto("/play#view=explore");
  await page.getByLabel("Collection").selectOption("notes");
  await expect(hits(page).first()).toContainText(markup);
  await page.getByLabel("Search text").fill("alert");
  await expect(hits(page).locator(".passage")).toHaveText([markup]);
  await expect(hits(page).locator("mark")).toHaveText(["alert", "alert"]);
  await hits(page).click();
  await page.getByLabel("As it is").check();
  await page.getByRole("button", { name: /^cascade, recall 0.95/ }).press("Enter");
  await expect(page.getByLabel("Method")).toHaveValue("scan");
  await expect(page.locator("pre.sql")).toContainText(/vector_search_recall = 0.95.*use_skip_indexes = 0/);
  await page.getByLabel("As it could be").check();
  await expect(page.locator(".legend")).toContainText("rabitq");
});
