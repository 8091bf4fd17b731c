// A wallet made of @scure/btc-signer and the tutti command spend together, by passing a PSBT.
import assert from "node:assert/strict";
import { test } from "node:test";
import { schnorr } from "@noble/curves/secp256k1.js";
import { HDKey } from "@scure/bip32";
import { Transaction } from "@scure/btc-signer";
import { tutti } from "./tutti.js";
import { ScureWallet } from "./wallet.js";

const cosign = (tx) => tutti(["cosign", "joint", "--psbt", "-"], tx.toPSBT(tx.opts.PSBTVersion));
const read = ({ psbt }) => Transaction.fromPSBT(Buffer.from(psbt, "base64"));
const theirs = HDKey.fromExtendedKey(tutti(["participant", "joint", "--new"]).xpub);

function assertSigned(wallet, unsigned, finished) {
  const tx = Transaction.fromRaw(Buffer.from(finished.transaction, "hex"));
  const witness = tx.getInput(0).finalScriptWitness;
  assert.equal(witness.length, wallet.inLeaf ? 3 : 1);
  assert.ok(schnorr.verify(witness[0], wallet.sighash(unsigned), wallet.verifyingKey));
  assert.equal(read(finished).hex, finished.transaction);
}

for (const deriveFirst of [false, true]) {
  for (const inLeaf of [false, true]) {
    const wallet = new ScureWallet(theirs, { deriveFirst, inLeaf });
    const name = `${deriveFirst ? "musig(A/0/*,B/0/*)" : "musig(A,B)/0/*"} on the ${inLeaf ? "script" : "key"} path`;
    const descriptor = ["--descriptor", wallet.descriptor];

    test(`${name}: both derive one address`, () => {
      assert.equal(tutti(["address", ...descriptor, "--index", "7"]).address, wallet.payment.address);
    });

    test(`${name}: scure makes the PSBT, and Tutti finishes it`, () => {
      const unsigned = wallet.spend();
      const tx = read(cosign(unsigned));
      wallet.addNonce(tx);
      wallet.addPartial(tx);
      assertSigned(wallet, unsigned, cosign(tx));
    });

    test(`${name}: Tutti makes a version 2 PSBT, and scure signs last`, () => {
      const coin = ["--coin", `${"ab".repeat(32)}:0:100000sat:0/7`, "--leaf", inLeaf ? "1" : "0"];
      const payment = ["--to", `${wallet.payment.address}=rest`, "--fee-rate", "2", "--psbt-version", "2"];
      const unsigned = read(tutti(["psbt", "create", ...descriptor, ...coin, ...payment]));
      wallet.addNonce(unsigned);
      const tx = read(cosign(unsigned));
      assert.ok(schnorr.verify(wallet.addPartial(tx), wallet.sighash(tx), wallet.verifyingKey));
      assertSigned(wallet, unsigned, cosign(tx));
    });
  }
}
