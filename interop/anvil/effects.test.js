// For each form that Tutti decodes, its effects are the changes that real contracts then make.
import assert from "node:assert/strict";
import { after } from "node:test";
import { keccak256, parseEventLogs, slice, zeroAddress } from "viem";
import { anyCall, batches, multiSend } from "./effects/batches.js";
import { combinable, increaseAllowance } from "./effects/calls.js";
import { assertEffects, testSeeded } from "./effects/check.js";
import { overridesOf } from "./effects/inspector.js";
import { balance, coin } from "./effects/ledger.js";
import { cancellations, signed } from "./effects/signed.js";
import { swaps } from "./effects/swaps.js";
import { World } from "./effects/world.js";
import { typedJSON } from "./harness/chain.js";
import { stopAll } from "./harness/processes.js";
import { batch, sentByOwner } from "./harness/safe.js";

const world = await World.create();
const { chain, signer, strangers, safe } = world;
const testForm = (name, form) => testSeeded(world, name, async (scene) => assertEffects(world, await form(scene)));
after(stopAll);

const swapForms = swaps(world.router);
const direct = { ...combinable, "ERC-20 increaseAllowance": increaseAllowance, ...swapForms, ...batches };
for (const [name, form] of Object.entries(direct)) testForm(name, form);

for (const [name, form] of Object.entries(signed)) {
  testForm(`${name}, as typed data`, async (scene) => {
    const sender = scene.dice.pick(...strangers);
    const { typed, redeem, takeAll } = form(scene, sender);
    const signature = await chain.sign(signer, typed);
    if (!takeAll) return { typed, sender, call: redeem(signature) };
    await assert.rejects(chain.rpc("eth_call", { from: sender, ...takeAll(signature, 1n) }, "latest"), /reverted/);
    return { typed, sender, call: takeAll(signature, 0n), takesAll: true };
  });
  testForm(`${name}, as a call`, async ({ dice, as }) => {
    const owner = dice.pick(...strangers);
    const { typed, redeem } = form(as(owner), signer);
    return { call: redeem(await chain.sign(owner, typed)) };
  });
}

testSeeded(world, "a cancellation has no effect, and moves nothing", async (scene) => {
  for (const call of await cancellations(scene)) {
    const { summary, after } = await world.try({ call });
    assert.deepEqual([summary.Effects ?? [], after], [[], world.before]);
  }
});

const asModule = (method) => (call) => ({ call: method(...safe.arguments(call).slice(0, 4)) });
const throughSafe = {
  SafeTx: async (call) => {
    const typed = await safe.typed(call);
    return { typed, sender: strangers[0], call: safe.execute(call, await chain.sign(signer, typed)) };
  },
  execTransaction: (call) => ({ call: safe.execute(call, sentByOwner(signer)) }),
  execTransactionFromModule: asModule(safe.contract.execTransactionFromModule),
  execTransactionFromModuleReturnData: asModule(safe.contract.execTransactionFromModuleReturnData),
};
const anyOf = (forms) => (scene) => scene.dice.pick(...Object.values(forms))(scene);
const ofSafe = { "a call": anyCall, "a swap": anyOf(swapForms), "a batch": anyOf(batches), MultiSend: multiSend };
for (const [outer, wrap] of Object.entries(throughSafe)) {
  for (const [inner, form] of Object.entries(ofSafe)) {
    testForm(`${outer} of ${inner}`, async (scene) => {
      const trial = await form(scene.as(safe.address));
      return { ...trial, ...(await wrap(trial.call)) };
    });
  }
}

testSeeded(world, "the three hashes of a SafeTx are the contract's own", async ({ dice, other }) => {
  const gas = { safeTxGas: dice.amount(256), baseGas: dice.amount(256), gasPrice: dice.allowance(256) };
  const call = { to: other(), value: dice.amount(256), data: dice.bytes(), operation: dice.below(2), ...gas };
  const typed = await safe.typed({ ...call, gasToken: other(), refundReceiver: other() });
  typed.message.nonce = dice.amount(256);
  const args = [...safe.arguments(typed.message), typed.message.nonce];
  const preimage = await chain.read(safe.contract, "encodeTransactionData", ...args);
  const shown = Object.fromEntries(
    (await world.inspect(typedJSON(typed))).Lines.map((line) => [line.Label, line.Text]),
  );
  assert.equal(shown["domain hash"], await chain.read(safe.contract, "domainSeparator"));
  assert.equal(shown["message hash"], slice(preimage, 34));
  assert.equal(shown.safeTxHash, await chain.read(safe.contract, "getTransactionHash", ...args));
  assert.equal(shown.safeTxHash, keccak256(preimage));
});

const trySafe = async ({ dice }, call) =>
  world.try(await dice.pick(throughSafe.SafeTx, throughSafe.execTransaction)(call));
const eventsOf = ({ logs }) => parseEventLogs({ abi: safe.contract.abi, logs }).map(({ eventName }) => eventName);

const sentinel = "0x0000000000000000000000000000000000000001";
const changes = [
  ["AddedOwner", "addOwnerWithThreshold", world.router.address, 1n],
  ["RemovedOwner", "removeOwner", signer, strangers[0], 1n],
  ["RemovedOwner", "swapOwner", signer, strangers[0], world.router.address],
  ["ChangedThreshold", "changeThreshold", 2n],
  ["EnabledModule", "enableModule", strangers[0]],
  ["DisabledModule", "disableModule", sentinel, signer],
  ["ChangedGuard", "setGuard", zeroAddress],
  ["ChangedFallbackHandler", "setFallbackHandler", strangers[0]],
];
for (const [event, name, ...args] of changes) {
  testSeeded(world, `a Safe's ${name} needs safe-change, also when padded or in a batch`, async (scene) => {
    const change = safe.contract[name](...args);
    const padded = { ...change, data: `${change.data}00` };
    const hidden = batch(world.multiSendCallOnly, [anyCall(scene.as(safe.address)).call, change]);
    for (const call of [change, padded, hidden]) {
      const { summary, receipt } = await trySafe(scene, call);
      assert.ok(eventsOf(receipt).includes(event));
      assert.deepEqual(overridesOf(summary), ["safe-change"]);
    }
  });
}

testSeeded(world, "a delegatecall of other code needs its override", async (scene) => {
  const value = scene.dice.amount(64);
  const payment = batch(world.multiSendCallOnly, [{ to: strangers[1], value }]);
  const { summary, after } = await trySafe(scene, batch(world.multiSend, [payment]));
  assert.equal(world.before[balance(safe.address, coin)] - after[balance(safe.address, coin)], value);
  assert.deepEqual(overridesOf(summary), ["delegatecall"]);
  assert.ok(summary.Effects.some(({ Action, To }) => Action === "call" && To === world.multiSend.address));
});

testSeeded(world, "a gas refund needs its override, and is a transfer with no amount", async (scene) => {
  const asset = scene.dice.pick(coin, scene.token().address);
  const refund = { safeTxGas: 100_000n, gasPrice: scene.dice.amount(), gasToken: asset || zeroAddress };
  const { summary, after } = await trySafe(scene, { to: safe.address, ...refund, refundReceiver: strangers[1] });
  const changed = Object.keys(after).filter((name) => after[name] !== world.before[name]);
  const [transfer, ...more] = summary.Effects.filter(({ Action }) => Action === "transfer");
  assert.deepEqual(changed, [balance(transfer.Owner, transfer.Asset), balance(transfer.To, transfer.Asset)]);
  assert.deepEqual([transfer.Amount, more, overridesOf(summary)], [null, [], ["safe-refund"]]);
});
