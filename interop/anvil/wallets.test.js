// Unmodified ethers and viem use a 2-of-3 service through its URL alone. The results are read from anvil directly.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { verifyMessage } from "ethers";
import { concat, keccak256, parseEther, toBytes, zeroAddress } from "viem";
import { contract, deployer, forever } from "./harness/chain.js";
import { preset, usdcUnits } from "./harness/contracts.js";
import { allowancePermit, transferPermit } from "./harness/permit2.js";
import { stopAll } from "./harness/processes.js";
import { batch, inOwnerOrder } from "./harness/safe.js";
import { coOwner, startTeam, supplier } from "./harness/team.js";
import { ethersWallet } from "./wallets/ethers.js";
import { viemWallet } from "./wallets/viem.js";

const changePolicy = () => readFileSync(new URL("wallets/policy.toml", import.meta.url), "utf8");
const team = await startTeam({ safeThreshold: 2, changePolicy });
const { chain, account, safe, usdc, weth, router, permit2, safeSingleton } = team;
const wallets = { ethers: await ethersWallet(team.url), viem: await viemWallet(team.url) };
after(stopAll);

const amount = usdcUnits(25);
const value = parseEther("0.25");
const usdcOf = (holder) => chain.read(usdc, "balanceOf", holder);
const nonce = async () => Number(await chain.rpc("eth_getTransactionCount", account, "latest"));
const code = () => chain.rpc("eth_getCode", account, "latest");
const delegation = concat(["0xef0100", safeSingleton.address.toLowerCase()]);

/** Sends many payments at once, some of them alike, and checks that each is made exactly once. */
async function payAtOnce(senders, payee) {
  const [first, values] = [await nonce(), senders.map((_, index) => BigInt(1 + (index % 7)))];
  await Promise.all(senders.map((wallet, index) => wallet.send({ to: payee, value: values[index] })));
  assert.equal(await nonce(), first + senders.length);
  assert.equal(
    await chain.coin(payee),
    values.reduce((sum, paid) => sum + paid),
  );
}

const newPayee = (name) => keccak256(toBytes(name)).slice(0, 42);

for (const [library, wallet] of Object.entries(wallets)) {
  const scenario = (name, run) => test(`${library} ${name}`, () => run(newPayee(library + name)));

  scenario("sends ether", async (payee) => {
    assert.equal(wallet.address, account);
    await wallet.send({ to: payee, value });
    assert.equal(await chain.coin(payee), value);
  });

  scenario("sends a token", async (payee) => {
    await wallet.write(usdc, "transfer", payee, amount);
    assert.equal(await usdcOf(payee), amount);
  });

  scenario("signs a transaction that someone else broadcasts, and a message", async (payee) => {
    await chain.rpc("eth_sendRawTransactionSync", await wallet.signTransaction({ to: payee, value }));
    assert.equal(await chain.coin(payee), value);
    assert.equal(verifyMessage(library, await wallet.signMessage(library)), account);
  });

  scenario("deploys a contract", async (payee) => {
    const artifact = preset("ERC20PresetFixedSupply");
    const address = await wallet.deploy(artifact, "Shares", "SHARE", amount, payee);
    assert.equal(await chain.read(contract(address, artifact.abi), "balanceOf", payee), amount);
  });

  scenario("swaps, but not below the price that the policy states", async (payee) => {
    const path = [usdc.address, weth.address];
    const [, quote] = await chain.read(router, "getAmountsOut", amount, path);
    await wallet.write(usdc, "approve", router.address, amount);
    const swap = (least) => wallet.write(router, "swapExactTokensForTokens", amount, least, path, payee, forever);
    await assert.rejects(swap(quote / 3n), /its condition does not hold/);
    await swap(quote);
    assert.equal(await chain.read(weth, "balanceOf", payee), quote);
  });

  scenario("uses Permit2's allowances and its one-time transfers", async (payee) => {
    await wallet.write(usdc, "approve", permit2.address, 2n * amount);
    const [, , next] = await chain.read(permit2, "allowance", account, usdc.address, supplier);
    const details = { token: usdc.address, amount, expiration: forever, nonce: next };
    const standing = { details, spender: supplier, sigDeadline: forever };
    await chain.send(
      supplier,
      permit2.permit(account, standing, await wallet.signTypedData(allowancePermit(standing))),
    );
    await chain.send(supplier, permit2.transferFrom(account, payee, amount, usdc.address));

    const once = {
      permitted: { token: usdc.address, amount },
      spender: supplier,
      nonce: BigInt(payee),
      deadline: forever,
    };
    const signature = await wallet.signTypedData(transferPermit(once));
    await chain.send(supplier, permit2.permitTransferFrom(once, [payee, amount], account, signature));
    assert.equal(await usdcOf(payee), 2n * amount);
  });

  scenario("signs and executes a batch of a 2-of-2 Safe", async (payee) => {
    const call = batch(team.multiSendCallOnly, [{ to: payee, value }, usdc.transfer(payee, amount)]);
    const typed = await safe.typed(call);
    const signatures = { [account]: await wallet.signTypedData(typed), [coOwner]: await chain.sign(coOwner, typed) };
    await wallet.write(safe.contract, "execTransaction", ...safe.arguments(call), inOwnerOrder(signatures));
    assert.deepEqual([await chain.coin(payee), await usdcOf(payee)], [value, amount]);
  });

  scenario("delegates and revokes by EIP-7702", async () => {
    await wallet.delegate(safeSingleton.address);
    assert.equal(await code(), delegation);
    await wallet.delegate(zeroAddress);
    assert.equal(await code(), "0x");
  });

  scenario("signs an authorization that a sponsor sends", async (payee) => {
    for (const [address, expected] of [
      [safeSingleton.address, delegation],
      [zeroAddress, "0x"],
    ]) {
      const authorization = await wallet.request("eth_signAuthorization", account, { address });
      await chain.send(deployer, { to: payee, authorizationList: [authorization] });
      assert.equal(await code(), expected);
    }
  });

  scenario("is told why a payment is denied, and loses no nonce", async (payee) => {
    await assert.rejects(wallet.send({ to: payee, value: parseEther("2") }), /above its max/);
    await payAtOnce([wallet], payee);
  });
}

test("ethers and viem send at the same time", () =>
  payAtOnce(Array(8).fill(Object.values(wallets)).flat(), newPayee("both")));

test("ethers sends 100 payments in one batch", async () => {
  const sendsInBatch = [];
  const wallet = await ethersWallet(team.url); // with no earlier call left to take a place in the batch
  await wallet.provider.on("debug", ({ payload = [] }) => {
    sendsInBatch.push([payload].flat().filter(({ method }) => method === "eth_sendTransaction").length);
  });
  await payAtOnce(Array(100).fill(wallet), newPayee("batch"));
  assert.equal(Math.max(...sendsInBatch), 100);
});
