import { getTransferSolInstruction } from "@solana-program/system";
import * as token from "@solana-program/token-2022";
import { TOKEN, tokenPrograms } from "../harness/holdings.js";

const WRAPPED_SOL = "So11111111111111111111111111111111111111112";
const decimals = 6;

const exported = { ...token };

/** Builds instructions for one of the two programs, whose shared ones have the same bytes. */
const builder = (programAddress) => (name, input) => exported[`get${name}Instruction`](input, { programAddress });

async function associate(w, owner, mint, tokenProgram) {
  const [ata] = await token.findAssociatedTokenPda({ owner, mint, tokenProgram });
  return [ata, token.getCreateAssociatedTokenIdempotentInstruction({ payer: w.key, ata, owner, mint, tokenProgram })];
}

/** Makes a mint, an account of the key's with tokens in it, and one of a stranger's. */
async function issue(w, program, feePoints) {
  const build = builder(program);
  const [mint, create] = await w.create(program, feePoints ? 278 : 82);
  const fees = { transferFeeConfigAuthority: null, withdrawWithheldAuthority: null, maximumFee: 1n << 60n };
  const extensions = feePoints
    ? [build("InitializeTransferFeeConfig", { mint, ...fees, transferFeeBasisPoints: feePoints })]
    : [];
  const settings = { mint, decimals, mintAuthority: w.me, freezeAuthority: w.dice.pick(null, w.me) };
  const initialize = build(w.dice.pick("InitializeMint", "InitializeMint2"), settings);
  await w.run([create, ...extensions, initialize], { unknown: Boolean(feePoints), stays: !feePoints });
  const [source, createOurs] = await associate(w, w.me, mint, program);
  const [destination, createTheirs] = await associate(w, w.stranger.address, mint, program);
  const supply = { mint, token: source, mintAuthority: w.key, amount: 1n << 50n, decimals };
  await w.run([createOurs, createTheirs, build(w.dice.pick("MintTo", "MintToChecked"), supply)], { loads: false });
  return { mint, source, destination, account: source, authority: w.key, owner: w.key, decimals };
}

export async function tokens(w) {
  const program = w.dice.pick(...tokenPrograms);
  const [build, held] = [builder(program), await issue(w, program)];
  for (const name of w.dice.shuffled([
    "Transfer",
    "TransferChecked",
    "Burn",
    "BurnChecked",
    "Approve",
    "ApproveChecked",
  ])) {
    await w.run([build(name, { ...held, delegate: w.stranger.address, amount: w.dice.amount() })]);
  }
  await w.run([build("Revoke", held)], { stays: true });
  await w.run([build("WithdrawExcessLamports", { ...held, source: held.mint, destination: w.stranger.address })]);
  const newAuthority = w.dice.pick(null, w.stranger.address);
  await w.run([build("SetAuthority", { owned: held.mint, owner: w.key, authorityType: 0, newAuthority })]);
}

export async function transfersWithFees(w) {
  const points = 1 + w.dice.below(10_000);
  const held = await issue(w, token.TOKEN_2022_PROGRAM_ADDRESS, points);
  const amount = w.dice.amount();
  const fee = (amount * BigInt(points) + 9_999n) / 10_000n;
  await w.run([token.getTransferCheckedWithFeeInstruction({ ...held, amount, fee })]);
  await w.run([token.getTransferCheckedInstruction({ ...held, amount })]);
}

const build = builder(TOKEN);

export async function wrapping(w) {
  const [account, create] = await associate(w, w.me, WRAPPED_SOL, TOKEN);
  const deposit = getTransferSolInstruction({ source: w.key, destination: account, amount: w.lamports() });
  await w.run([create, deposit, build("SyncNative", { account })], { stays: true, loads: false });
  for (const amount of [w.dice.amount(30), null]) {
    const destination = w.dice.pick(w.me, w.stranger.address);
    const unwrap = build("UnwrapLamports", { source: account, destination, authority: w.key, amount });
    await w.run([unwrap], { stays: destination === w.me });
  }
  await w.run([build("CloseAccount", { account, destination: w.me, owner: w.key })], { stays: true });
}

export async function wrappedSOLChangingHands(w) {
  const other = w.stranger.address;
  const open = async (owner) => {
    const [account, create] = await w.create(TOKEN, 165);
    const fix = w.dice.pick([], [build("InitializeImmutableOwner", { account })]);
    const initialize = build(`InitializeAccount${w.dice.pick("", 2, 3)}`, { account, mint: WRAPPED_SOL, owner });
    await w.run([create, ...fix, initialize], { stays: owner === w.me });
    return account;
  };
  await open(other);
  await w.run([build("CloseAccount", { account: await open(w.me), destination: other, owner: w.key })]);
  for (const authorityType of [token.AuthorityType.AccountOwner, token.AuthorityType.CloseAccount]) {
    await w.run([build("SetAuthority", { owned: await open(w.me), owner: w.key, authorityType, newAuthority: other })]);
  }
}
