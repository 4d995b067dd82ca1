import { cells, editor, expect, run, test, write } from "./fixtures";

test("tabs keep their titles, parameters and small results", async ({ page }) => {
  await page.goto("/play");
  await run(page, "SELECT 'one'");
  await expect(cells(page)).toHaveText(["one"]);
  await page.getByRole("button", { name: "New tab" }).click();
  await page.getByRole("tab", { name: "Query 2" }).press("F2");
  await page.getByRole("textbox", { name: "Title" }).fill("Mine");
  await page.keyboard.press("Enter");
  await write(page, "SELECT {n:UInt8}");
  await page.getByPlaceholder("UInt8").fill("5");
  await page.reload();
  await expect(page.getByRole("tab")).toHaveText(["Query 1", "Mine"]);
  await expect(page.getByPlaceholder("UInt8")).toHaveValue("5");
  await page.getByRole("tab", { name: "Mine" }).press("ArrowLeft");
  await expect(cells(page)).toHaveText(["one"]);
  await page.keyboard.press("Delete");
  await page.reload();
  await expect(page.getByRole("tab")).toHaveText(["Mine"]);
});

test("Back and Forward step through runs and tabs", async ({ page }) => {
  await page.goto("/play");
  for (const n of ["1", "2"]) {
    await run(page, `SELECT ${n}`);
    await expect(cells(page)).toHaveText([n]);
  }
  await page.getByRole("button", { name: "New tab" }).click();
  await page.goBack();
  await expect(editor(page)).toHaveText("SELECT 2");
  await page.goBack();
  await expect(editor(page)).toHaveText("SELECT 1");
  await page.goForward();
  await expect(editor(page)).toHaveText("SELECT 2");
  await page.keyboard.type(" -- just typed");
  const typed = await editor(page).textContent();
  await page.getByRole("link", { name: "Explore" }).click();
  await page.goBack();
  await expect(editor(page)).toHaveText(typed);
});

test("a link opens a tab of its own, and runs nothing", async ({ page, sql }) => {
  await page.goto("/play");
  await write(page, "SELECT 'my work'");
  await expect(page).toHaveURL(/my\+work/);
  await page.goto("/play#title=Shared&sql=CREATE+DATABASE+{name:Identifier}&param_name=linked");
  await expect(page.getByRole("tab")).toHaveText(["Query 1", "Shared"]);
  await expect(page.getByPlaceholder("Identifier")).toHaveValue("linked");
  await page.getByRole("tab", { name: "Query 1" }).click();
  await expect(editor(page)).toHaveText("SELECT 'my work'");
  expect(await sql("SHOW DATABASES")).not.toContain("linked");
});

test("the theme follows the system until one is chosen", async ({ page }) => {
  await page.emulateMedia({ colorScheme: "dark" });
  await page.goto("/play");
  await expect(page.locator("body")).toHaveCSS("background-color", "rgb(20, 23, 27)");
  await page.getByRole("button", { name: "Switch between light and dark" }).press("Enter");
  await page.goto("/docs");
  await expect(page.locator("body")).toHaveCSS("background-color", "rgb(255, 255, 255)");
});
