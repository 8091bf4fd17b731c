// Who holds what, read from the chain's accounts alone.
import { unwrapOption } from "@solana/kit";
import { getStakeStateAccountDecoder, STAKE_PROGRAM_ADDRESS } from "@solana-program/stake";
import { getNonceDecoder, SYSTEM_PROGRAM_ADDRESS } from "@solana-program/system";
import { getMintDecoder, getTokenDecoder, TOKEN_2022_PROGRAM_ADDRESS } from "@solana-program/token-2022";

export const TOKEN = "TokenkegQfeZyiNwAJbNbGKPFXCWuBvf9Ss623VQ5DA";
export const tokenPrograms = [TOKEN, TOKEN_2022_PROGRAM_ADDRESS];
const ANYONE = "anyone";

function ofStake(data, clock) {
  const { state } = getStakeStateAccountDecoder().decode(data);
  if (!state.fields) return { holders: [ANYONE] };
  const { authorized, lockup } = state.fields[0];
  const isLocked = lockup.epoch > clock.epoch || lockup.unixTimestamp > clock.unixTimestamp;
  return { holders: [authorized.staker, authorized.withdrawer, ...(isLocked ? [lockup.custodian] : [])] };
}

function ofToken(data) {
  const present = (...options) => options.map((option) => unwrapOption(option)).filter(Boolean);
  if (data.every((byte) => byte === 0)) return { holders: [ANYONE] };
  if (data.length === 82 || data[165] === 1) {
    const mint = getMintDecoder().decode(data);
    return { holders: [unwrapOption(mint.mintAuthority) ?? ANYONE, ...present(mint.freezeAuthority)] };
  }
  const { owner, closeAuthority, mint, amount, isNative, delegate, delegatedAmount } = getTokenDecoder().decode(data);
  const tokens = unwrapOption(isNative) === null ? { mint, amount } : {}; // wrapped SOL is among the lamports
  return { holders: [owner, ...present(closeAuthority)], delegate: unwrapOption(delegate), delegatedAmount, ...tokens };
}

/** `holders` are all who have a say over the account. `bases` maps a derived address to who signs for it. */
export function holdingOf(svm, address, bases) {
  const { exists, lamports, data, programAddress } = svm.getAccount(address);
  const plain = { address, lamports: exists ? lamports : 0n, holders: [bases.get(address) ?? address] };
  if (!exists || lamports === 0n) return plain;
  if (programAddress === STAKE_PROGRAM_ADDRESS) return { ...plain, ...ofStake(data, svm.getClock()) };
  if (tokenPrograms.includes(programAddress)) return { ...plain, ...ofToken(data) };
  if (programAddress !== SYSTEM_PROGRAM_ADDRESS) return { ...plain, holders: [programAddress] };
  if (data.length === 0) return plain;
  const nonce = getNonceDecoder().decode(data);
  const feePayers = bases.has(address) ? [] : [address];
  return { ...plain, holders: [nonce.state ? nonce.authority : ANYONE, ...feePayers] };
}
