import { expect, test } from "./support/fixtures";
import { expectComplaint, expectNoComplaint, expectVerdict, read, shown, verdict } from "./support/lab";
import { Fn, G, Point, point, publicKey, sum, verifies, word, xOnly } from "./support/maths";
import { tamper } from "./support/workers";

const mebibyte = 1 << 20;
const markup = '</p><img src=x onerror="alert(1)"><script>alert(2)</script> `x` *y* &amp;';
const otherScripts = "署名 подпись توقيع हस्ताक्षर 👩‍👩‍👧 e\u0301 \u202eevil";

test("any message up to 1 MiB is signed as typed", async ({ lab, page }) => {
  await lab.open();
  const field = lab.scene("run").getByRole("textbox");
  for (const message of ["", "  ", markup, otherScripts, "x".repeat(mebibyte)]) {
    await lab.type(field, message);
    await lab.press("all");
    expect(verifies({ ...(await lab.signed()), message }), message.slice(0, 80)).toBe(true);
    await expectVerdict(page, "btcec", "valid");
    await expect(lab.panel.locator("img, script")).toHaveCount(0);
  }
});

test("a larger message gets a message beside the field, and costs the group nothing", async ({ lab, page }) => {
  await lab.open();
  await lab.press("all");
  const [field, { key }] = [lab.scene("run").getByRole("textbox"), await lab.signed()];
  await lab.type(field, "x".repeat(mebibyte + 1));
  await expectComplaint(field, /1 MiB/);
  await lab.press("all");
  await expectComplaint(field, /1 MiB/);
  await expect(shown(page, "signature").or(verdict(page, "problem"))).toHaveCount(0);

  await lab.type(field, "Short again");
  await expectNoComplaint(field);
  await lab.press("all");
  expect(verifies(await lab.signed())).toBe(true);
  expect((await lab.signed()).key).toBe(key);
});

test("nonce reuse takes any two messages that differ", async ({ lab, page }) => {
  await lab.open("#nonce");
  const [first, second] = await lab.scene("reuse").getByRole("textbox").all();
  const signBoth = async (a, b) => {
    await first.fill(a);
    await second.fill(b);
    await lab.press("reuse");
  };
  for (const pair of [
    ["", markup],
    [otherScripts, ""],
  ]) {
    await signBoth(...pair);
    expect(publicKey(await read(page, "recovered"))).toBe(await read(page, "victim’s key"));
  }
  await signBoth("Same", "Same");
  await expectComplaint(second, /differ/);
  await expect(verdict(page, "reuse")).toHaveCount(0);
  await signBoth("x".repeat(mebibyte + 1), "Short");
  await expectComplaint(first, /1 MiB/);
  await expectNoComplaint(second);
});

test("a malformed key or secret gets a message beside its field, and no verdict", async ({ lab, page }) => {
  await tamper(page, "rogue.scene", (reply) => (window.scene = reply.ok));
  await lab.open("#rogue");
  const { honestKeys } = await page.evaluate(() => window.scene);
  const [key, secret] = await lab.scene("try").getByRole("textbox").all();
  for (const [field, text, message] of [
    [key, "", /no digits/],
    [key, G.toHex().slice(0, -1), /65/],
    [key, `05${xOnly(G)}`, /02 or 03/],
    [key, `02${word(0n)}`, /not on the curve/],
    [key, `02${word(Point.Fp.ORDER)}`, /too large/],
    [key, `04${xOnly(G)}${word(1n)}`, /not on the curve/],
    [key, markup, /"<"/],
    [key, "a".repeat(100_000), /66/],
    [secret, "", /no digits/],
    [secret, "0", /Zero/],
    [secret, "-1", /negative/],
    [secret, word(Fn.ORDER), /too large/],
    [secret, "１２３", /Character 1/],
  ]) {
    await lab.press("fill");
    await field.fill(text);
    await lab.press("try");
    await expectComplaint(field, message);
    await expectNoComplaint(field === key ? secret : key);
    await expect(lab.panel.locator("[data-verdict]")).toHaveCount(0);
  }

  await lab.press("fill");
  await key.fill(` 0x${(await key.inputValue()).toUpperCase()}\u00a0`);
  await key.press("Enter");
  await expectVerdict(page, "unweighted", "danger");

  // This key is well formed, but makes the plain sum infinity, under which nothing verifies.
  await key.fill(sum(honestKeys.map(point)).negate().toHex());
  await lab.press("try");
  await expectVerdict(page, "unweighted", "defended");
});

test("a target that is no usable number gets a message beside its field", async ({ lab, page }) => {
  await lab.open("#nonce");
  const target = lab.scene("steer").getByRole("textbox");
  for (const text of ["", "0", "-5", "1.5", markup, "9".repeat(500)]) {
    await target.fill(text);
    await lab.press("steer");
    await expectComplaint(target, /\w/);
    await expect(lab.panel.locator("[data-verdict]")).toHaveCount(0);
  }
  await target.fill("0xff");
  await lab.press("steer");
  await expectNoComplaint(target);
  expect(await read(page, "R")).toBe(G.multiply(255n).toHex());
});
