import { defineConfig } from "@playwright/test";
import { chromiumOptions, firefoxOptions } from "./tests/support/browsers.js";
import { sample } from "./tests/support/sample";

const desktop = { width: 1280, height: 800 };

// The headless shell is the same engine, and opens a page sooner.
const launchOptions = chromiumOptions("chromium-headless-shell");

// Without motion, no test waits for a scroll to end. The main path and the motion tests turn it on.
const chromium = { browserName: "chromium", launchOptions, reducedMotion: "reduce" } as const;

export default defineConfig({
  testDir: "tests",
  globalSetup: "./tests/support/setup.ts",
  fullyParallel: true,
  forbidOnly: process.env.CI === "true",
  workers: 2,
  retries: 0,
  timeout: 90_000,
  expect: { timeout: 15_000 },
  reporter: "list",
  use: { actionTimeout: 15_000, screenshot: "only-on-failure" },
  projects: [
    { name: "desktop", testIgnore: "narrow.spec.ts", use: { ...chromium, viewport: desktop } },
    {
      name: "phone",
      // Nothing in these depends on the size of the screen.
      testIgnore: ["failures.spec.ts", "guard.spec.ts", "hosting.spec.ts", "input.spec.ts", "vector-files.spec.ts"],
      grepInvert: /@any-size/,
      // The desktop runs the rest too, and .ci/long runs them here again.
      testMatch: process.env.TUTTI_LONG
        ? "*.spec.ts"
        : ["narrow.spec.ts", ...sample(["main-path.spec.ts", "accessibility.spec.ts"])],
      use: { ...chromium, viewport: { width: 390, height: 844 }, isMobile: true, hasTouch: true },
    },
    {
      name: "firefox",
      testMatch: ["guard.spec.ts", ...sample(["main-path.spec.ts", "frost.spec.ts"])],
      use: { browserName: "firefox", channel: "moz-firefox", launchOptions: firefoxOptions(), viewport: desktop },
    },
  ],
});
