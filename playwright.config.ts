import { defineConfig } from "@playwright/test";

export default defineConfig({
  testDir: "e2e",
  globalSetup: "./test/setup/build.ts",
  workers: 2,
  timeout: 120_000,
  expect: { timeout: 30_000 },
  // One that needed its retry is listed as flaky, and is to be mended.
  retries: process.env.CI ? 1 : 0,
  forbidOnly: Boolean(process.env.CI),
  reporter: "list",
});
