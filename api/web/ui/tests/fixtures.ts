import { test as base, expect, type Page } from "@playwright/test";

export { expect };

/** Markup that would run, and so fail the test, if a page took it for HTML. */
export const markup = `<script>alert(1)</script><img src=x onerror=alert(2)> &amp; <em>"it"</em>`;

export const test = base.extend<{ sql: (statement: string) => Promise<string> }>({
  // Every test also fails on an exception, a dialog, a breach of the content security policy or a request to another host.
  page: async ({ page, baseURL }, use) => {
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(String(error)));
    page.on("dialog", (dialog) => faults.push(dialog.message()));
    page.on(
      "console",
      (message) => message.type() === "error" && !message.text().startsWith("Failed to load resource") && faults.push(message.text()),
    );
    page.on("request", (request) => request.url().startsWith(baseURL) || faults.push(request.url()));
    await use(page);
    expect(faults).toEqual([]);
  },
  sql: async ({ request }, use) => {
    await use(async (statement) => {
      const response = await request.post("/", { data: statement });
      expect(response.ok(), await response.text()).toBe(true);
      return (await response.text()).trim();
    });
  },
});

export const editor = (page: Page) => page.getByRole("textbox", { name: "SQL" });
export const status = (page: Page) => page.locator(".status");
export const cells = (page: Page) => page.getByRole("gridcell");

export async function write(page: Page, sql: string) {
  await editor(page).press("Control+a");
  await page.keyboard.press("Backspace");
  await page.keyboard.insertText(sql);
}

export async function run(page: Page, sql: string) {
  await write(page, sql);
  await page.keyboard.press("Control+Enter");
}
