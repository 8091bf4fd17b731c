import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { HDNodeWallet, TypedDataEncoder } from "ethers";
import { decodeFunctionResult, encodeDeployData, encodeFunctionData, getAddress, toHex } from "viem";
import { Program } from "./processes.js";

// Not anvil's usual id: for that one, Permit2's published code has the domain of another address built in.
export const chainId = 1337;
export const forever = 2n ** 47n;

const mnemonic = "test test test test test test test test test test test junk";
const wallets = HDNodeWallet.fromPhrase(mnemonic, "", "m/44'/60'/0'/0");
/** anvil holds these keys, and gives each account ether. */
export const accounts = Array.from({ length: 5 }, (_, index) => wallets.deriveChild(index));
export const deployer = accounts[0].address;

/** Gives an ABI's functions as methods, each of which returns a call: `{ to, data }`. */
export function contract(address, abi) {
  const to = getAddress(address);
  const methods = { address: to, abi };
  for (const { name } of abi.filter(({ type }) => type === "function")) {
    methods[name] = (...args) => ({ to, data: encodeFunctionData({ abi, functionName: name, args }) });
  }
  return methods;
}

/** Writes typed data as a wallet gets it. */
export const typedJSON = ({ domain, types, message }) => TypedDataEncoder.getPayload(domain, types, message);

/** A fresh anvil, reached without Tutti. */
export class Chain {
  static async start() {
    // The package's own launcher would not pass a kill on.
    const platform = `${process.platform}-${process.arch === "x64" ? "amd64" : process.arch}`;
    const binary = createRequire(import.meta.url).resolve(`@foundry-rs/anvil-${platform}/bin/anvil`);
    const listen = ["--host", "127.0.0.1", "--port", "0"];
    const anvil = new Program(binary, [...listen, "--chain-id", chainId, "--mnemonic", mnemonic, "--balance", 1e9]);
    const chain = new Chain();
    chain.url = `http://${await anvil.prints(/Listening on (\S+)\n/)}`;
    await chain.rpc("anvil_setLoggingEnabled", false);
    // As on a real chain, no two blocks share a second. A pool's second swap in one second costs less gas than in the next.
    await chain.rpc("anvil_setBlockTimestampInterval", 1);
    return chain;
  }

  async rpc(method, ...params) {
    const request = { jsonrpc: "2.0", id: 1, method, params };
    const body = JSON.stringify(request, (_, value) => (typeof value === "bigint" ? toHex(value) : value));
    const response = await fetch(this.url, { method: "POST", headers: { "content-type": "application/json" }, body });
    const { result, error } = await response.json();
    if (error) throw new Error(`${method}: ${error.message}`);
    return result;
  }

  /** Sends from one of anvil's accounts, and returns the receipt of a success. */
  async send(from, call) {
    const receipt = await this.rpc("eth_sendTransactionSync", { from, gas: 15_000_000n, ...call });
    if (receipt.status !== "0x1") {
      await this.rpc("eth_call", { from, ...call }, "latest"); // throws the reason
      assert.fail(`a call of ${call.to} has reverted`);
    }
    return receipt;
  }

  async deploy({ abi, bytecode }, ...args) {
    const data = encodeDeployData({ abi, bytecode: bytecode.replace(/^(0x)?/, "0x"), args });
    return contract((await this.send(deployer, { data })).contractAddress, abi);
  }

  async read(target, functionName, ...args) {
    const data = await this.rpc("eth_call", target[functionName](...args), "latest");
    return decodeFunctionResult({ abi: target.abi, functionName, args, data });
  }

  async coin(address) {
    return BigInt(await this.rpc("eth_getBalance", address, "latest"));
  }

  sign(from, typed) {
    return this.rpc("eth_signTypedData_v4", from, typedJSON(typed));
  }
}
