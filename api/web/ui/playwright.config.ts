import { execSync } from "node:child_process";
import { defineConfig } from "@playwright/test";

const address = `127.0.0.1:${process.env.SEARCHD_TEST_PORT ?? 18790}`;
const password = "test password";

export default defineConfig({
  testDir: "tests",
  workers: 1,
  timeout: 90_000,
  expect: { timeout: 20_000 },
  forbidOnly: true,
  reporter: "list",
  use: {
    baseURL: `http://${address}`,
    httpCredentials: { username: "default", password },
    permissions: ["clipboard-read", "clipboard-write"],
    launchOptions: {
      executablePath: process.env.CHROMIUM ?? execSync("command -v chromium", { encoding: "utf8" }).trim(),
      args: [
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
      ],
    },
  },
  webServer: {
    command: `mkdir -p test-results && go build -o test-results/searchd ../../../cmd/searchd && exec test-results/searchd serve --demo --listen ${address} --data "$(mktemp -d test-results/data.XXXX)" 2>test-results/server.log`,
    env: { SEARCHD_PASSWORD: password },
    url: `http://${address}/ping`,
    timeout: 600_000,
  },
});
