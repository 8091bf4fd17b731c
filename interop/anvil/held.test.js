// Unmodified ethers and viem resend a payment that people must approve.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { deployer } from "./harness/chain.js";
import { usdcUnits } from "./harness/contracts.js";
import { stopAll } from "./harness/processes.js";
import { startTeam, supplier } from "./harness/team.js";
import { ethersWallet } from "./wallets/ethers.js";
import { viemWallet } from "./wallets/viem.js";

const changePolicy = () =>
  readFileSync(new URL("wallets/policy.toml", import.meta.url), "utf8")
    .replace("[[rule]]", "[[rule]]\napprove = true")
    .replace('max = "1_000_000_000" }', 'max = "2_000_000_000_000" }');
const { chain, guide, account, usdc, url } = await startTeam({ safeThreshold: 1, changePolicy });
const wallets = { ethers: await ethersWallet(url), viem: await viemWallet(url) };
after(stopAll);

const usdcOf = (holder) => chain.read(usdc, "balanceOf", holder);
const nonce = async () => Number(await chain.rpc("eth_getTransactionCount", account, "latest"));

/** Both libraries keep the service's answer somewhere in their error. */
const answerIn = (error) => error.error?.data ?? error.walk(({ data }) => data?.state).data;

for (const [library, wallet] of Object.entries(wallets)) {
  // The whole balance goes, so that the payment could not be made again, and its estimate reverts once it is mined.
  test(`${library} has a resent payment held once and paid once`, async () => {
    await chain.send(deployer, usdc.mint(account, usdcUnits(5)));
    const [first, before, amount] = [await nonce(), await usdcOf(supplier), await usdcOf(account)];
    const pay = () => wallet.write(usdc, "transfer", supplier, amount);

    const ids = new Set();
    for (let tries = 0; tries < 3; tries++) {
      const { id, state } = await pay().then(assert.fail, answerIn);
      assert.equal(state, "pending");
      ids.add(id);
      await chain.rpc("anvil_mine"); // which moves the base fee
    }
    assert.deepEqual([ids.size, await nonce()], [1, first]);

    await Promise.all(["bob", "carol"].map((person) => guide.shell(person, "tutti approve team").succeeds()));
    while ((await nonce()) === first) await setTimeout(50);
    const receipt = await pay();
    const sent = await chain.rpc("eth_getTransactionByHash", receipt.hash ?? receipt.transactionHash);
    assert.deepEqual([Number(sent.nonce), await nonce(), await usdcOf(supplier)], [first, first + 1, before + amount]);
  });
}
