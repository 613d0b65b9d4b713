import { defineConfig } from "@playwright/test";

export default defineConfig({
  testDir: "test/e2e",
  testMatch: "*.e2e.ts",
  globalSetup: "./test/e2e/support/global-setup.ts",
  outputDir: "test-results/e2e",
  reporter: "list",
  forbidOnly: Boolean(process.env.CI),
  // Node loads these itself: Playwright would turn them into CommonJS.
  build: { external: ["**/*.mjs"] },
  workers: 1,
  timeout: 120_000,
  expect: { timeout: 20_000 },
});
