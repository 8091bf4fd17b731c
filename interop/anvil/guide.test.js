// Runs docs/guides/safe.md, and then holds its policy against what it must deny and sign.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { maxUint160, parseEther } from "viem";
import { deployer, forever } from "./harness/chain.js";
import { usdcUnits } from "./harness/contracts.js";
import { allowancePermit } from "./harness/permit2.js";
import { stopAll } from "./harness/processes.js";
import { batch, delegatecall, sentByOwner } from "./harness/safe.js";
import { startTeam, stranger, supplier } from "./harness/team.js";
import { ethersWallet } from "./wallets/ethers.js";

const team = await startTeam({ safeThreshold: 1 });
const { chain, guide, account, safe, usdc, weth, router, permit2 } = team;
const wallet = await ethersWallet(team.url);
after(stopAll);

const usdcOf = (holder) => chain.read(usdc, "balanceOf", holder);
const overLimit = "would pass its limit";

/** Takes the words that the page's table gives for a request. */
const promised = (request) => new RegExp(`^\\| ${request}.* \\| \`(.+)\` \\|$`, "m").exec(guide.text)[1];

const assertDenied = (request, reason) =>
  assert.rejects(request, ({ error }) => {
    assert.deepEqual([error?.data?.error?.code, error?.data?.error?.rule], ["denied", "daily"]);
    assert.ok(error.message.includes(reason), error.message);
    return true;
  });

async function assertFails(reason) {
  const { alice } = await guide.start();
  await assert.rejects(alice.succeeds(), new RegExp(reason));
}

async function assertMined(output) {
  const [hash] = /^0x\w{64}/.exec(output);
  assert.equal((await (await wallet.provider.getTransaction(hash)).wait()).status, 1);
}

const swap = (whole, to) =>
  wallet.write(router, "swapExactTokensForTokens", usdcUnits(whole), 1n, [usdc.address, weth.address], to, forever);

const permitOf = (amount, spender) => {
  const details = { token: usdc.address, amount, expiration: forever, nonce: 0 };
  return { details, spender, sigDeadline: forever };
};
const signPermit = (permit) => wallet.signTypedData(allowancePermit(permit));
const signForSafe = async (call) => wallet.signTypedData(await safe.typed(call));
const executeForSafe = (call) => wallet.send(safe.execute(call, sentByOwner(account)));

test("the router's allowance waits for two operators", async () => {
  guide.save("js", "allow.mjs");
  await assertFails("approv");
  assert.equal(await chain.read(usdc, "allowance", account, router.address), 0n);
  await guide.run();
  await assertMined((await guide.run()).alice);
  assert.equal(await chain.read(usdc, "allowance", account, router.address), usdcUnits(100_000));
  assert.equal(await chain.rpc("eth_getTransactionCount", account, "latest"), "0x1");
});

test("the page's swap is made once, and a second is over the limit", async () => {
  const before = await usdcOf(account);
  guide.save("js", "swap.mjs");
  const { alice } = await guide.run();
  await assertMined(alice);
  assert.match(alice, /\b600000000\b/);
  await assertFails(overLimit);
  assert.equal(before - (await usdcOf(account)), usdcUnits(600));
  assert.ok((await chain.read(weth, "balanceOf", account)) > 0n);
  assert.deepEqual(guide.blocks, []);
});

test("a Safe delegatecall is denied, even of what a plain call may do", async () => {
  const payment = { to: supplier, value: parseEther("1") };
  const disguised = { ...usdc.transfer(supplier, 0n), to: stranger, operation: delegatecall };
  for (const call of [disguised, batch(team.multiSend, [payment])]) {
    await assertDenied(signForSafe(call), promised("A Safe delegatecall"));
    await assertDenied(executeForSafe(call), promised("A Safe delegatecall"));
  }
});

test("a swap of 90,000 USDC to a stranger is denied for either fault, and a small one to ourselves is made", async () => {
  await assertDenied(swap(90_000, stranger), promised("A swap of 90,000"));
  await assertDenied(swap(100, stranger), promised("A swap of 90,000"));
  await assertDenied(swap(90_000, account), "is above its max of 1000000000");
  const before = await usdcOf(account);
  await swap(100, account);
  assert.equal(before - (await usdcOf(account)), usdcUnits(100));
});

test("an unlimited Permit2 is denied, and a small one to the supplier works", async () => {
  await assertDenied(signPermit(permitOf(maxUint160, supplier)), promised("An unlimited Permit2"));
  for (const amount of [maxUint160, 1n]) {
    await assertDenied(signPermit(permitOf(amount, stranger)), "is not among those in to");
  }
  const permit = permitOf(usdcUnits(100), supplier);
  await chain.send(supplier, permit2.permit(account, permit, await signPermit(permit)));
  const [allowed] = await chain.read(permit2, "allowance", account, usdc.address, supplier);
  assert.equal(allowed, usdcUnits(100));
});

test("a Safe transaction of 50 ether is denied, and small ones are made until 5 ether are spent", async () => {
  const pay = (ether, to = supplier) => ({ to, value: parseEther(ether) });
  const before = await chain.coin(safe.address);
  for (const request of [signForSafe, executeForSafe]) {
    await assertDenied(request(pay("50")), promised("A Safe transaction of 50"));
    await assertDenied(request(pay("1", stranger)), "is not among those in to");
  }
  await chain.send(deployer, safe.execute(pay("2"), await signForSafe(pay("2"))));
  await executeForSafe(pay("3"));
  await assertDenied(executeForSafe(pay("0.001")), overLimit);
  assert.equal(before - (await chain.coin(safe.address)), parseEther("5"));
});

test("swaps and permits use up one daily limit, to the last unit", async () => {
  await assertDenied(swap(201, account), overLimit);
  await swap(200, account);
  await assertDenied(signPermit(permitOf(1n, supplier)), overLimit);
});
