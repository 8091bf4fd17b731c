import { test as base, expect } from "@playwright/test";
import { Lab } from "./lab";

export { expect };

/** Marks a test that a phone could not do differently, so that it runs at desktop size only. */
export const anySize = { tag: "@any-size" };

export const test = base.extend({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
  baseURL: ({}, use) => use(process.env.LAB_URL),

  /**
   * Fails a test on any console error, uncaught exception, error status or request to another host,
   * which is never sent. A test that provokes a fault names it with tolerate, and then it must occur.
   */
  guard: [
    async ({ context, baseURL }, use) => {
      const [faults, tolerated] = [[], []];
      context.on("console", (message) => message.type() === "error" && faults.push(`console: ${message.text()}`));
      context.on("weberror", (event) => faults.push(`uncaught: ${event.error().message}`));
      // A worker's failed request does not reach the console.
      context.on(
        "response",
        (reply) => reply.status() >= 400 && faults.push(`status of ${reply.status()}: ${reply.url()}`),
      );
      await context.route(
        (url) => url.origin !== new URL(baseURL).origin,
        (route) => {
          faults.push(`outside request: ${route.request().url()}`);
          return route.abort();
        },
      );
      await use({ tolerate: (pattern) => tolerated.push(pattern) });
      for (const pattern of tolerated) await expect.poll(() => faults).toContainEqual(expect.stringMatching(pattern));
      expect(faults.filter((fault) => !tolerated.some((pattern) => pattern.test(fault)))).toEqual([]);
    },
    { auto: true },
  ],

  lab: ({ page }, use) => use(new Lab(page)),
});
