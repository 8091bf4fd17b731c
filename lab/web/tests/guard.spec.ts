import { test } from "./support/fixtures";

// A tolerated fault must occur, so this fails in a browser where the guard is blind to one.
test("the guard sees each kind of fault", async ({ guard, lab, page }) => {
  const otherOrigin = process.env.LAB_URL_WITHOUT_VECTORS;
  for (const fault of [/^console: logged/, /^uncaught: thrown/, /^outside request/]) guard.tolerate(fault);
  await lab.open();
  const thrown = page.waitForEvent("pageerror"); // leaving the page would cancel the timer
  await page.evaluate(() => {
    console.error("logged");
    setTimeout(() => {
      throw new Error("thrown");
    });
  });
  await thrown;
  await page.goto(otherOrigin).catch(() => {});
});
