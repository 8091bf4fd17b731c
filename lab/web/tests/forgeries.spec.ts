import { anySize, expect, test } from "./support/fixtures";
import { action, expectVerdict, read, readAll, rows, shown, verdict } from "./support/lab";
import { challenge, G, point, scalar, sha256, verifies } from "./support/maths";
import { forgeWithWagner } from "./support/states";
import { tamper } from "./support/workers";

const card = (page, attack) => page.locator(`[data-attack="${attack}"]`);

async function openAdvanced(lab) {
  await lab.open("#nonce");
  await lab.unfold(lab.scene("forge"));
}

/** Checks what both forgeries share, and returns the signature and the victim's log. */
async function checkForgery(page, attack, runs) {
  const result = verdict(page, attack);
  await expectVerdict(page, attack, "danger");
  await expect(result).toContainText(new RegExp(`\\b${runs + 1}\\b.*\\b${runs}\\b`));
  await expect(shown(result, "duration")).toHaveText(/^[\d,]+ ms$/);
  await expect(card(page, attack).locator("tbody tr")).toHaveCount(runs);
  const [message, log] = [await result.locator("q").textContent(), await rows(card(page, attack).getByRole("table"))];
  expect(log.map(([signed]) => signed)).not.toContain(message);
  expect(new Set(log.map(([, nonce]) => nonce.slice(2))).size).toBe(runs);
  const [key, digest, signature] = await Promise.all(
    ["key", "digest", "signature"].map((name) => read(result, `${attack} ${name}`)),
  );
  expect(digest).toBe(sha256(message));
  return { key, digest, signature, log };
}

test("the advanced section starts folded, and compares the two attacks", async ({ lab, page }) => {
  await lab.open("#nonce");
  await expect(action(page, "ros")).toBeHidden();
  await lab.unfold(lab.scene("forge"));
  const comparison = await rows(lab.scene("forge").getByRole("table"));
  expect(comparison.map((row) => row.slice(1))).toEqual(
    expect.arrayContaining([
      ["4", "256"],
      [expect.stringMatching(/21.*30.*2(⁸⁵|85)/), "Uncut"],
    ]),
  );
  await expect(action(page, "bits")).toHaveAttribute("min", "21");
  await expect(action(page, "bits")).toHaveAttribute("max", "30");
});

test("Wagner's attack makes a fifth signature from four, with a challenge labelled as cut", async ({ lab, page }) => {
  await openAdvanced(lab);
  for (const bits of [21, 27, 30]) {
    await action(page, "bits").fill(String(bits));
    await forgeWithWagner(lab);
    await expect(verdict(page, "wagner")).toContainText(`${bits} bits`);
    const { key, digest, signature, log } = await checkForgery(page, "wagner", 4);
    const [r, s] = [signature.slice(0, 64), signature.slice(64)];
    const e = challenge(r, key, digest) >> BigInt(256 - bits);
    expect(G.multiply(scalar(s)).toHex()).toBe(point(r).add(point(key).multiply(e)).toHex());
    expect(verifies({ key, digest, signature })).toBe(false);

    const numbers = (text) => text.replaceAll(",", "").match(/\d+/g).map(BigInt);
    const logged = log.flatMap(([, , cut]) => numbers(cut));
    expect(logged.reduce((a, b) => a + b)).toBe(e);
    expect(numbers(await read(page, "sum"))).toEqual([...logged, e]);
  }
});

test("a search without an exact answer claims no forgery", anySize, async ({ lab, page }) => {
  await tamper(page, "forge.single", (reply) => Object.assign(reply.ok, { signed: null, verified: false }));
  await openAdvanced(lab);
  await lab.press("wagner");
  await expectVerdict(page, "wagner", "neutral");
  await expect(shown(page, "wagner signature")).toHaveCount(0);
});

test("the ROS attack forges a real BIP-340 signature from 256 runs", async ({ lab, page }) => {
  await openAdvanced(lab);
  await lab.press("ros");
  await lab.unfold(card(page, "ros").locator("details"));
  expect(verifies(await checkForgery(page, "ros", 256))).toBe(true);
  await expect(lab.panel.locator("[data-kind=valid]")).toHaveCount(0);
});

test("against nonce pairs, the victim's nonce moves with every guess", async ({ lab, page }) => {
  await openAdvanced(lab);
  for (const attack of ["wagner", "ros"]) {
    await lab.press(`${attack} pairs`);
    await expectVerdict(page, `${attack} pairs`, "defended");
    await expect(shown(card(page, attack), "duration")).toHaveText(/^[\d,]+ ms$/);
    const nonces = await readAll(card(page, attack), "victim nonce");
    expect(nonces.length).toBeGreaterThan(2);
    expect(new Set(nonces).size).toBe(nonces.length);
  }
});
