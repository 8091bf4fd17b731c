import { concat, encodePacked, pad, parseEventLogs, size, zeroAddress } from "viem";
import { chainId, contract, deployer } from "./chain.js";

export const delegatecall = 1;

const usual = {
  value: 0n,
  data: "0x",
  operation: 0,
  safeTxGas: 0n,
  baseGas: 0n,
  gasPrice: 0n,
  gasToken: zeroAddress,
  refundReceiver: zeroAddress,
};

/** A Safe 1.4.1. Its methods take a call, with any other fields of a Safe transaction. */
export class Safe {
  static async create(chain, { safeSingleton, safeFactory, safeHandler }, owners, threshold) {
    const setup = safeSingleton.setup(
      owners,
      threshold,
      zeroAddress,
      "0x",
      safeHandler.address,
      zeroAddress,
      0n,
      zeroAddress,
    );
    const { logs } = await chain.send(
      deployer,
      safeFactory.createProxyWithNonce(safeSingleton.address, setup.data, 0n),
    );
    const [created] = parseEventLogs({ abi: safeFactory.abi, logs });
    return new Safe(chain, contract(created.args.proxy, safeSingleton.abi));
  }

  constructor(chain, proxy) {
    this.chain = chain;
    this.contract = proxy;
    this.address = proxy.address;
    const { inputs } = proxy.abi.find(({ name }) => name === "getTransactionHash");
    this.fields = inputs.map(({ name, type }) => ({ name: name.replace("_", ""), type }));
  }

  /** The arguments that execTransaction takes before the signatures. */
  arguments(call) {
    return this.fields.slice(0, -1).map(({ name }) => call[name] ?? usual[name]);
  }

  async typed(call) {
    const message = { ...usual, ...call, nonce: await this.chain.read(this.contract, "nonce") };
    return { domain: { chainId, verifyingContract: this.address }, types: { SafeTx: this.fields }, message };
  }

  execute(call, signatures) {
    return this.contract.execTransaction(...this.arguments(call), signatures);
  }
}

/** Stands for the signature of the owner who sends the transaction. */
export const sentByOwner = (owner) => concat([pad(owner), pad("0x"), "0x01"]);

/** Joins signatures, given by owner, in the order that a Safe wants. */
export const inOwnerOrder = (signatures) =>
  concat(
    Object.keys(signatures)
      .sort((a, b) => (BigInt(a) < BigInt(b) ? -1 : 1))
      .map((owner) => signatures[owner]),
  );

/** The Safe transaction that makes several calls through a MultiSend contract. */
export function batch(multiSend, calls) {
  const types = ["uint8", "address", "uint256", "uint256", "bytes"];
  const packed = calls.map((call) => {
    const { operation, to, value, data } = { ...usual, ...call };
    return encodePacked(types, [operation, to, value, BigInt(size(data)), data]);
  });
  return { ...multiSend.multiSend(concat(packed)), operation: delegatecall };
}
