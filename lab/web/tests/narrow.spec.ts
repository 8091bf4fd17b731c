import { states } from "./support/all-states";
import { expect, test } from "./support/fixtures";
import { sample } from "./support/sample";

const width = 320;

test.use({ viewport: { width, height: 640 } });

/** The page's width, and whatever is drawn beyond the screen, even if an ancestor clips it. */
const measure = (page) =>
  page.evaluate((width) => {
    const outside = [...document.body.querySelectorAll(":not(svg *, .unseen, thead *)")].filter((element) => {
      const { left, right } = element.getBoundingClientRect();
      return element.checkVisibility() && right - left > 1 && (left < -0.5 || right > width + 0.5);
    });
    return {
      width: document.documentElement.scrollWidth,
      outside: outside.slice(0, 5).map((element) => element.outerHTML.slice(0, 120)),
    };
  }, width);

for (const [name, visit] of sample(Object.entries(states), 6)) {
  test(`${name}: nothing overflows at ${width} px, with short or full values`, async ({ lab, page }) => {
    await visit(lab, async (state) => {
      for (const values of ["short", "full"]) {
        expect.soft(await measure(page), `${state}, ${values} values`).toEqual({ width, outside: [] });
        await lab.setting("Full values").click();
      }
    });
  });
}
