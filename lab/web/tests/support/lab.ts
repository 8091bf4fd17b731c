import { expect } from "@playwright/test";

export const exhibits = ["session", "keyagg", "rogue", "nonce", "vectors"];
export const signers = ["Alice", "Bob", "Carol", "Dave", "Erin"];

export const action = (scope, name) => scope.locator(`[data-action="${name}"]`);
export const shown = (scope, name) => scope.locator(`[data-value="${name}"]`);
export const verdict = (scope, name) => scope.locator(`[data-verdict="${name}"]`);

export const read = (scope, name) => shown(scope, name).textContent();
export const readAll = (scope, name) => shown(scope, name).allTextContents();

export const expectVerdict = (scope, name, kind) => expect(verdict(scope, name)).toHaveAttribute("data-kind", kind);

/** The text of each cell in the body of a table, row by row. */
export const rows = (table) =>
  table.locator("tbody tr").evaluateAll((all) => all.map((row) => [...row.cells].map((cell) => cell.textContent)));

/** The message that describes a field, whether it is empty or not. */
export const complaint = async (field) => field.page().locator(`#${await field.getAttribute("aria-describedby")}`);

export async function expectComplaint(field, pattern) {
  await expect(field).toHaveAttribute("aria-invalid", "true");
  await expect(await complaint(field)).toHaveText(pattern);
  await expect(await complaint(field)).toBeVisible();
}

export async function expectNoComplaint(field) {
  await expect(field).not.toHaveAttribute("aria-invalid", "true");
  await expect(await complaint(field)).toBeEmpty();
}

/** The page as a learner uses it. Every action waits until the work that it starts is drawn. */
export class Lab {
  constructor(page) {
    this.page = page;
    this.panel = page.getByRole("tabpanel");
    this.dock = page.getByRole("region", { name: "Tour", exact: true });
    this.exitCheck = page.getByRole("region", { name: "Exit check" });
    this.announcer = page.locator("#announcer");
  }

  scene(id) {
    return this.page.locator(`[data-scene="${id}"]`);
  }

  tab(id) {
    return this.page.locator(`#tab-${id}`);
  }

  card(index) {
    return this.page.locator(`[data-signer="${signers[index]}"]`);
  }

  funnel(id) {
    return this.page.locator(`[data-funnel="${id}"]`);
  }

  setting(name) {
    return this.page.locator("#settings").getByRole("button", { name });
  }

  /** Loads the page afresh, even if only the fragment differs from the present address. */
  async open(fragment = "") {
    if (this.page.url() !== "about:blank") await this.page.goto("about:blank");
    await this.page.goto(`./${fragment}`);
    await this.settle();
  }

  async reload() {
    await this.page.reload();
    await this.settle();
  }

  settle() {
    return this.page.evaluate(
      () =>
        new Promise((resolve) => {
          const check = () => (document.querySelector("[data-busy]") ? requestAnimationFrame(check) : resolve(null));
          check();
        }),
    );
  }

  async click(control) {
    await control.click();
    await this.settle();
  }

  /** Presses the one visible button with this data-action. */
  press(name, scope = this.page) {
    return this.click(action(scope, name).filter({ visible: true }));
  }

  show(id) {
    return this.click(this.tab(id));
  }

  /** Clicks the label of a radio button or check box. */
  choose(value, scope = this.panel) {
    return this.click(scope.locator(`label:has(input[value="${value}"])`));
  }

  toggle(name) {
    return this.click(this.panel.locator("label:has([type=checkbox])", { hasText: name }));
  }

  async type(field, text) {
    await field.fill(text);
    await this.settle();
  }

  unfold(details) {
    return this.click(details.locator("> summary"));
  }

  async expectExhibit(id) {
    await expect(this.panel).toHaveId(`panel-${id}`);
    await expect(this.page.getByRole("tab", { selected: true })).toHaveId(`tab-${id}`);
  }

  async expectStop(number) {
    await expect(this.dock).toContainText(`Stop ${number} of 10`);
    await expect(this.page).toHaveURL(new RegExp(`#step-${number}$`));
  }

  /** The group key, the message and the signature of the session. */
  async signed() {
    return {
      key: await read(this.funnel("keys"), "group key"),
      message: await this.scene("run").getByRole("textbox").inputValue(),
      signature: await read(this.funnel("partials"), "signature"),
    };
  }
}
