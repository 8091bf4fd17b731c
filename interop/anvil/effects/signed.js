// Typed data, with the call that redeems it. Each form takes the scene of the one who signs, and the redeemer.
import { Signature, TypedDataEncoder } from "ethers";
import { parseAbiParameters } from "viem";
import { chainId, forever } from "../harness/chain.js";
import { allowancePermit, transferPermit } from "../harness/permit2.js";

function tokenData(token, [name, version], primaryType, members, message) {
  const domain = { name, version, chainId, verifyingContract: token.address };
  return { domain, types: { [primaryType]: parseAbiParameters(members) }, message };
}

const usdcDomain = ["USD Coin", "2"];

function split(signature) {
  const { v, r, s } = Signature.from(signature);
  return [v, r, s];
}

const whole = (signature) => [signature];

function erc2612({ dice, usdc, actor, other }) {
  const message = { owner: actor, spender: other(), value: dice.allowance(256), nonce: 0n, deadline: forever };
  const members = "address owner,address spender,uint256 value,uint256 nonce,uint256 deadline";
  return {
    typed: tokenData(usdc, usdcDomain, "Permit", members, message),
    redeem: (signature) => usdc.permit(actor, message.spender, message.value, forever, ...split(signature)),
  };
}

function daiPermit({ dice, dai, actor, other }) {
  const terms = { nonce: 0n, expiry: dice.pick(0n, forever), allowed: dice.pick(true, false) };
  const message = { holder: actor, spender: other(), ...terms };
  const members = "address holder,address spender,uint256 nonce,uint256 expiry,bool allowed";
  return {
    typed: tokenData(dai, ["DaiLike", "1"], "Permit", members, message),
    redeem: (signature) => dai.permit(...Object.values(message), ...split(signature)),
  };
}

function erc3009(verb, encode) {
  const members = "address from,address to,uint256 value,uint256 validAfter,uint256 validBefore,bytes32 nonce";
  return ({ dice, usdc, actor, other }, redeemer) => {
    const terms = { value: dice.amount(), validAfter: dice.amount(20), validBefore: forever, nonce: dice.word() };
    const message = { from: actor, to: verb === "Receive" ? redeemer : other(), ...terms };
    return {
      typed: tokenData(usdc, usdcDomain, `${verb}WithAuthorization`, members, message),
      redeem: (signature) =>
        usdc[`${verb.toLowerCase()}WithAuthorization`](...Object.values(message), ...encode(signature)),
    };
  };
}

const oneOrAll = (isBatch, items) => (isBatch ? items : items[0]);

function permit2Allowance(isBatch) {
  return ({ dice, permit2, tokens, actor, other }) => {
    const detailsOf = ({ address }) => ({ token: address, amount: dice.allowance(160), expiration: forever, nonce: 0 });
    const permit = {
      details: oneOrAll(isBatch, dice.some(tokens).map(detailsOf)),
      spender: other(),
      sigDeadline: forever,
    };
    return { typed: allowancePermit(permit), redeem: (signature) => permit2.permit(actor, permit, signature) };
  };
}

/** Its type's name sorts before or after TokenPermissions, which moves that in the encoded type. */
function randomWitness({ dice, other }) {
  const witnessTypeName = dice.pick("Order", "Wish");
  const witnessType = { [witnessTypeName]: parseAbiParameters("address recipient,uint256 amount,bytes note") };
  return { witnessTypeName, witnessType, witness: { recipient: other(), amount: dice.amount(), note: dice.bytes() } };
}

function witnessArguments({ types }, { witnessTypeName, witness }) {
  const encoder = TypedDataEncoder.from(types);
  return [encoder.hashStruct(witnessTypeName, witness), encoder.encodeType(encoder.primaryType).split("deadline,")[1]];
}

function permit2Transfer(isBatch, hasWitness) {
  return (scene, spender) => {
    const { dice, permit2, token, actor, other } = scene;
    const permitted = dice.several(() => ({ token: token().address, amount: dice.amount() }));
    const permit = { permitted: oneOrAll(isBatch, permitted), spender, nonce: dice.amount(256), deadline: forever };
    const witness = hasWitness ? randomWitness(scene) : undefined;
    const typed = transferPermit(permit, witness);
    const take = (signature, request) => {
      const start = [permit, oneOrAll(isBatch, permitted.map(request)), actor];
      return witness
        ? permit2.permitWitnessTransferFrom(...start, ...witnessArguments(typed, witness), signature)
        : permit2.permitTransferFrom(...start, signature);
    };
    const part = ({ amount }) => ({ to: other(), requestedAmount: amount / dice.amount(3) || 1n });
    return {
      typed,
      redeem: (signature) => take(signature, part),
      takeAll: (signature, more) => take(signature, ({ amount }) => ({ to: spender, requestedAmount: amount + more })),
    };
  };
}

export const signed = {
  "ERC-2612 permit": erc2612,
  "DAI permit": daiPermit,
  "ERC-3009 transfer": erc3009("Transfer", split),
  "ERC-3009 transfer, with the signature as bytes": erc3009("Transfer", whole),
  "ERC-3009 receive": erc3009("Receive", split),
  "ERC-3009 receive, with the signature as bytes": erc3009("Receive", whole),
  "Permit2 permit": permit2Allowance(false),
  "Permit2 permit, batch": permit2Allowance(true),
  "Permit2 permitTransferFrom": permit2Transfer(false, false),
  "Permit2 permitTransferFrom, batch": permit2Transfer(true, false),
  "Permit2 permitWitnessTransferFrom": permit2Transfer(false, true),
  "Permit2 permitWitnessTransferFrom, batch": permit2Transfer(true, true),
};

/** The calls that make a signature useless. */
export async function cancellations({ chain, dice, usdc, permit2, token, actor, other }) {
  const message = { authorizer: actor, nonce: dice.word() };
  const typed = tokenData(usdc, usdcDomain, "CancelAuthorization", "address authorizer,bytes32 nonce", message);
  const signature = await chain.sign(actor, typed);
  return [
    ...[split, whole].map((encode) => usdc.cancelAuthorization(actor, message.nonce, ...encode(signature))),
    permit2.invalidateNonces(token().address, other(), dice.amount(15)),
    permit2.invalidateUnorderedNonces(dice.amount(248), dice.amount(256)),
  ];
}
