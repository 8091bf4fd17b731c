import assert from "node:assert/strict";
import * as kit from "@solana/kit";
import { getCreateAccountInstruction, getCreateAccountWithSeedInstruction } from "@solana-program/system";
import { FailedTransactionMetadata, LiteSVM } from "litesvm";
import { checkLosses } from "./check.js";
import { compile } from "./compile.js";
import { holdingOf } from "./holdings.js";
import { signerOf, startTutti } from "./tutti.js";

export const SOL = 10n ** 9n;

/** A chain on which every transaction is signed by Tutti, and compared with its summary. */
export class World {
  svm = new LiteSVM().withNativeMints();
  bases = new Map();
  executed = new Map();

  static async start(dice) {
    const world = Object.assign(new World(), { dice, tutti: await startTutti(dice.word()) });
    world.me = world.tutti.address;
    world.key = kit.createNoopSigner(world.me);
    world.stranger = await world.newSigner();
    world.table = (await world.newSigner()).address;
    world.svm.airdrop(world.me, 900_000n * SOL);
    world.svm.airdrop(world.stranger.address, 1000n * SOL);
    world.svm.warpToSlot(world.svm.getClock().slot + 1n);
    return world;
  }

  newSigner() {
    return signerOf(this.dice.word());
  }

  /** Enough for any rent here, and for a delegation. */
  lamports() {
    return 3n * SOL + this.dice.amount(30);
  }

  async derive(programAddress) {
    const seed = this.dice.word().slice(2, 18 + this.dice.below(17));
    const address = await kit.createAddressWithSeed({ baseAddress: this.me, seed, programAddress });
    this.bases.set(address, this.me);
    return { address, seed };
  }

  /** Returns a new address, and the instruction that creates it with a key pair or a seed. */
  async create(programAddress, space, lamports = this.lamports()) {
    const common = { payer: this.key, space, programAddress };
    if (this.dice.pick(true, false)) {
      const newAccount = await this.newSigner();
      return [newAccount.address, getCreateAccountInstruction({ ...common, newAccount, lamports })];
    }
    const { address, seed } = await this.derive(programAddress);
    const derived = { newAccount: address, base: this.me, seed, amount: lamports };
    return [address, getCreateAccountWithSeedInstruction({ ...common, ...derived })];
  }

  /** Sends what others can do by themselves. */
  async runWithoutKey(payer, instructions, priorityFeeLamports = 0n) {
    const config = { computeUnitLimit: 1_000_000, loadedAccountsDataSizeLimit: 1 << 24, priorityFeeLamports };
    const lifetime = { blockhash: this.svm.latestBlockhash() };
    const message = kit.pipe(
      kit.createTransactionMessage({ version: 1 }),
      (m) => kit.setTransactionMessageFeePayerSigner(payer, m),
      (m) => kit.setTransactionMessageLifetimeUsingBlockhash(lifetime, m),
      (m) => kit.appendTransactionMessageInstructions(instructions, m),
      (m) => kit.setTransactionMessageConfig(config, m),
    );
    const result = this.svm.sendTransaction(await kit.signTransactionMessageWithSigners(message));
    assert(!(result instanceof FailedTransactionMetadata), result.toString());
  }

  /** With `stays`, the summary must also say that nothing leaves the key. With `fails`, the chain must refuse. */
  async run(instructions, options = {}) {
    const { transaction, entries } = await compile(this, instructions, options);
    const { summary, signed } = await this.tutti.sign(kit.getTransactionEncoder().encode(transaction));
    const resolve = (name) => name.replace(/lookup:\w+:(\d+)/, (_, index) => entries[index]);
    const effects = (summary.Effects ?? []).map((e) => ({ ...e, To: resolve(e.To), Asset: resolve(e.Asset) }));
    const written = instructions.flatMap((i) => i.accounts ?? []).filter((account) => account.role & 1);
    const addresses = [...new Set([this.me, ...written.map((account) => account.address)])];
    const holdings = () => addresses.map((address) => holdingOf(this.svm, address, this.bases));

    const before = holdings();
    const result = this.svm.sendTransaction(kit.getTransactionDecoder().decode(signed));
    const after = holdings();
    this.svm.expireBlockhash();
    const steps = summary.Outputs.map((output) => output.type);
    try {
      assert.equal(result instanceof FailedTransactionMetadata, Boolean(options.fails), result.toString());
      assert(options.unknown || !steps.includes("unknown"), "a step is unknown");
      checkLosses({ key: this.me, before, after, effects, fee: summary.Fee });
      assert(!options.stays || effects.every((e) => e.Own || e.Action === "stake"), "it does not look harmless");
    } catch (error) {
      error.message += `\n${summary.Title}\n${summary.Lines.map((line) => line.Text).join("\n")}`;
      throw error;
    }
    for (const step of options.fails ? [] : steps) this.executed.set(step, (this.executed.get(step) ?? 0) + 1);
    const paid = before.reduce((total, { lamports }, i) => total + lamports - after[i].lamports, 0n);
    return { summary, effects, paid };
  }
}
